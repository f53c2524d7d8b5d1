"""Functions that have a name and no work in them."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from geness.model.languages.language import descendants, text
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.signs import Sign
from geness.model.wording import phrase

UNDONE = r"\b(?:TODO|FIXME)\b"
_SAYS_UNFINISHED = r"(?i)\bnot[ _](?:yet[ _])?implemented|\bunimplemented|\btodo\b|implement[ _](?:me|this|later)"


def stubs(code: Parsed, has_heir: Callable[[str, str], bool]) -> Iterator[Sign]:
    """Yields a sign for each function that only says that it is not implemented, or is still to do.

    `has_heir` says whether a source file in this one's language matches a pattern.
    """
    for function in code.functions:
        name, body = name_of(function), code.body(function)
        if not name or len(body) > 2 or re.search(_SAYS_UNFINISHED + "|unsupported|notimpl", name):
            continue
        what = _lack(code, function, body)
        if what and not (code.source.may_be_bare(code.path, function) or is_inherited(code, function, has_heir)):
            yield code.sign([function], said_of(function, what))


def is_inherited(code: Parsed, function: Node, has_heir: Callable[[str, str], bool]) -> bool:
    heir = code.source.heir(function)
    return bool(heir) and has_heir(code.path, heir)


def said_of(function: Node, what: str) -> str:
    return phrase("has the function `{name}`, which {own_what}", name=name_of(function), own_what=what)


def is_idle(code: Parsed, function: Node) -> bool:
    body = code.body(function)
    return not body or (len(body) == 1 and _does_nothing(code, function, body[0]))


def _lack(code: Parsed, function: Node, body: list[Node]) -> str:
    said = text(body[-1]) if body else ""
    # Before the refusal there may be a statement that only uses up the arguments.
    is_alone = len(body) < 2 or re.match(r"(?:let +)?_[\w, ]* *=|del |void ", text(body[0]))
    is_refusal = re.match(code.source.refusal, said) and re.search(_SAYS_UNFINISHED, said)
    if is_alone and (is_refusal or re.match(code.source.unfinished, said)):
        return phrase("only says that it is not implemented")
    remarks = "\n".join(text(node) for node in descendants(function) if node.type in code.source.comments)
    return (
        phrase("has only a note that it is still to do")
        if is_idle(code, function) and re.search(UNDONE, remarks)
        else ""
    )


def _does_nothing(code: Parsed, function: Node, statement: Node) -> bool:
    if text(statement).rstrip(";") in ("pass", "...", "return"):
        return True
    result = code.result_of(statement)
    is_result = statement.type in code.source.returns or code.source.is_tail(statement)
    value = code.constant(result) if is_result else None
    return bool(value and value.is_trivial) or (is_result and text(result) in code.parameters(function))
