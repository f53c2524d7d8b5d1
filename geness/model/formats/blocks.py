"""Fenced `toml geness:NAME` blocks in Markdown. An edit keeps every byte outside its block."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geness.model.formats.text import Text, invalid, line_after, with_newlines
from geness.model.wording import phrase

_FENCE = re.compile(r"( {0,3})(`{3,}|~{3,})([^\r\n]*)")


class Block(NamedTuple):
    name: str
    body: str
    # The number of the body's first line, and the offsets of the whole block with its fences.
    line: int
    start: int
    end: int
    is_closed: bool


def blocks_named(text: Text, name: str) -> list[Block]:
    return [block for block in _blocks(text.content) if block.name == f"toml geness:{name}"]


def outside_fences(content: str) -> str:
    """Returns the Markdown without its fenced blocks, in which any text may stand."""
    edges = [0, *(at for block in _blocks(content) for at in (block.start, block.end)), len(content)]
    return "".join(content[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def is_markdown(text: Text) -> bool:
    """Whether a text has a line that is meant to open a `geness:` block. It is for a text whose name does not tell."""
    return bool(_meant_as_fence(text, r"\w+"))


def the_block(text: Text, name: str) -> Block:
    found = blocks_named(text, name)
    if not found:
        fix = phrase(
            "Put the {name} between a line with ```toml geness:{name} and one with ```, outside any other fence.",
            name=name,
        )
        if meant := _meant_as_fence(text, name):
            place = f"line {line_after(text.content[: meant.start()])}"
            raise invalid(
                text.source,
                place,
                phrase("this does not open a {name} block. {own_fix} Do not indent them.", name=name, own_fix=fix),
            )
        raise invalid(text.source, "", phrase("it has no {name} block. {own_fix}", name=name, own_fix=fix))
    if len(found) > 1:
        raise invalid(
            text.source, f"line {found[1].line - 1}", phrase("this is a second {name} block. Keep only one.", name=name)
        )
    if not found[0].is_closed:
        raise invalid(text.source, f"line {found[0].line - 1}", phrase("this block never ends. Add its closing fence."))
    return found[0]


def fenced(info: str, body: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", body))])
    lines = body.strip("\n")
    return f"{fence}{info}\n{lines}\n{fence}\n"


def with_block(text: Text, name: str, body: str | None) -> Text:
    """Puts the body in the place of the named block, or at the end. None removes the block."""
    ending = text.line_ending
    new = "" if body is None else fenced(f"toml geness:{name}", with_newlines(body)).replace("\n", ending)
    content = text.content
    found = [block for block in blocks_named(text, name) if block.is_closed]
    if found:
        ends = [*(block.start for block in found[1:]), len(content)]
        between = (content[block.end : end] for block, end in zip(found, ends, strict=True))
        content = content[: found[0].start] + new + "".join(between)
    # Appended to an unclosed fence, the block would close it and never be found again.
    if new and not found and all(block.is_closed for block in _blocks(content)):
        content += ending * (1 if content.endswith(("\n", "\r")) else 2) + new
    return text._replace(content=content)


def _meant_as_fence(text: Text, name: str) -> re.Match[str] | None:
    return re.search(rf"(?i)(?<![^\r\n])[^\w\r\n#\"]++(?:toml[^\S\r\n]++)?geness:{name}\s*?(?![^\r\n])", text.content)


def _blocks(content: str) -> Iterator[Block]:
    lines = enumerate(re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", content), start=1)
    for number, opening in lines:
        fence = _FENCE.match(opening[0])
        if not fence or (fence[2][0] == "`" and "`" in fence[3]):
            continue
        body: list[str] = []
        end = None
        for _, line in lines:
            closing = _FENCE.match(line[0])
            if closing and closing[2].startswith(fence[2]) and not closing[3].strip():
                end = line.end()
                break
            indent = len(line[0]) - len(line[0].lstrip(" "))
            body.append(line[0][min(indent, len(fence[1])) :])
        name = " ".join(fence[3].casefold().split())
        yield Block(name, "".join(body), number + 1, opening.start(), end or len(content), end is not None)
