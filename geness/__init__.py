"""Geness: a control plane for coding agents. Programs use `geness.api`."""

import sys

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec


class _FormerPaths:
    """Finds the modules of 0.1.0 that have moved. It comes last, so it is asked only about what is not on disk."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if not name.startswith("geness."):
            return None
        from geness.legacy.loader import spec_of

        return spec_of(name)


def former_names(module: str) -> "Callable[[str], object]":
    """Returns the `__getattr__` for a module that some of its names have left since 0.1.0."""

    def find(name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        from geness.legacy.loader import former_name

        return former_name(module, name)

    return find


sys.meta_path.append(_FormerPaths)
