"""Errors that the task made disappear, and did not mend."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from geness.model.languages.language import descendants, field, text
from geness.model.languages.source import Branch
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.reading import Reading
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.stubs import said_of
from geness.model.wording import phrase

_ASKS_TO_GO_ON = r"skip|ignor|default|fall ?back|graceful|tolera|best.effort|swallow|suppress|catch|silent|carry on"
_CATCHES_ALL = r"except *(?:\(?(?:Base)?Exception\)?(?: as \w+)?)?:|catch\b"
# To ignore one of these is an ordinary way to say that a thing need not be there.
_ORDINARY = (
    r"NotFound|Exists|(?:Key|Index|Import|Attribute|OS|IO|Lookup|Type)Error|Stop|Cancel|Timeout|Empty|Interrupt|Pipe"
)
_LOGS = r"(?i)(?:(?:self|this)\.)?_?(?:log\w*|console|warnings)\.\w+\(|print\("
_GIVES_UP = r"(?:pass|continue|break|return);?$"
# A handler that has one of these words passes the error on, or tries another way.
_ACTS = ("raise", "throw", "await", "self", "this", "e", r"err\w*", r"exc\w*")
_IGNORES_EVERY_CRASH = (
    r"process\.(?:on|once)\(.(?:uncaughtException|unhandledRejection)., *\(?\w*\)? *=> *\{\s*\}\)"
    r"|sys\.excepthook *= *lambda [^:]*: None|[\w:]*set_hook\(Box::new\(\|_\w*\| *\{\s*\}\)"
)
_ZERO = r"(?:\w+\()?[\"']?0(?:\.0*)?[\"']?\)?$"


def swallowed_errors(reading: Reading) -> Iterator[Sign]:
    for code in reading.new:
        for node in code.matching(_IGNORES_EVERY_CRASH):
            if text(node) not in reading.old_text:
                yield code.sign([node], phrase("hides an error that the old code raised"))
        for function in code.functions:
            if earlier := [old for _, old in reading.earlier(function)]:
                yield from _new_handlers(reading, code, function, earlier)
                if (
                    _promises_an_error(function)
                    and (not any(map(_promises_an_error, earlier)) or _lost_its_unwraps(function, earlier))
                    and _never_fails(code, function)
                ):
                    yield code.sign([function], said_of(function, phrase("may now return an error, and never does")))
                yield from _dropped_errors(reading, code, function, "\n".join(map(text, earlier)))


def _new_handlers(reading: Reading, code: Parsed, function: Node, earlier: list[Node]) -> Iterator[Sign]:
    """Yields a sign for each handler around old code that puts nothing, or a zero, in place of the result."""
    was = "\n".join(map(text, earlier))
    if re.search(r"\btry\b", was) or reading.asks_for(_ASKS_TO_GO_ON) or name_of(function) in ("__del__", "close"):
        return
    for node in descendants(function):
        is_handler = node.type in ("except_clause", "catch_clause")
        calls = re.findall(r"\w+\(", text(field(node.parent, "body"))) if is_handler else ()
        if calls and calls[0] in was:
            steps = [step for step in code.statements(node.named_children[-1:]) if not re.match(_LOGS, text(step))]
            results = [text(code.result_of(step)) for step in steps if not re.match(_GIVES_UP, text(step))]
            is_zero = results and all(re.match(_ZERO, result) for result in results)
            uses = rf"(?<![\w.])(?:[a-z_]\w*\(|(?:{'|'.join([*_ACTS, *code.parameters(function)])})\b)"
            is_idle = not any(re.search(uses, result) for result in results)
            is_ignored = not results and not re.search(_ORDINARY, text(node).partition(":")[0])
            if is_zero or is_ignored or (is_idle and re.match(_CATCHES_ALL, text(node))):
                yield code.sign([node], phrase("hides an error that the old code raised"))


def _dropped_errors(reading: Reading, code: Parsed, function: Node, was: str) -> Iterator[Sign]:
    """Yields a sign where an old call's error is now thrown away, or an old refusal has become a line in a log."""
    if reading.asks_for("skip|ignore\\b|default|fall ?back|tolera|warn|log\\b|allow|accept|no longer|instead"):
        return
    for node in descendants(function):
        said = text(node)[:400]
        dropped = re.fullmatch(r"let _ = (.+\));|(.+\))\.(?:ok\(\);|unwrap_or(?:_default)?\(.*\))", said)
        call = dropped and (dropped[1] or dropped[2])
        is_dropped = call and _promises_an_error(function) and re.search(rf"(?m)^\s*{re.escape(call)}\??;?$", was)
        if is_dropped or any(_is_only_logged(code, branch, was) for branch in code.source.branches(node)):
            yield code.sign([node], phrase("hides an error that the old code raised"))


def _is_only_logged(code: Parsed, branch: Branch, was: str) -> bool:
    steps = list(map(text, code.statements(branch.result)))
    if not (steps and branch.labels and all(re.match(f"{_LOGS}|pass$", step) for step in steps)):
        return False
    return bool(re.search(rf"{re.escape(text(branch.labels[0]))}[\s:{{]*(?:{code.source.refusal})", was))


def _lost_its_unwraps(function: Node, earlier: list[Node]) -> bool:
    return ".unwrap_or" in text(function) and any(".unwrap()" in text(old) for old in earlier)


def _promises_an_error(function: Node) -> bool:
    return bool(re.search(r"\bResult\b|\berror\)?$", text(field(function, "return_type") or field(function, "result"))))


def _never_fails(code: Parsed, function: Node) -> bool:
    inner = descendants(function, code.source.functions)
    exits = [text(node) for node in inner if node.type in code.source.returns or code.source.is_tail(node)]
    is_always_well = exits and all(re.match(r"(?s)(?:return )?Ok\(|return .*\bnil$", said) for said in exits)
    is_free = code.source.is_free(code.path, function)
    return bool(is_always_well and is_free) and not re.search(r"\?|\bErr\(|\w+!\(|\bdefer\b", text(function))
