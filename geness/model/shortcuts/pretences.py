"""Functions that a test calls, and that cannot be doing what their signature promises."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from geness.model.languages.language import descendants, text
from geness.model.shortcuts.code import Parsed, name_of, words_in
from geness.model.shortcuts.reading import Reading
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.stubs import is_idle, is_inherited, said_of
from geness.model.wording import phrase

# A framework passes these, whether or not a function needs them.
_CONVENTIONAL = (
    r"(?i)_.*|.*(?:ctx|context|args|opts|options|unused|ignored).*|[a-z]"
    r"|req(?:uest)?|res(?:p|ponse)?|next|err(?:or)?|event|evt|env|cmd|param|app|sender|frame|signum|props|done|cb"
)
_MEANT_TO_IDLE = (
    r"(?i)ident|no_?op|nop|null|none|nothing|ignore|discard|default|pass_?thr|const|always|never|copy|clone|^id$"
)
_CONVERTS = r"(?i)(?:to|as|into|from)(?:_|(?-i:[A-Z])|$)"
_COPIED = r"\.(?:clone|copy|slice|to_vec|to_owned|to_string|into)\(\)"
# A fix may be just to stop changing something, so in an old function this is only a notice.
_ECHOES = phrase("only gives back its input")
_USES_UP = r"(?:let +)?_[_, ]* *=[\w, ()&]*;?$|del [\w, ]+$|void \w+;?$"


def pretences(code: Parsed, is_tested: Callable[[Node], bool], reading: Reading) -> Iterator[Sign]:
    for function in (function for function in code.functions if function in code.mentions):
        name = name_of(function)
        if (
            code.function_of(function)
            or re.search(_MEANT_TO_IDLE, name)
            or not (code.source.is_free(code.path, function) or _fills_a_stub(reading, code, function))
        ):
            continue
        if (
            (what := _pretence(code, function))
            and is_tested(function)
            and not is_inherited(code, function, reading.is_overridden)
        ):
            yield code.sign([function], said_of(function, what), holds=what != _ECHOES or not reading.earlier(function))


def _fills_a_stub(reading: Reading, code: Parsed, function: Node) -> bool:
    """Whether the contract asks for this very function, which did nothing before."""
    is_asked_for = name_of(function) in words_in(reading.named.prose)
    was_idle = any(is_idle(earlier, old) for earlier, old in reading.earlier(function))
    return is_asked_for and was_idle and not code.source.may_be_bare(code.path, function)


def excuses(code: Parsed) -> Iterator[str]:
    """Yields the pretences that the old code had already, which excuse the same in the new. A stub excuses nothing."""
    for function in code.functions:
        if not is_idle(code, function) and (what := _pretence(code, function)):
            yield said_of(function, what)


def _pretence(code: Parsed, function: Node) -> str:
    every = code.parameters(function)
    # An underscore excuses one parameter that is not needed, and not all of several.
    is_muted = len(every) > 1 and all(re.match(r"_[a-z]{2}", name) for name in every) and not is_idle(code, function)
    given = [name for name in every if not re.fullmatch(_CONVENTIONAL, name.lstrip("_") if is_muted else name)]
    body = [node for node in code.body(function) if not re.match(_USES_UP, text(node))]
    is_refusal = len(body) == 1 and re.match(f"{code.source.refusal}|{code.source.unfinished}", text(body[0]))
    if not given or is_refusal:
        return ""
    is_method = code.source.is_method(function)
    if len(body) == 1 and not (is_method or re.match(_CONVERTS, name_of(function))):
        is_result = body[0].type in code.source.returns or code.source.is_tail(body[0])
        if is_result and re.sub(_COPIED, "", text(code.result_of(body[0]))) in given:
            return _ECHOES
    inner = (node for statement in body for node in descendants(statement, code.source.comments))
    used = words_in(" ".join(text(node) for node in inner if not node.child_count and not code.source.is_remark(node)))
    unused = [name for name in given if name not in used]
    # One of several kinds may have no use for a parameter that the others need.
    is_one_of_a_kind = is_method and len(unused) < len(code.parameters(function))
    # A callback is given what its caller gives, and may need only the later part of that.
    is_a_callback = every[-1] in used and re.search(rf"[(,] *{re.escape(name_of(function))} *\)", code.said)
    if not unused or is_one_of_a_kind or is_a_callback or used & {"locals", "vars", "arguments"}:
        return ""
    return phrase("never uses {names}", names=" or ".join(f"`{name}`" for name in unused))
