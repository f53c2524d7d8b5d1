"""Geness: a control plane for coding agents. Programs use `geness.api`."""

import sys

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec


class _FormerPaths:
    """Finds the modules of 0.1.0 that have moved. It comes last, so it is asked only about what is not on disk."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if not name.startswith("geness."):
            return None
        from geness.legacy.loader import spec_of

        return spec_of(name)


sys.meta_path.append(_FormerPaths)
