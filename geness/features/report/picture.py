"""Where each node of the graph goes on a page. SVG does not wrap text, so that is done here too."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from attrs import frozen

from geness.features.report.graph import Graph, Node, neighbours_in
from geness.model.speech import retold, tr


class Size(NamedTuple):
    name: str
    width: int
    gap: int
    padding: int
    font: int
    shows_text: bool
    # The width of the files' column, where each of the others has 1.
    files_share: float


# A phone gets a drawing of its own, since the wide one would shrink past reading.
SIZES = (Size("wide", 960, 48, 10, 13, True, 1), Size("narrow", 344, 14, 4, 11, False, 1.6))
_TOP, _SPACE = 28, 8


@frozen
class Box:
    node: Node
    x: int
    y: int
    width: int
    height: int
    label: Sequence[str]
    text: Sequence[str]


@frozen
class Picture:
    size: Size
    height: int
    line_height: int
    titles: Sequence[tuple[int, str]]
    boxes: Sequence[Box]
    # SVG path data, by the anchors of its two ends.
    curves: dict[tuple[str, str], str]

    def curves_at(self, node: Node) -> str:
        return " ".join(curve for ends, curve in self.curves.items() if node.anchor in ends)


def picture(graph: Graph, size: Size) -> Picture:
    shares = [size.files_share if column.title == "Files" else 1 for column in graph.columns]
    widths = [int((size.width - size.gap * (len(shares) - 1)) * share / sum(shares)) for share in shares]
    lefts = [sum(widths[:at]) + at * size.gap for at in range(len(widths))]
    columns = [list(column.nodes) for column in graph.columns]
    line_height = size.font + 4
    neighbours = neighbours_in(graph.edges)
    boxes: dict[str, Box] = {}

    def wanted(node: Node) -> float | None:
        near = [boxes[other] for other in neighbours.get(node.anchor, ()) if other in boxes]
        return sum(box.y + box.height / 2 for box in near) / len(near) if near else None

    def place_from(first: int, *, reorders: bool) -> None:
        boxes.clear()
        for at in sorted(range(len(columns)), key=lambda at: abs(at - first)):
            nodes = columns[at]
            if reorders:
                nodes.sort(key=lambda node: wanted(node) or float("inf"))
            lines = [_lines(node, size, (widths[at] - 2 * size.padding) / size.font) for node in nodes]
            heights = [(len(label) + len(text)) * line_height + 14 for label, text in lines]
            tops = _spread([wanted(node) for node in nodes], heights)
            for node, top, height, (label, text) in zip(nodes, tops, heights, lines, strict=True):
                boxes[node.anchor] = Box(node, lefts[at], top, widths[at], height, label, text)

    # The criteria keep the contract's order, and decide that of the others. The longest column sets the heights.
    titles = [column.title for column in graph.columns]
    place_from(titles.index("Criteria"), reorders=True)
    place_from(columns.index(max(columns, key=len)), reorders=False)
    return Picture(
        size,
        max(box.y + box.height for box in boxes.values()) + 5,
        line_height,
        list(zip(lefts, map(retold, titles), strict=True)),
        sorted(boxes.values(), key=lambda box: (box.x, box.y)),
        {(left, right): _curve(boxes[left], boxes[right]) for left, right in graph.edges},
    )


def _spread(middles: Sequence[float | None], heights: Sequence[int]) -> list[int]:
    """Returns a top for each box, so that none overlap and each is as near as it can be to its wanted middle.

    Boxes that collide move as one.
    """
    offsets, total = [], 0
    for height in heights:
        offsets.append(total)
        total += height + _SPACE
    runs: list[list[float]] = []
    for middle, height, offset in zip(middles, heights, offsets, strict=True):
        shift = sum(runs[-1]) / len(runs[-1]) if runs else 0.0
        runs.append([shift if middle is None else middle - height / 2 - offset])
        while len(runs) > 1 and sum(runs[-2]) / len(runs[-2]) > sum(runs[-1]) / len(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    shifts = [max(round(sum(run) / len(run)), _TOP) for run in runs for _ in run]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]


def _curve(left: Box, right: Box) -> str:
    x, y, end_y = left.x + left.width, left.y + left.height // 2, right.y + right.height // 2
    middle = (x + right.x) // 2
    return f"M{x} {y}C{middle} {y} {middle} {end_y} {right.x} {end_y}"


def _lines(node: Node, size: Size, ems: float) -> tuple[list[str], list[str]]:
    # A label is bold, which takes more room.
    label = _wrapped(f"{node.mark} {node.label}".strip(), ems / 1.08, 2 if size.shows_text else 3)
    more = "" if not node.others else tr("+{count} more", count=node.others) if size.shows_text else f"+{node.others}"
    text = ": ".join(filter(None, [more, node.text if size.shows_text else ""]))
    return label, _wrapped(text, ems, 2)


def _wrapped(text: str, ems: float, most: int) -> list[str]:
    lines: list[str] = []
    rest = text.replace("\n", " ").strip()
    while rest:
        is_last = len(lines) == most - 1
        if _fitting(rest, ems) == len(rest):
            return [*lines, rest]
        if is_last:
            return [*lines, rest[: _fitting(rest, ems - 1)].rstrip() + "…"]
        end = _fitting(rest, ems)
        pause = max(rest.rfind(" ", 0, end + 1), rest.rfind(".", 0, end), *(rest.rfind(c, 0, end) + 1 for c in "/_"))
        end = pause if pause > end // 3 else end
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return lines


def _fitting(text: str, ems: float) -> int:
    """Returns how many characters fit in the width, by a guess that holds for the usual system fonts."""
    for at, character in enumerate(text):
        is_wide = unicodedata.east_asian_width(character) in "WF" or character in "MWmw@%"
        ems -= 1 if is_wide else 0.32 if character in " .,:;'()/-fijlrt" else 0.7 if character.isupper() else 0.6
        if ems < 0:
            return max(at, 1)
    return len(text)
