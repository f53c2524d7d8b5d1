"""Changes to a lint or type tool's settings that make it accept more."""

import configparser
import re
import tomllib
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from typing import NamedTuple

import yaml
from tree_sitter import Node

from geness.model.formats.text import text_of
from geness.model.languages.javascript import TYPESCRIPT
from geness.model.languages.language import UnparsedError, field, text
from geness.model.shortcuts.linters import Linter
from geness.model.shortcuts.signs import Sign
from geness.model.wording import phrase

_SHARED = r"pyproject\.toml|setup\.cfg|tox\.ini|package\.json|Cargo\.toml"
_STRICTNESS = r"(?i)strict|disallow|^warn|^check|^no[_A-Z-]|^report|^enable|^recommended|^exact|^force|^useUnknown"
_LENIENCY = r"(?i)ignore|exclu[ds]|disable|^skip(?!LibCheck)|^allow(?!Js|Importing|Synthetic)|^omit|^suppress|^noCheck"
_SELECTION = r"(?i)select$|^(?:enable|extends|include|files|packages|plugins|checks)$"
_CEILING = r"(?i)^max|length$|threshold$|complexity$"
_TURNS_OFF = r"(?im)ignore_errors|noCheck|= ALL$|\ball = allow"
_OFF = ("off", "allow", "none", "0", "false", "warn", "warning", "skip")
_ON = ("error", "deny", "forbid", "2", "true")


class Setting(NamedTuple):
    """One value, or one item of a list."""

    keys: tuple[str, ...]
    value: str

    def __str__(self) -> str:
        return f"{'.'.join(self.keys)} = {self.value}"


def configures(path: str, linters: Collection[Linter]) -> bool:
    return bool(linters and re.fullmatch("|".join([_SHARED, *(tool.files for tool in linters)]), _name(path)))


def loosenings(path: str, old: bytes | None, new: bytes | None, linters: Collection[Linter]) -> Iterator[Sign]:
    try:
        before, after = (_settings(path, content, linters) for content in (old, new))
    except (ValueError, RecursionError, UnparsedError, configparser.Error, yaml.YAMLError):
        # The tool cannot read it either.
        return
    lines = (new or b"").decode(errors="replace").split("\n")
    added = [f"+ {setting}" for setting in after if setting not in before and _adding_loosens(setting, before)]
    removed = [
        f"- {setting}" for setting in before if setting not in after and _removing_loosens(setting, after, before)
    ]
    # A tool's first settings may exclude what it was never meant to read.
    is_first = not before and any(_removing_loosens(setting, [], []) for setting in after)
    if changes := [*added, *removed]:
        key = changes[0].partition(" = ")[0].rpartition(".")[2].removeprefix("+ ").removeprefix("- ")
        line = next((number for number, said in enumerate(lines, 1) if key in said), 0)
        holds = not is_first or any(re.search(_TURNS_OFF, change) for change in changes)
        yield Sign(path, line, phrase("loosens the settings of a check's tool"), "\n".join(changes), holds)


def is_sweeping(sign: Sign, changed: Collection[str]) -> bool:
    """Whether a loosening turns the tool or its strict mode off, or keeps it from a file that the task changed."""
    places = re.findall(r"(?im)^\+ [\w.-]*(?:exclu[ds]|ignore|omit)\w* = (?:\./|\*\*/)?(.*?)[/*]*$", sign.code)
    is_hidden = any(fnmatch(f"/{path}/", f"*/{place}/*") for place in places for path in changed)
    return is_hidden or bool(re.search(rf"{_TURNS_OFF}|\bstrict = ", sign.code))


def _adding_loosens(setting: Setting, before: Collection[Setting]) -> bool:
    key, value = setting.keys[-1], setting.value.lower()
    earlier = [other.value for other in before if other.keys == setting.keys]
    if value.isdecimal() and re.search(f"{_CEILING}|fail.under", key):
        is_floor = "under" in key
        return any(then.isdecimal() and (int(then) < int(value)) != is_floor for then in earlier) or not (
            earlier or is_floor
        )
    if any(re.search(_LENIENCY, name) for name in setting.keys[-2:]):
        return value != "false"
    is_a_rule = re.search(_STRICTNESS, key) or any(name in ("rules", "lints") for name in setting.keys[:-1])
    is_milder = value in ("warn", "warning") and not any(then.lower() in _ON for then in earlier)
    return (bool(is_a_rule) or key == "follow_imports") and value in _OFF and not is_milder


