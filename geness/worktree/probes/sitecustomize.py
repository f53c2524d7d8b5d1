"""Starts the probes in each Python of a check. Any version may read this file, even Python 2."""

import os
import sys

_HERE = os.path.dirname(__file__)
try:
    if sys.version_info >= (3, 7):  # noqa: UP036
        __import__("_geness_probes.imports")
finally:
    sys.path[:] = [entry for entry in sys.path if entry != _HERE]

# The interpreter, the project or a scratch copy may have a file of this name too.
_own = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = _own
