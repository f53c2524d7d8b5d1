"""Imports a module of 0.1.0 from where it is now."""

import sys
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

from geness.legacy.paths import MOVED


def spec_of(name: str) -> ModuleSpec | None:
    """Returns how to import a module that has moved, or None for any other name."""
    places = MOVED.get(name.removeprefix("geness."))
    return None if places is None else ModuleSpec(name, _FormerModule(places.split()), is_package=not places)


def former_name(module: str, name: str) -> object:
    """Returns a name that has left a module which is still there."""
    for place in MOVED[module.removeprefix("geness.")].split():
        if name in (names := vars(import_module(f"geness.{place}"))):
            return names[name]
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _FormerModule(Loader):
    def __init__(self, places: list[str]) -> None:
        self._places = places

    def exec_module(self, module: ModuleType) -> None:
        homes = [import_module(f"geness.{place}") for place in self._places]
        if len(homes) == 1:
            # One module under both names, so that a patch through the old name takes effect.
            sys.modules[module.__name__] = homes[0]
            return
        for home in reversed(homes):
            vars(module).update((name, value) for name, value in vars(home).items() if not name.startswith("_"))
