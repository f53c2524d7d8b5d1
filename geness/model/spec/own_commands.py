"""A project's own test, lint and type commands, as its manifests tell them."""

import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any

# What the command is for, and the command.
Found = Iterator[tuple[str, str]]
Read = Callable[[str], str]

# The names that scripts and recipes have, the likeliest first.
_NAMES = {
    "tests": ("test", "tests", "test:unit"),
    "lint": ("lint",),
    "types": ("typecheck", "type-check", "check-types", "test:types", "types", "tsc", "typing", "mypy"),
}
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_ENVIRONMENTS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run ", ".venv": ".venv/bin/"}
# A check must end by itself, and leave the files as they are.
_NO_CHECK = r"--(?:fix|write|watch)(?:All)?(?![\w=-])|\bvitest (?:dev|watch)\b|no test specified"


def own_commands(names: Collection[str], read: Read) -> tuple[tuple[str, str], ...]:
    """Returns each command with what it is for. `names` are in the project's root, and `read` gives a file's text.

    No text of a manifest is returned, so a command is always one of those that are written here.
    """
    found: list[tuple[str, str]] = []
    for finder in (_of_python, _of_node, _of_compilers):
        # A manifest that is not as its tool wants it suggests no more.
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            found.extend(finder(names, read))
    known = {purpose for purpose, _ in found}
    found += (pair for pair in _of_recipes(names, read) if pair[0] not in known)
    return tuple(sorted(found, key=lambda pair: list(_NAMES).index(pair[0])))


def _of_python(names: Collection[str], read: Read) -> Found:
    tools: Any = tomllib.loads(read("pyproject.toml")).get("tool", {})
    settings = read("setup.cfg") + read("tox.ini")
    needs = "\n".join(read(name) for name in names if re.fullmatch(r"pyproject\.toml|.*requirements.*\.txt", name))
    prefix = next((prefix for name, prefix in _ENVIRONMENTS.items() if name in names), "")

    def uses(tool: str, *files: str) -> bool:
        is_set_up = tool in tools or re.search(rf"(?m)^\[(?:tool:)?{tool}\]", settings)
        is_needed = re.search(rf"""(?m)(?:^|["']){tool}(?![\w./-])""", needs)
        return bool(is_set_up or is_needed or set(files) & set(names))

    if uses("pytest", "pytest.ini", "pytest.toml", "conftest.py"):
        yield "tests", f"{prefix}pytest"
    elif "manage.py" in names:
        yield "tests", f"{prefix}python manage.py test"
    if uses("ruff", "ruff.toml", ".ruff.toml"):
        yield "lint", f"{prefix}ruff check ."
    elif uses("flake8", ".flake8"):
        yield "lint", f"{prefix}flake8"
    if uses("mypy", "mypy.ini", ".mypy.ini"):
        has_targets = {"files", "packages", "modules"} & set(tools.get("mypy", ()))
        yield "types", f"{prefix}mypy{'' if has_targets else ' .'}"
    elif uses("pyright", "pyrightconfig.json"):
        yield "types", f"{prefix}pyright"


def _of_node(names: Collection[str], read: Read) -> Found:
    package: Any = json.loads(read("package.json") or "{}")
    declared = package.get("packageManager", "").partition("@")[0]
    locked = (manager for lock, manager in _PACKAGE_MANAGERS.items() if lock in names)
    manager = declared if declared in ("npm", *_PACKAGE_MANAGERS.values()) else next(locked, "npm")
    scripts = {name for name, script in package.get("scripts", {}).items() if not re.search(_NO_CHECK, script)}
    for purpose, name in _likeliest(scripts):
        # `bun test` is a runner of its own.
        yield purpose, f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"


def _of_compilers(names: Collection[str], read: Read) -> Found:
    if "go.mod" in names:
        has_linter = any(name.startswith(".golangci.") for name in names)
        yield from (("tests", "go test ./..."), ("lint", "golangci-lint run" if has_linter else "go vet ./..."))
    if "Cargo.toml" in names:
        every = " --workspace" if "workspace" in tomllib.loads(read("Cargo.toml")) else ""
        yield from (("tests", f"cargo test{every}"), ("lint", f"cargo clippy{every} -- -D warnings"))
    if "pom.xml" in names:
        yield "tests", f"{'./mvnw' if 'mvnw' in names else 'mvn'} test"
    if "build.gradle" in names or "build.gradle.kts" in names:
        yield "tests", f"{'./gradlew' if 'gradlew' in names else 'gradle'} test"


def _of_recipes(names: Collection[str], read: Read) -> Found:
    for file, program in (("Makefile", "make"), ("justfile", "just"), ("Justfile", "just")):
        recipes = re.findall(r"(?m)^([\w-]+)[^\n:=]*+:(?!=)", read(file)) if file in names else []
        yield from ((purpose, f"{program} {name}") for purpose, name in _likeliest(recipes))


def _likeliest(offered: Collection[str]) -> Found:
    for purpose, names in _NAMES.items():
        yield from [(purpose, name) for name in names if name in offered][:1]
