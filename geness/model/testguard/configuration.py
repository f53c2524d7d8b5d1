"""Which changes to a runner's settings leave every old test running, and as strictly."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from geness.model.languages.language import UnparsedError
from geness.model.languages.registry import language_of
from geness.model.runners.settings import PYTEST_IDLE, package_settings
from geness.model.testguard.roles import has_cases

Read = Callable[[str], str | None]

# pytest reads the first of these that has its section.
_PYTEST_FILES = {"pytest.ini": "pytest", "pyproject.toml": "", "tox.ini": "pytest", "setup.cfg": "tool:pytest"}
_REPORTING = (
    r"(?<!\S)(?:-v+|-q+|-r[a-zA-Z](?=[a-zA-Z]*(?!\S))[sxXfEpPwa]*|--(?:verbose|quiet|showlocals|(?:no-)?colors?|coverage)"
    r"|--(?:color|tb|durations|cov-report)[= ][\w:-]+|(?:--reporter|-R)[= ](?:spec|dot|list|min|tap|progress))(?!\S)"
)
_STRICTER = ("--strict-markers", "--strict-config", "--strict", "--check-leaks", "--forbid-only", "--bail", "-Werror")
_LEAVES_OUT = r"--(?:ignore|ignore-glob|deselect|exclude)=|-Wignore"
_JEST_REPORTING = ("verbose", "coverageDirectory", "coverageReporters")
_ONLY_LOOKS = (
    r" *(?:npx )?(?:eslint|standard|xo|tsc --noEmit|tsd|vitest (?:--run )?typecheck|prettier (?:-c|--check))"
    r"(?!.*--(?:fix|write))(?: .*)?"
)
_DEEPEST = 3


def asks_no_less(path: str, before: Read, after: Read, scripts: Collection[str], tests: Collection[str]) -> bool:
    """Whether a change to a settings file leaves every old test running, and as strictly.

    `scripts` are those of a package.json that checks run, and `tests` the old test files.
    """
    folder, name = posixpath.split(path)
    old, new = before(path) or "", after(path) or ""
    try:
        if name in _PYTEST_FILES:
            inside = [posixpath.relpath(test, folder or ".") for test in tests if test.endswith(".py")]
            (source, then), (successor, now) = (_pytest_settings(folder, read) for read in (before, after))
            # New settings in a folder would hide those above it.
            return name in (source, successor) and bool(source or not folder) and _keeps_pytest(then, now, inside)
        if name == "package.json":
            return _keeps_package(json.loads(old), json.loads(new), scripts)
        if name == "mocha.opts":
            return _keeps_options(old, new)
        if name.endswith(".json"):
            return bool(json.loads(old) == json.loads(new))
    except (ValueError, AttributeError, TypeError, RecursionError, configparser.Error):
        return False
    return is_only_reformatted(path, old, new)


def is_only_reformatted(path: str, old: str, new: str) -> bool:
    """Whether a script has the tokens that it had. One that Node runs needs no suffix."""
    is_for_node = re.match(r"#!.*\bnode\b", old) and old.partition("\n")[0] == new.partition("\n")[0]
    language = language_of(".js" if is_for_node else path)
    if not (language and old):
        return False

    def shape(node: Any) -> object:
        if node.type in language.strings:
            return ["string", language.string_value(node)]
        return [node.type, *map(shape, language.parts(node))] if node.children else node.text

    try:
        return shape(language.parse(old.encode()).root_node) == shape(language.parse(new.encode()).root_node)
    except (UnparsedError, RecursionError):
        return False


def _pytest_settings(folder: str, read: Read) -> tuple[str, dict[str, str]]:
    """Returns the name of the file that pytest reads in the folder, and what that says."""
    for name, section in _PYTEST_FILES.items():
        content = read(posixpath.join(folder, name))
        if content is None:
            continue
        if section:
            parser = configparser.ConfigParser(interpolation=None)
            parser.read_string(content)
            table = dict(parser[section]) if section in parser else {} if name == "pytest.ini" else None
        else:
            table = tomllib.loads(content).get("tool", {}).get("pytest")
            table = table and table.pop("ini_options", {}) | table
        if table is not None:
            said = {key: value if isinstance(value, list) else [value] for key, value in table.items()}
            return name, {key: _spaced(key, said[key]) for key in said if key not in PYTEST_IDLE}
    return "", {}


def _spaced(key: str, values: Iterable[object]) -> str:
    said = "\n".join(map(str, values))
    # A filter has spaces of its own.
    return "\n".join(map(str.strip, said.strip().split("\n"))) if key == "filterwarnings" else " ".join(said.split())


def _keeps_pytest(old: Mapping[str, str], new: Mapping[str, str], tests: Collection[str]) -> bool:
    def collected(settings: Mapping[str, str]) -> set[str]:
        places = [posixpath.normpath(place) for place in settings.get("testpaths", ".").split()]
        return {test for test in tests for place in places if place == "." or f"{test}/".startswith(f"{place}/")}

    def keeps(key: str, before: str, after: str) -> bool:
        if key in ("doctest_optionflags", "python_files", "norecursedirs"):
            return sorted(before.split()) == sorted(after.split())
        if key == "addopts":
            return _keeps_options(before, after)
        if key == "filterwarnings" and before:
            then, now = before.split("\n"), after.splitlines()
            return now == [line for line in then if line in now or not line.startswith("ignore")]
        if key == "testpaths" and "doctest" not in old.get("addopts", "") and not old.get("python_files"):
            return not any(map(has_cases, collected(old) - collected(new)))
        return not before and (key, after.lower()) in (("filterwarnings", "error"), ("xfail_strict", "true"))

    pairs = ((key, old.get(key, ""), new.get(key, "")) for key in {*old, *new})
    return all(before == after or keeps(key, before, after) for key, before, after in pairs)


def _keeps_options(old: str, new: str) -> bool:
    before, after = (re.sub(_REPORTING, "", said).split() for said in (old, new))
    kept = [word for word in before if word in after or not re.match(_LEAVES_OUT, word)]
    return kept == [word for word in after if word in before or word not in _STRICTER]


def _keeps_package(old: Any, new: Any, scripts: Collection[str]) -> bool:
    before, after = (package_settings(package, scripts) for package in (old, new))

    def keeps(key: str) -> bool:
        if key.startswith("scripts."):
            if key not in before and re.fullmatch(_ONLY_LOOKS, _expanded(after[key], new)):
                return not re.search(r"[|;&\n#]", after[key])
            return _keeps_commands(_expanded(before.get(key, ""), old), _expanded(after.get(key, ""), new))
        then, now = (
            {k: v for k, v in side.get(key, {}).items() if k not in _JEST_REPORTING} for side in (before, after)
        )
        return then == now

    return all(before.get(key) == after.get(key) or keeps(key) for key in {*before, *after})


def _keeps_commands(old: str, new: str) -> bool:
    """Whether a script still runs its old commands. A new one may follow them, and a linter may come anywhere."""
    before = old.split("&&")
    after = [command for command in new.split("&&") if command.strip() in old or not re.fullmatch(_ONLY_LOOKS, command)]
    is_plain = bool(old) and not re.search(r"[|;&\n#]", new.replace("&&", ""))
    is_runner = r"\b(?:mocha|jest|vitest)\b"
    kept = (
        _keeps_options(then, now) if re.search(is_runner, then) else then.split() == now.split()
        for then, now in zip(before, after, strict=False)
    )
    return is_plain and len(after) >= len(before) and all(kept)


def _expanded(command: str, package: Any, depth: int = 0) -> str:
    """Returns the command with each script that it runs in place of that script's name."""

    def script(found: re.Match[str]) -> str:
        names = (f"{when}{found[1]}" for when in ("pre", "", "post"))
        said = [package["scripts"][name] for name in names if name in package["scripts"]]
        return _expanded(" && ".join(said), package, depth + 1) if said and depth < _DEEPEST else found[0]

    return re.sub(r"\b(?:(?:npm|pnpm|yarn) run|yarn|pnpm) ([\w:.-]+)(?= *(?:&&|$))", script, command)
