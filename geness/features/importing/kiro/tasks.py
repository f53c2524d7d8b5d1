"""The tasks of a Kiro spec, with their marks, the criteria that they cite and the tasks that they wait for."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile

from attrs import evolve

from geness.features.importing.chores import chores_by_node, tasks_of
from geness.features.importing.kiro.references import Index, References, is_citation, spans
from geness.features.importing.kiro.words import COLON
from geness.features.importing.outline import CHECKBOX, Node
from geness.features.importing.source import Chore, Claim, Names

_STAR = r"\\?\*(?!\*)"
_OPTIONAL = re.compile(rf"\[.?\](?:{_STAR}| {_STAR} | ?[\d.]+{_STAR}(?: |$))")
_WHOLE = r"(?P<whole>\d{1,3}[a-z]?)(?P<dot>\.(?!\d)|\))?"
_DOTTED = r"(?P<dotted>(?:[A-Z]\d?|\d{1,3})(?:\.\d{1,3})+[a-z]?)\.?"
_NUMBER = re.compile(
    rf"(?:{_STAR} ?)?(?P<struck>~~)?(?:{_DOTTED}|{_WHOLE})(?:{_STAR})?{COLON}?(?: |$|(?<=[.\uff1a])(?=[^\0-\x7f]))"
)
_DEPENDS = re.compile(
    rf"(?i)(?:^|[_*])(?:depends(?: on)?|dependenc(?:y|ies)|依存|依[赖賴]|의존성?)\**{COLON}\** ?([^_]*)"
)


def read_tasks(file: str, document: Node, claims: Sequence[Claim]) -> Iterator[Chore]:
    tasks = _tasks(file, document)
    texts = _own_texts(document, tasks)
    references, index = References(claims), Index((task.id, task.id) for task in tasks.values())
    parents, waves = _parents(tasks), _waves(document, index)
    parts = defaultdict(list)
    for node, parent in parents.items():
        parts[parent].append(tasks[node].id)
    optional = set()
    for node, task in tasks.items():
        if _OPTIONAL.match(node.text) or parents.get(node) in optional:
            optional.add(node)
        cites, unclear = references.cited(texts[node])
        lists = (re.sub(r"(?i)tasks? ", "", found) for text in texts[node] for found in _DEPENDS.findall(text))
        named = (name for found in lists for span in dict.fromkeys(spans(found)) for name in _outermost(index, *span))
        needs = tuple(dict.fromkeys((*parts[node], *named, *waves.get(task.id, ()))))
        yield evolve(task, is_optional=node in optional, cites=cites, unclear=unclear, needs=needs)


def _tasks(file: str, document: Node) -> dict[Node, Chore]:
    """Returns the tasks by their nodes, each with the number that Kiro shows for it as its id."""
    is_task = tasks_of(document)
    boxed = {node for node in document.walk() if is_task(node) and CHECKBOX.match(node.plain)}
    # Beside checkboxes, a line that starts with "1.2" is a row of a table of requirements.
    found = chores_by_node(
        file, document, lambda node: node in boxed or (is_task(node) and (node.level > 0 or not boxed))
    )
    names, last = Names(), 0
    for node, task in found.items():
        name, text = task.id, task.passage.text
        number = _NUMBER.match(text) if name.startswith("S-") else None
        # A number with no dot must be the next one, or "10 pages load at once" would be task 10.
        if number and (number["dotted"] or number["dot"] or number["whole"] == str(last + 1)):
            name, text = number["dotted"] or number["whole"], (number["struck"] or "") + text[number.end() :]
        elif name.startswith("S-") and node.is_numbered and node.parent and node.parent.kind == "heading":
            name = str(node.number)
        last = int(name) if name.isdecimal() and len(name) < 4 else last
        text = re.sub(rf"^{_STAR} ?", "", text) if _OPTIONAL.match(node.text) else text
        box = CHECKBOX.match(node.plain)
        mark = box[1] if box and box[1] and not task.is_ticked else ""
        found[node] = evolve(task, id=names.give(name), passage=evolve(task.passage, text=text or name), mark=mark)
    return found


def _own_texts(document: Node, tasks: Mapping[Node, Chore]) -> dict[Node, list[str]]:
    """Returns the lines of each task, without those of its subtasks, and the citations that stand beside it."""
    texts = defaultdict(list)
    for node in document.walk():
        owner = next((above for above in (node, *node.above()) if above in tasks), None)
        if owner and node.kind != "code":
            texts[owner].append(node.text)
        elif node.kind != "code" and is_citation(node.text):
            for task in _cited_for(node, tasks):
                texts[task].append(node.text)
                node.is_taken = True
    return texts


def _cited_for(citation: Node, tasks: Mapping[Node, Chore]) -> list[Node]:
    """Returns the tasks that an unindented citation belongs to: those right above it, or else those below it."""
    assert citation.parent

    def is_near(node: Node) -> bool:
        return node in tasks or not is_citation(node.text)

    before = (citation.parent.children[place] for place in range(citation.place - 1, -1, -1))
    if above := [node for node in takewhile(is_near, before) if node in tasks]:
        return above[:1] if citation.kind == "item" else above
    return [
        node for other in takewhile(is_near, citation.following()) for node in (other, *other.walk()) if node in tasks
    ]


def _parents(tasks: Mapping[Node, Chore]) -> dict[Node, Node]:
    """Returns the parent of each subtask. Task 2.1 is part of task 2, whether or not it is indented."""
    parents, by_id = {}, dict[str, Node]()
    for node, task in tasks.items():
        indented_in = (above for above in node.above() if above in tasks)
        if parent := by_id.get(task.id.rpartition(".")[0]) or next(indented_in, None):
            parents[node] = parent
        by_id[task.id.partition("_")[0]] = node
    return parents


def _outermost(index: Index, first: str, last: str) -> list[str]:
    """Returns the ids of the tasks in a range, without those whose parent is in it too.

    Task 2 waits for its own parts, so whatever waits for it need not name them.
    """
    found = index.between(first, last)
    every = set(found)
    return [name for name in found if name.rpartition(".")[0] not in every]


def _waves(document: Node, index: Index) -> dict[str, list[str]]:
    """Returns what each task waits for in Kiro's "Task Dependency Graph": the tasks of the wave before its own."""
    for node in document.walk():
        # A block of any other shape is left to be listed as not imported.
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if node.kind == "code" and not node.is_taken:
                listed = [list(map(str, wave["tasks"])) for wave in json.loads(node.text)["waves"]]
                waves = [[name for cited in wave for name in _outermost(index, cited, cited)] for wave in listed]
                node.is_taken = all(index.between(cited, cited) for wave in listed for cited in wave)
                return {name: before for before, wave in pairwise(filter(None, waves)) for name in wave}
    return {}
