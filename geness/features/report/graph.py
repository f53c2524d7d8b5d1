"""Decisions, criteria, steps and files as four linked columns. In a long column, nodes that are linked alike merge."""

from collections.abc import Hashable, Sequence

from attrs import frozen

from geness.features.report.review import LOOKS, Review, Tone
from geness.model.wording import phrase

_LONGEST_UNMERGED = 12


@frozen
class Node:
    anchor: str
    label: str
    text: str
    tone: Tone = "plain"
    mark: str = ""
    # How many more it stands for.
    others: int = 0


@frozen
class Column:
    title: str
    nodes: tuple[Node, ...]


@frozen
class Graph:
    columns: tuple[Column, ...]
    # By anchors, from left to right.
    edges: tuple[tuple[str, str], ...]

    @property
    def is_merged(self) -> bool:
        return any(node.others for column in self.columns for node in column.nodes)


def graph(review: Review) -> Graph:
    decisions = [Node(f"d{at}", item.id, item.statement) for at, item in enumerate(review.decisions)]
    criteria = [
        Node(f"c{at}", item.id, item.outcome, LOOKS[item.verdict].tone, LOOKS[item.verdict].mark)
        for at, item in enumerate(review.criteria)
    ]
    steps = [
        Node(f"s{at}", item.id, item.outcome, mark="" if item.finished else "○") for at, item in enumerate(review.steps)
    ]
    files = [
        Node(f"f{at}", name, item.flag or (folder and f"{folder}/"), "doubt" if item.flag else "plain")
        for at, item in enumerate(review.files)
        for folder, _, name in [item.path.rpartition("/")]
    ]
    edges = [(f"d{other}", f"c{at}") for at, item in enumerate(review.criteria) for other in item.decisions]
    edges += [(f"c{other}", f"s{at}") for at, item in enumerate(review.steps) for other in item.criteria]
    edges += [(f"s{at}", f"f{other}") for at, item in enumerate(review.steps) for other in item.files]
    columns = {
        phrase("Decisions"): decisions,
        phrase("Criteria"): criteria,
        phrase("Steps"): steps,
        phrase("Files"): files,
    }
    for title in ("Criteria", "Files", "Decisions", "Steps"):
        if len(columns[title]) > _LONGEST_UNMERGED:
            columns[title], edges = _merged(columns[title], edges, keeps_text=title == "Files")
    return Graph(tuple(Column(title, tuple(nodes)) for title, nodes in columns.items() if nodes), tuple(edges))


def neighbours_in(edges: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    neighbours: dict[str, list[str]] = {}
    for left, right in edges:
        neighbours.setdefault(left, []).append(right)
        neighbours.setdefault(right, []).append(left)
    return neighbours


def _merged(
    nodes: Sequence[Node], edges: Sequence[tuple[str, str]], *, keeps_text: bool
) -> tuple[list[Node], list[tuple[str, str]]]:
    neighbours = neighbours_in(edges)
    groups: dict[Hashable, list[Node]] = {}
    for node in nodes:
        links = frozenset(neighbours.get(node.anchor, ()))
        groups.setdefault((links, node.tone, node.mark, keeps_text and node.text), []).append(node)
    heads = {node.anchor: group[0].anchor for group in groups.values() for node in group}
    merged = []
    for first, *rest in groups.values():
        text = first.text if keeps_text or not rest else ", ".join(node.label for node in rest)
        merged.append(Node(first.anchor, first.label, text, first.tone, first.mark, len(rest)))
    return merged, list(dict.fromkeys((heads.get(left, left), heads.get(right, right)) for left, right in edges))
