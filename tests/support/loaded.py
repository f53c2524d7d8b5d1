"""Which modules a process loads, for the tests that keep a start fast."""

import re
import subprocess
import sys

TRACED = {"PYTHONVERBOSE": "1"}


def modules_in(trace):
    """Of what a process wrote to stderr under TRACED."""
    return set(re.findall(r"(?m)^import '([\w.]+)' #", trace))


def beyond(libraries, modules):
    """The modules that neither Python's own start nor those libraries bring along."""
    words = [sys.executable, "-P", "-c", f"import {', '.join(libraries)}"]
    ran = subprocess.run(words, env={"LANG": "C.UTF-8", **TRACED}, capture_output=True, text=True, check=True)
    return {name for name in modules - modules_in(ran.stderr) if not name.startswith("encodings.")}
