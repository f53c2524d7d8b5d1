"""Makes the Python of a check import a scratch copy's sources, where an editable install would give the user's.

It runs in the project's own interpreter, whatever its version, and so needs nothing of Geness.
"""

import os
import sys
from importlib.util import spec_from_file_location

ROOT, COPY = os.environ["GENESS_PROOF_ROOT"], os.environ["GENESS_PROOF_COPY"]


def moved(path):  # type: (str) -> str
    real = os.path.realpath(path)
    is_own = (real + "/").startswith(ROOT + "/") and "/site-packages" not in real and "/dist-packages" not in real
    is_pythons = (real + "/").startswith(os.path.realpath(sys.base_prefix) + "/lib/")
    return COPY + real[len(ROOT) :] if is_own and not is_pythons else path


class CopyFinder:
    """Redirects imports to the copy for editable installs that map names to paths in a finder of their own."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):  # type: ignore[no-untyped-def]
        for finder in sys.meta_path:
            spec = finder is not cls and "editable" in repr(finder).lower() and finder.find_spec(name, path, target)
            if spec and spec.origin and moved(spec.origin) != spec.origin:
                if not os.path.exists(moved(spec.origin)):
                    raise ModuleNotFoundError("No module named " + repr(name), name=name)
                return spec_from_file_location(name, moved(spec.origin))
        return None


sys.path[:] = [moved(entry) if entry else entry for entry in sys.path if entry != os.path.dirname(__file__)]
sys.meta_path.insert(0, CopyFinder)

# The interpreter may have a file of this name itself.
_own = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # type: ignore[import-not-found]  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _own
