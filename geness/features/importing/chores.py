"""Reads tasks.md, which all the formats write much alike."""

import re
from collections.abc import Callable, Iterator

from geness.features.importing.outline import CHECKBOX, Node, unemphasised
from geness.features.importing.source import Chore, Passage

_ID = r"T-?\d+(?:[.-]\d+)*[a-zA-Z]?|\d+(?:\.\d+)+[a-z]?"
_LEADING_ID = re.compile(rf"[\[*_`]*({_ID})[\]*_`]*(?:[.:\uff1a)]\**\s*|\s+|$)")
# "Task 1.2: ...", in any language.
_TITLED = re.compile(rf"(?:[^\W\d]+ )?(?:({_ID})|(?<=[Tt]ask )(\d+))(?:[.:\uff1a]\s*|\s+)")


def read_chores(file: str, document: Node) -> Iterator[Chore]:
    yield from chores_by_node(file, document, tasks_of(document)).values()


def chores_by_node(file: str, document: Node, is_task: Callable[[Node], bool]) -> dict[Node, Chore]:
    chores = {}
    for number, node in enumerate(filter(is_task, document.walk()), 1):
        text = unemphasised(node.take(stop_at=is_task))
        box = CHECKBOX.match(text)
        text = text[box.end() :] if box else text
        named = (_TITLED if node.level else _LEADING_ID).match(text)
        name = named[named.lastindex or 1] if named else f"S-{number}"
        is_ticked = bool(box and re.search("[xX✓✔☑☒✅]", box[0]))
        section = next((above.plain for above in node.above() if above.level > 1), "")
        text = (text[named.end() :] if named else text) or name
        chores[node] = Chore(name, Passage(file, node.line, text), section, is_ticked)
    return chores


def tasks_of(document: Node) -> Callable[[Node], bool]:
    """Returns a predicate that tells whether a node of the document is a task.

    A task has a checkbox, or a task's number that no checkbox has. Failing both, each entry of a list is one.
    """
    nodes = [node for node in document.walk() if node.kind != "code"]
    boxes = {node: box for node in nodes if (box := CHECKBOX.match(node.plain))}
    # Beside real checkboxes, a tick with no number is only decoration.
    if any(box[0].startswith("[") for box in boxes.values()):
        boxes = {n: box for n, box in boxes.items() if box[0].startswith("[") or _LEADING_ID.match(n.plain, box.end())}
    seen = {named[1] for node, box in boxes.items() if (named := _LEADING_ID.match(node.plain, box.end()))}
    tasks = set(boxes)
    for node in nodes:
        named = (_TITLED if node.level else _LEADING_ID).match(node.plain)
        if named is None or (name := named[named.lastindex or 1]) in seen or not tasks.isdisjoint(node.above()):
            continue
        # Such a heading only gathers the tasks below it.
        is_group = (
            node.level
            and not name.startswith("T")
            and any(below in boxes or _is_numbered_below(below, name) for below in node.walk())
        )
        if not is_group:
            seen.add(name)
            tasks.add(node)
    tasks = tasks or {node for node in nodes if node.kind == "item" and node.parent and node.parent.kind == "heading"}
    return tasks.__contains__


def _is_numbered_below(node: Node, name: str) -> bool:
    return node.plain.startswith(f"{name}.")
