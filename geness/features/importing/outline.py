"""Markdown as a tree of headings, list items and text, which remembers what an importer has taken from it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from attrs import Factory, define
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from geness.model import limits
from geness.model.formats.text import Text, invalid, with_newlines
from geness.model.result import Refusal

CHECKBOX = re.compile(r"(?:\[ ?([^\]\s]?) ?\](?![(\[])(?<!\[P\])|[☐☑☒✅⬜])\ufe0f?\s*")
_BULLET = r"(?:[-*+]|\d++[.)])[ \t]++"
_SPACES = "[ \t\xa0\u3000]"
# What people, terminals and word processors write, and the Markdown that they mean by it.
_RESPELLINGS = (
    (r"\x1b\[[\d;]*m", lambda _: ""),
    (r"\A---\n(?:[\w-]+:.*\n(?:[ -].*\n)*)+---\n", lambda found: "\n" * found[0].count("\n")),
    (f"^{_SPACES}+", lambda found: re.sub("[\xa0\u3000]", " ", found[0])),
    (
        f"^([ \t]*)(?:[•◦▪▫‣●○■・·]{_SPACES}*|[\u2013\u2014\u2212*+-]{_SPACES})",
        lambda found: f"{found[1]}- " if found[0].strip() not in "*+" else f"{found[0][:-1]} ",
    ),
    ("^([ \t]*)-(?=\\[[ xX]\\])", lambda found: f"{found[1]}- "),
    (f"^([ \t]*\\d+)(?:[.)][\xa0\u3000]|[、\uff0e\uff09](?!\\d){_SPACES}*)", lambda found: f"{found[1]}. "),
    (r"^(#{2,6}|#(?=[\xa0\u3000]))[\xa0\u3000]*(?=[^#\s])", lambda found: f"{found[1]} "),
)
# A line that starts a statement of its own, although Markdown would run it on from the line above.
_OWN_LINE = re.compile(r"\n(?=\[[ xX]\] |(?:\*\*|__)?(?:[A-Z]{2,4}-\d+|T\d{3})(?:\*\*|__|[:\uff1a]))")
_LABELLED_LINE = re.compile(rf"{_OWN_LINE.pattern}|\n(?=\*\*[^*\n]+(?:\*\*[:\uff1a]|[:\uff1a]\*\*))")


@define(eq=False)
class Node:
    kind: Literal["heading", "item", "text", "code"]
    line: int
    text: str = ""
    # Of a heading. The document itself is one of level 0.
    level: int = 0
    is_numbered: bool = False
    parent: "Node | None" = None
    # Among its parent's children.
    place: int = 0
    children: list["Node"] = Factory(list)
    is_taken: bool = False
    # Of an entry in a numbered list, as it is written.
    number: int = 0
    # Whether it is the first row of a table.
    is_header: bool = False

    @property
    def plain(self) -> str:
        return re.sub(r"\*\*|^[*_]+|__(?=[:\uff1a\s]|$)", "", self.text).strip()

    def add(self, child: "Node") -> "Node":
        child.parent, child.place = self, len(self.children)
        self.children.append(child)
        return child

    def walk(self) -> Iterator["Node"]:
        """Yields every node below this one, in the document's order."""
        for child in self.children:
            yield child
            yield from child.walk()

    def above(self) -> Iterator["Node"]:
        if self.parent:
            yield self.parent
            yield from self.parent.above()

    def following(self) -> Iterator["Node"]:
        siblings = self.parent.children if self.parent else []
        return (siblings[place] for place in range(self.place + 1, len(siblings)))

    def take(self, stop_at: Callable[["Node"], object] = lambda _: False) -> str:
        """Returns the text of this node and all below it as one line, and marks them as taken.

        A node that `stop_at` picks is left to be taken later.
        """
        self.is_taken = True
        text = self.text
        for child in self.children:
            if not (child.is_taken or stop_at(child)):
                ends_clause = not text or text.rstrip("*_ ").endswith((*".:;,!?。", "\uff1a"))
                joint = " " if ends_clause else ": " if self.level and text == self.text else "; "
                text += joint + child.take(stop_at)
        return text.strip()


def unemphasised(text: str) -> str:
    """Returns the text without the `**` of bold. Code spans stay, since `**` may be part of a pattern there."""
    return re.sub(r"`[^`]+`|(?<![*/])\*\*(?![\s/])([^*]+)(?<![\s/])\*\*", lambda found: found[1] or found[0], text)


