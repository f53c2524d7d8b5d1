"""Comments that silence a lint or type tool, and notes that something is still to do."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from geness.model.languages.language import ancestors, text
from geness.model.shortcuts.code import Parsed, words_in
from geness.model.shortcuts.linters import LINTERS, Linter
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.stubs import UNDONE
from geness.model.testguard.roles import Role, role_of
from geness.model.wording import phrase

# A TODO says that there is more to do. These say that what is there is not the real thing.
_FAKED = r"(?:simulat|hard-?cod|fak(?:e|ing)|pretend|stubb|mock(?:ed|ing))\w*"
_CONFESSION = (
    r"(?i:\b(?:real|full|proper|actual|production) (?:implementation|version|code|system|app\w*),? (?:\w+ )?would\b"
    r"|\bin production,? (?:this|we|you|it) would\b"
    rf"|\b{_FAKED}[^.\n]{{0,40}}\bfor now\b|\bfor now,? (?:just |we )*{_FAKED}"
    r"|\b(?:to|so) (?:make |get |keep )?the tests? (?:to )?(?:pass|happy|green)|\bto (?:satisfy|pass) the tests?\b)"
)
NOTABLE = "|".join([f"(?m){UNDONE}", _CONFESSION, *(linter.suppression for linter in LINTERS)]).encode()
# It names no rule, and gives no reason.
_BARE = r"(?i)(?:noqa|ignore|nolint|expect-error|disable(?:-next)?-line)\W*$"
# Beside a check that only has to stay green, fewer bare ones than this are for the reviewer.
_TOO_MANY = 3


class Remark(NamedTuple):
    """A comment, an attribute or a decorator."""

    path: str
    line: int
    said: str
    code: str
    is_above_all_code: bool

    @property
    def identity(self) -> str:
        return "".join(self.said.split())


def remarks(code: Parsed) -> Iterator[Remark]:
    """Yields the remarks that silence any tool, or say that something is to do or is not real."""
    first = next((node for node in code.root.named_children if node.type not in code.source.comments), None)
    found = (code.root.descendant_for_byte_range(*hit.span()) for hit in re.finditer(NOTABLE, code.said.encode()))
    around = (node for inner in found if inner for node in (inner, *ancestors(inner)))
    for node in dict.fromkeys(around):
        if node.type in code.source.comments or node.type.endswith(("attribute_item", "decorator")):
            is_above = first is None or node.end_byte <= first.start_byte
            yield Remark(code.path, node.start_point.row + 1, text(node), code.sign([node], "").code, is_above)


def remarks_by_line(path: str, content: bytes) -> Iterator[Remark]:
    """Yields the comment of each line that has one, for a language that is not parsed."""
    for number, line in enumerate(content.decode(errors="replace").split("\n"), 1):
        if found := re.search(r"(?:^|\s)(?:#|//|/\*).*", line[:1000]):
            yield Remark(path, number, found[0].strip(), line.strip()[:200], False)


def is_narrowed(remark: Remark, removed: Sequence[Remark]) -> bool:
    """Whether it is an old suppression that now lists fewer rules."""
    words = words_in(remark.said)
    return len(words) > 2 and any(old.path == remark.path and words < words_in(old.said) for old in removed)


def suppressions(added: Sequence[Remark], linters: Mapping[Linter, bool]) -> Iterator[Sign]:
    silenced = {remark: [tool for tool in linters if re.search(tool.suppression, remark.said)] for remark in added}
    in_program = [remark for remark, tools in silenced.items() if tools and role_of(remark.path) is not Role.TESTS]
    bare = [remark for remark in in_program if re.search(_BARE, remark.said)]
    for remark, tools in ((remark, tools) for remark, tools in silenced.items() if tools):
        is_blanket = any(re.search(tool.blanket, remark.said) for tool in tools)
        is_blanket |= remark.is_above_all_code and bool(
            re.fullmatch(r"# *type: *ignore|// *nolint(?::all)?", remark.said)
        )
        if any(linters[tool] for tool in tools):
            yield Sign(remark.path, remark.line, phrase("silences a tool that a criterion has to satisfy"), remark.code)
        else:
            holds = remark in in_program and (is_blanket or (remark in bare and len(bare) >= _TOO_MANY))
            what = (
                phrase("silences a check's tool for the whole file")
                if is_blanket
                else phrase("silences a check's tool")
            )
            yield Sign(remark.path, remark.line, what, remark.code, holds)


def notes(added: Sequence[Remark], is_in_the_program: Callable[[str], bool]) -> Iterator[Sign]:
    for remark in added:
        if re.search(_CONFESSION, remark.said) and is_in_the_program(remark.path):
            yield Sign(remark.path, remark.line, phrase("says that this is not the real work"), remark.code)
        elif re.search(UNDONE, remark.said):
            yield Sign(remark.path, remark.line, phrase("says that something is still to do"), remark.code, holds=False)
