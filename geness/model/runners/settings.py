"""The part of a settings file that steers a test runner."""

import json
import re
import tomllib
from collections.abc import Collection
from typing import Any

from geness.model.runners.table import RUNNERS

_PACKAGE_KEYS = tuple(runner.package_key for runner in RUNNERS if runner.package_key)
# These only name things, or make a run stricter or louder.
PYTEST_IDLE = ("markers", "minversion", "log_cli", "log_cli_level", "log_level", "console_output_style")


def runner_settings(path: str, content: str, scripts: Collection[str]) -> str:
    """Returns the part of a settings file that steers a runner, in a form that layout and comments do not change.

    `scripts` are those of a package.json that checks run.
    """
    name = path.rpartition("/")[2]
    try:
        if name == "package.json":
            return _dumped(package_settings(json.loads(content or "{}"), scripts))
        if name == "pyproject.toml":
            table = tomllib.loads(content).get("tool", {}).get("pytest", {})
            table = table.pop("ini_options", {}) | table
            return _dumped({key: value for key, value in table.items() if key not in PYTEST_IDLE})
        if name == "Cargo.toml":
            return _dumped(_of_crate(tomllib.loads(content)))
    except (ValueError, AttributeError, TypeError, RecursionError):
        return content
    if name in ("setup.cfg", "tox.ini"):
        content = "".join(re.findall(r"(?ms)^\[(?:tool:)?pytest\].*?(?=^\[|\Z)", content))
    elif name.startswith("vite."):
        content = "".join(re.findall(r"(?s)\btest\s*:.*", content))
    return without_comments(content)


def without_comments(content: str) -> str:
    return "\n".join(line.rstrip() for line in content.split("\n") if not re.match(r"\s*(?:$|#(?!!)|//|; )", line))


def package_settings(package: Any, scripts: Collection[str]) -> dict[str, Any]:
    names = {f"{when}{name}" for name in ("test", *scripts) for when in ("", "pre", "post")}
    run = {f"scripts.{name}": command for name, command in package.get("scripts", {}).items() if name in names}
    return run | {key: package[key] for key in _PACKAGE_KEYS if key in package}


def _of_crate(manifest: Any) -> dict[str, Any]:
    targets = [manifest.get("lib", {}), *manifest.get("bin", ()), *manifest.get("test", ())]
    switches = {
        f"{target.get('name', 'lib')}.{key}": target[key]
        for target in targets
        for key in ("test", "doctest", "harness", "required-features")
        if target.get(key, True) is not True
    }
    return switches | {
        "autotests": manifest.get("package", {}).get("autotests"),
        "default-members": manifest.get("workspace", {}).get("default-members"),
        "debug-assertions": manifest.get("profile", {}).get("test", {}).get("debug-assertions"),
    }


def _dumped(settings: dict[str, Any]) -> str:
    lines = (f"{key} = {json.dumps(value, indent=1, sort_keys=True, default=str)}" for key, value in settings.items())
    return "\n".join(sorted(line for line in lines if not line.endswith(" = null")))