def unboxed(text: str) -> str:
    box = CHECKBOX.match(text)
    return text[box.end() :] if box else text


def read_outline(text: Text, own_line: str = "(?!)") -> Node:
    """Parses a document into its tree.

    `own_line` matches the line break before each further line that starts a statement.
    """
    content = unicodedata.normalize("NFC", with_newlines(text.content))
    for pattern, meant in _RESPELLINGS:
        content = re.sub(pattern, meant, content, flags=re.MULTILINE)
    _refuse_sprawl(content, text.source)
    # Indented text is a sloppy list far more often than code, and a tag such as <details> must not hide what follows.
    parser = MarkdownIt("commonmark", {"maxNesting": 4 * limits.NESTING}).enable("table")
    parser.disable(["code", "reference", "inline", "text_join"])
    parser.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "blockquote"]})
    return _tree(parser.parse(content), text.source, own_line)


def _refuse_sprawl(content: str, source: str) -> None:
    """Refuses a document with too many items or too deep a list, before the parser spends seconds on it."""
    if len(re.findall(rf"(?m)^[ \t]*+(?:{_BULLET}|#++[ \t])", content)) > limits.IMPORTED_ITEMS:
        raise limits.exceeded(source, f"has more than {limits.IMPORTED_ITEMS:,} headings and list items", "Split it.")
    if re.search(rf"(?m)^[ \t]*+(?:{_BULLET}){{{4 * limits.NESTING}}}(?![-* \t]*+$)", content):
        raise _too_deep(source)


def _too_deep(source: str) -> Refusal:
    return limits.exceeded(source, f"nests more than {limits.NESTING} deep", "Flatten its lists.")


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and html_block(state, start, end, silent)


def _tree(tokens: Sequence[Token], source: str, own_line: str) -> Node:
    in_item, in_text = (re.compile(f"{known.pattern}|{own_line}") for known in (_OWN_LINE, _LABELLED_LINE))
    root = section = Node("heading", 1)
    items: list[Node] = []
    row: Node | None = None
    for before, token in zip([None, *tokens], tokens, strict=False):
        line, holder = token.map[0] + 1 if token.map else 0, items[-1] if items else section
        if token.level > 2 * limits.NESTING + 1:
            raise _too_deep(source)
        if token.type == "list_item_open":
            items.append(holder.add(Node("item", line, is_numbered=token.markup in ".)", number=int(token.info or 0))))
        elif token.type == "list_item_close":
            items.pop()
        elif token.type in ("tr_open", "tr_close"):
            is_header = before is not None and before.type == "thead_open"
            row = (
                holder.add(Node("text" if is_header else "item", line, is_header=is_header))
                if token.nesting > 0
                else None
            )
        elif token.type in ("fence", "html_block"):
            _add_verbatim(holder, token, line, source)
        elif token.type != "inline" or before is None:
            continue
        elif row:
            row.text = ": ".join(filter(None, (row.text, _one_line(token.content))))
        elif before.type == "heading_open" and not items:
            level = int(before.tag[1])
            outer = next(node for node in (section, *section.above()) if node.level < level)
            section = outer.add(Node("heading", line, _one_line(token.content), level))
        else:
            for part in (in_item if items else in_text).split(re.sub(r"\n[ \t]+", "\n", token.content)):
                if items and not (holder.text or holder.children):
                    holder.text = _one_line(part)
                else:
                    holder.add(Node("text", line, _one_line(part)))
                line += part.count("\n") + 1
    return root


def _add_verbatim(holder: Node, token: Token, line: int, source: str) -> None:
    assert token.map
    if token.type == "fence":
        kind, rest = "code block", token.content
        is_closed = token.map[1] - token.map[0] > len(rest.removesuffix("\n").split("\n")) + 1 or not rest
    else:
        kind, (comment, end, rest) = "comment", token.content.partition("-->")
        is_closed, rest = bool(end), rest if end else comment
    if not is_closed and re.search(r"(?m)^[ \t]*(?:##+ |[-*+] (?:\[.\]|\*\*))", rest):
        raise invalid(source, f"line {line}", f"this {kind} never ends, and hides what follows. Close it.")
    if rest.strip():
        holder.add(Node("code" if token.type == "fence" else "text", line, _one_line(rest)))


def _one_line(text: str) -> str:
    return " ".join(text.split())
