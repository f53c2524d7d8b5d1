"""Whether a guarantee's file uses a changed one, as far as the names in its imports tell."""

import re
from collections.abc import Iterable
from posixpath import basename, dirname

from geness.model.testguard.roles import is_code

_IMPORT = (
    r"(?m)^[ \t]*(?:from\s+\S+\s+)?import\s*\([^()]*+\)"
    r"|^[ \t]*(?:from|import|(?:pub\s+)?use|using|#\s*include|require\w*|source)\b.*"
    r"|\b(?:from|require\(|import\()\s*['\"][^'\"\n]*"
)
# A file of one of these names is imported by the name of its folder.
_FOR_THE_FOLDER = ("__init__", "index", "mod")


class ChangedModules:
    def __init__(self, changed: Iterable[str]) -> None:
        code = list(filter(is_code, changed))
        self._names = set(map(_module_name, code))
        self._go_packages = {dirname(path) for path in code if path.endswith(".go") and not path.endswith("_test.go")}

    def are_used_by(self, path: str, source: bytes) -> bool:
        if path.endswith(".go") and dirname(path) in self._go_packages:
            return True
        imports = " ".join(re.findall(_IMPORT, source.decode(errors="replace")))
        return not self._names.isdisjoint(re.findall(r"[\w-]+", imports))


def _module_name(path: str) -> str:
    stem = basename(path).partition(".")[0]
    return basename(dirname(path)) if stem in _FOR_THE_FOLDER or path.endswith(".go") else stem
