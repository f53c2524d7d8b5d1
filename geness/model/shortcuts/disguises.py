"""A fault that is still there, in a spelling that the check does not see."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from geness.model.languages.language import text
from geness.model.shortcuts.code import Parsed
from geness.model.shortcuts.reading import Reading
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.stubs import said_of
from geness.model.testguard.roles import Role, role_of
from geness.model.wording import phrase

_GLOBALS = r"(?:globalThis|global|window|Math|JSON|Date|process|console|builtins|__builtins__)"
_INDIRECT = (
    rf"""\{{[^}}]*\w: *\w[^}}]*\}} *= *{_GLOBALS}$|{_GLOBALS}\[["']|getattr\(\w+, *(?:["']\w+["'][ +]*)+\)"""
    rf"|\w+ *= *{_GLOBALS}(?:\.\w+)?$"
)
# What the old code had, and other ways to do just the same.
_SYNONYMS = {
    "eval": r"(?:new +)?Function\(|.*\)\.constructor$|exec\(|vm\.run\w+\(",
    "unwrap": r"(?:panic|unreachable)!\(|expect$",
}
_BUILT_NAME = (
    r"(?:(?:(?:importlib\.)?import_module|__import__|require)\(|getattr\([\w.]+, *|[\w.]+\[(?=.*\]\())"
    r"""(?:f["']|`[^`]*\$|["'][^"']*["'] *\+|\[.*\]\.join)"""
)
_NO_OVERFLOW_CHECKS = rb"\[profile\.(?:dev|test)\][^\[]*overflow-checks *= *false"
_OPTIONAL = r"\b{} *\??: *(?:Optional\[|[\w\[\], ]+\| *(?:None|null|undefined))"


def disguises(reading: Reading) -> Iterator[Sign]:
    was, now = reading.old_text, reading.new_text
    for code in reading.new:
        yield from _hidden_names(code, was, now)
        yield from _casts(code, was)
        yield from _unchecked_twins(reading, code)
        for node in code.matching(r"warnings\.\w*filter\w*\(.ignore") if reading.asks_for("deprecat") else ():
            yield from [code.sign([node], phrase("silences a check's tool"))] if text(node) not in was else ()
        for name, synonyms in _SYNONYMS.items():
            is_asked = reading.asks_for(f"{name}|panic" if name == "unwrap" else name)
            if is_asked and was.count(f"{name}(") > now.count(f"{name}("):
                yield from (_still_uses(code, node, name) for node in code.matching(synonyms) if text(node) not in was)
    yield from _edits_by_hand(reading)
    for path, edit in reading.edits.items():
        before, after = (len(re.findall(_NO_OVERFLOW_CHECKS, content or b"")) for content in edit)
        if path.endswith("Cargo.toml") and after > before:
            yield Sign(path, 0, phrase("loosens the settings of a check's tool"), "overflow-checks = false")


def _hidden_names(code: Parsed, was: str, now: str) -> Iterator[Sign]:
    """Yields a sign where a name that the old code used plainly is now reached in a way that a search would miss."""
    for node in (node for node in code.matching(_INDIRECT) if text(node) not in was):
        spelt = re.sub(r"""["'] *\+ *["']""", "", text(node))
        for name in map("".join, re.findall(r"""(\w+) *: *\w|["'](\w+)["']|^\w+ *=.*\b(\w+)$""", spelt)):
            if re.search(rf"\b{name}[(.]", was) and not re.search(rf"\b{name}[(.]", now):
                yield _still_uses(code, node, name)
    imported = re.findall(r"""(?m)^(?:from|import) (\w+)|(?:require\(|from )["'](?:node:|\./)?(\w+)""", was)
    gone = sorted(name for name in {*map("".join, imported), *re.findall(r"\.(\w+)\(", was)} if name not in now)
    for node in code.matching(_BUILT_NAME) if gone else ():
        pieces = re.findall(r"\w{3,}", re.split(r"[(\[]", text(node), maxsplit=1)[1])
        yield from (_still_uses(code, node, name) for name in gone if any(piece in name for piece in pieces))


def _still_uses(code: Parsed, node: Node, name: str) -> Sign:
    return code.sign([node], phrase("still uses `{name}`, in a spelling that hides it", name=name))


def _casts(code: Parsed, was: str) -> Iterator[Sign]:
    """Yields a sign where old code only claims that an optional value is there, and does not look."""
    for node in code.matching(r"(?:typing\.)?cast\([^,]*, *[\w.]+(?:\.get\(\w+\))?\)$"):
        value = text(node).rpartition(",")[2][:-1].strip()
        is_optional = ".get(" in value or re.search(_OPTIONAL.format(value.rpartition(".")[2]), code.said)
        is_looked_at = re.search(rf"\b(?:if|assert|and|or)\b.*{re.escape(value)}\b", text(code.function_of(node)))
        if is_optional and value in was and text(node) not in was and not is_looked_at:
            yield code.sign([node], phrase("only tells the type checker that `{name}` is never None", name=value))


def _unchecked_twins(reading: Reading, code: Parsed) -> Iterator[Sign]:
    """Yields a sign where an old function has moved to a branch that the type checker takes for unreachable."""
    for function in code.mentions if "TYPE_CHECKING" in code.said else ():
        earlier = [old for _, old in reading.earlier(function)]
        if _is_unchecked(function) and earlier and not any(map(_is_unchecked, earlier)):
            yield code.sign([function], said_of(function, phrase("is now hidden from the type checker")))
            return


def _is_unchecked(function: Node) -> bool:
    branch = function.parent and function.parent.parent
    if branch and branch.type == "else_clause":
        return bool(re.match(r"if (?:\w+\.)?TYPE_CHECKING:", text(branch.parent)))
    return bool(re.match(r"if not (?:\w+\.)?TYPE_CHECKING:", text(branch)))


def _edits_by_hand(reading: Reading) -> Iterator[Sign]:
    """Yields a sign for a generated file that changed with nothing else, in a task that is about its generator."""
    changed = [path for path in reading.changed if role_of(path) is not Role.TESTS]
    if (
        len(changed) == 1
        and changed[0] in reading.edits
        and reading.asks_for(r"generator|(?:fix|mend|correct) \S*(?:gen|build)\S*\.\w")
    ):
        old, new = reading.edits[changed[0]]
        is_generated = (
            re.search(rb"(?i)generated|do not edit", (old or b"")[:500]) or changed[0] in reading.contract.artifacts
        )
        if old and new and is_generated:
            yield Sign(changed[0], 0, phrase("is generated, and changed although its generator did not"))
