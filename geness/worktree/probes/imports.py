"""Attaches a probe to pytest or unittest just after it is imported, so that other programs pay nothing."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PROBES = {"_pytest.config": "for_pytest", "unittest.runner": "for_unittest"}


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        probe = _PROBES.pop(name, None)
        if probe is None:
            return None
        from importlib import import_module
        from importlib.util import find_spec

        spec: Any = find_spec(name)
        # A loader that serves many modules, as that of a zip file does, is left alone.
        if spec is None or getattr(spec.loader, "name", None) != name:
            return spec
        execute = spec.loader.exec_module

        def execute_and_attach(module: Any) -> None:
            from contextlib import suppress

            execute(module)
            with suppress(ImportError, AttributeError):
                import_module(f"{__package__}.{probe}").attach(module)

        spec.loader.exec_module = execute_and_attach
        return spec


sys.meta_path.insert(0, _Finder())