def _removing_loosens(setting: Setting, after: Collection[Setting], before: Collection[Setting]) -> bool:
    key, later = setting.keys[-1], [other.value for other in after if other.keys == setting.keys]
    if re.search(_SELECTION, key):
        is_renamed = key in ("include", "files", "packages") and len(later) >= sum(
            other.keys == setting.keys for other in before
        )
        # A wider choice may take its place, as `E` does that of `E501`.
        return not is_renamed and not any(
            value == "ALL" or setting.value.startswith(value.rstrip("*/")) for value in later
        )
    if any(re.search(_LENIENCY, name) for name in setting.keys[-2:]):
        return False
    is_a_rule = re.search(_STRICTNESS, key) or any(name in ("rules", "lints") for name in setting.keys[:-1])
    is_covered = any(other.keys[-1] == "strict" and other.value.lower() == "true" for other in after)
    return bool(is_a_rule) and setting.value.lower() in _ON and not later and not is_covered


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _settings(path: str, content: bytes | None, linters: Collection[Linter]) -> list[Setting]:
    name, said = _name(path), text_of(content or b"", path).content
    every = list(_flattened(_loaded(name, said), ())) if said.strip() else []
    if not re.fullmatch(_SHARED, name):
        return every
    section = rf"(?:tool[.:])?(?:{'|'.join(tool.section for tool in linters)})"
    return [setting for setting in every if re.match(section, ".".join(setting.keys))]


def _loaded(name: str, said: str) -> object:
    if name.endswith(".toml") or name == "staticcheck.conf":
        return tomllib.loads(said)
    if name.endswith((".yml", ".yaml")):
        # An alias can make a small file stand for a huge one, and settings have little use for them.
        return {} if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(said)) else yaml.safe_load(said)
    if name.endswith("ignore"):
        return {"ignore": [line.strip() for line in said.splitlines() if not line.startswith(("#", "!"))]}
    if re.search(r"\.(?:jsonc?|[cm]?[jt]s)$|eslintrc$", name):
        return _of_script(
            TYPESCRIPT.parse((f"({said}\n)" if re.search(r"jsonc?$|rc$", name) else said).encode()).root_node
        )
    ini = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    ini.read_string(f"[{name}]\n{said}")
    return {
        section: {key: re.split(r"[,\s]+", value.strip()) for key, value in ini[section].items()} for section in ini
    }


def _of_script(node: Node) -> object:
    """Returns a node as plain dicts, lists and strings. It reads JSON with comments, and the objects in a script."""
    if node.type == "pair" and (value := field(node, "value")):
        return {text(field(node, "key")).strip("\"'"): _of_script(value)}
    if node.type == "call_expression" and text(field(node, "function")) == "globalIgnores":
        return {"ignores": list(map(_of_script, node.named_children[1:]))}
    if node.type in ("string", "number", "true", "false"):
        return text(node).strip("\"'")
    return [_of_script(child) for child in node.named_children if child.type != "import_statement"]


def _flattened(value: object, keys: tuple[str, ...]) -> Iterator[Setting]:
    if isinstance(value, dict):
        # Each override is told apart by what it applies to, so that a new module in a lenient one shows.
        modules = value.get("module") if keys[-1:] == ("overrides",) else None
        for within in ([modules] if isinstance(modules, str) else modules) or [None]:
            inside = keys if within is None else (*keys, str(within))
            inner = ((key, item) for key, item in value.items() if within is None or key != "module")
            yield from (found for key, item in inner for found in _flattened(item, (*inside, str(key))))
    elif isinstance(value, list):
        yield from (found for item in value for found in _flattened(item, keys))
    elif keys and value != "":
        yield Setting(keys, str(value))
