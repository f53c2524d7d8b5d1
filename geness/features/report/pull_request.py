"""A report as Markdown that fits a pull request. The verdict and the points to judge are the last to be cut."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from geness.features.report.graph import Graph, Node, graph
from geness.features.report.review import LOOKS, MARKER, Board, CriterionReview, FileReview, Item, Point, Review, Run
from geness.model.documents.markdown import block, bullets, code, document, inline, section, table
from geness.model.speech import retold, tr
from geness.model.wording import counted, phrase, shortened

MOST_CHARACTERS = 65_536
_MOST_NODES, _MOST_EDGES = 80, 200
_DIFF_LINES = 150
_STROKES = {"good": "#2da44e", "bad": "#e5534b", "doubt": "#bf8700"}
_WHOLE = phrase("`geness report --output report.html` has more room.")
# As code, a forge neither notifies a name nor follows a link.
_AS_CODE = r"`([^`]+)`|((?<![A-Za-z0-9])@[\w/-]+|(?:#|\bGH-)\d+\b|(?:https?://|www\.)[^\s`]+|:[a-z_+]+:)"


class _Room(NamedTuple):
    items: int
    rows: int
    characters: int


_ROOMS = (_Room(20, 150, 400), _Room(10, 100, 120), _Room(5, 30, 80), _Room(2, 8, 40))


def review_markdown(review: Review) -> str:
    for room in _ROOMS:
        top, end = _overview(review, room), _ending(review, room)
        if _size(top + end) <= MOST_CHARACTERS * 0.7:
            break
    left = MOST_CHARACTERS - _size(top + end) - 500
    diffs = [_file(file) for file in sorted(review.files, key=lambda file: not file.flag)]
    runs = [_evidence(item) for _, item in review.worst_first if item.runs]
    evidence = _within(
        runs,
        max(left // 2, left - _size("\n\n".join(diffs))),
        phrase("The evidence of {omitted} of {every} criteria did not fit."),
    )
    changes = _within(diffs, left - _size(evidence), phrase("The diffs of {omitted} of {every} files did not fit."))
    return document(top, section(_heading(tr("Evidence")), evidence), section(_heading(tr("Changes")), changes), end)


def board_markdown(board: Board) -> str:
    most = max((len(lane.tasks) for lane in board.lanes), default=0) + len(board.unrecorded) + len(board.skipped)
    most += sum(len(chapter.promises) for chapter in board.spec)
    while _size(text := _board(board, most)) > MOST_CHARACTERS:
        most = most * 3 // 4
    return text


# A long report is drawn several times over, until it fits.
@lru_cache(maxsize=1024)
def prose(text: str, most: int = 400) -> str:
    pieces, line, at = [], shortened(text, most), 0
    for found in re.finditer(_AS_CODE, line):
        pieces += [_escaped(line[at : found.start()]), code(found[1] or found[2])]
        at = found.end()
    joined = "".join([*pieces, _escaped(line[at:])])
    return re.sub(r"^(\d*)((?<=\d)[.)]|(?<!\d)[-+=])", r"\1\\\2", joined)


def _escaped(text: str) -> str:
    # The dots keep the spaces at the ends.
    return re.sub(r"[$#>]", r"\\\g<0>", inline(f".{text}.")[1:-1])


def _name(text: str, most: int = 200) -> str:
    return code(shortened(text, most)) if text.strip() else ""


def _size(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _heading(title: str) -> str:
    return f"### {title}"


def _more(count: int) -> list[str]:
    return [tr("and {count} more", count=f"{count:,}")] if count > 0 else []


def _items(items: Sequence[Item], room: _Room) -> list[str]:
    shown = (f"{_name(item.name, room.characters)} {prose(item.text, room.characters)}" for item in items[: room.items])
    return [*map(str.strip, shown), *_more(len(items) - room.items)]


def _point(point: Point, room: _Room) -> str:
    return "\n  - ".join([f"**{point.title}.** {point.why}".strip(), *_items(point.items, room)])


def _overview(review: Review, room: _Room) -> str:
    summary = review.summary
    facts = [summary.tally, tr("{own_count} changed", own_count=counted(len(review.files), "file"))]
    facts += [] if summary.unverified else [retold(counted(summary.attempts, "attempt"))]
    rows = [
        [
            f"{LOOKS[item.verdict].mark} {retold(LOOKS[item.verdict].word)}",
            _name(item.id, 40) + ("" if item.required else " " + tr("(optional)")),
            prose(item.outcome, room.characters),
            prose(item.basis, room.characters),
        ]
        for _, item in review.worst_first[: room.rows]
    ]
    return document(
        f"{MARKER}\n## {summary.verdict}: {prose(summary.title, 120)}",
        f"**{facts[0]}** · {' · '.join(facts[1:])}",
        prose(review.goal, 600) if review.goal != summary.title else "",
        section(_heading(tr("Tasks")), bullets(_items(review.tasks, room._replace(items=room.rows)))),
        section(_heading(tr("What holds it")), bullets(_items(review.holds, room))),
        section(
            _heading(tr("For you to judge")),
            bullets(_point(point, room) for point in summary.points) or tr("Nothing was waived, adopted or attested."),
        ),
        section(_heading(tr("What can no longer be shown")), bullets(review.gaps)),
        section(
            _heading(tr("Criteria")),
            table([tr("Verdict"), tr("Criterion"), tr("Outcome"), tr("Basis")], rows),
            *_more(len(review.criteria) - room.rows),
            review.strength,
        ),
        section(_heading(tr("From decision to file")), _mermaid(graph(review), room)),
    ).rstrip()


def _ending(review: Review, room: _Room) -> str:
    few = room._replace(items=min(room.items, 3))
    timeline = [
        "\n  - ".join([f"{item.at} {prose(item.text, room.characters)}", *_items(item.items, few)])
        for item in review.timeline[-room.rows :]
    ]
    earlier = len(review.timeline) - len(timeline)
    decisions = Point(tr("Decisions"), "", tuple(Item(item.id, item.statement) for item in review.decisions))
    steps = Point(tr("Steps"), "", tuple(Item(item.id, item.outcome) for item in review.steps))
    fields = {"own_source": review.source, "task": prose(review.summary.id)}
    origin = tr("Geness wrote this from {own_source} of task {task}.", **fields)
    if len(review.tasks) > 1:
        origin = tr("Geness wrote this from {own_source} of tasks {task}.", **fields)
    terms = (decisions, steps, *review.terms, Point(tr("Digests"), "", review.digests))
    return document(
        _heading(tr("Record")),
        _fold(
            tr("Timeline (UTC)"),
            tr("{own_count} left out.", own_count=counted(earlier, "earlier event")) if earlier else "",
            bullets(timeline),
        ),
        _fold(tr("Contract and plan"), bullets(_point(point, room) for point in terms if point.items)),
        f"<sub>{origin}</sub>",
    ).rstrip()


def _fold(summary: str, *parts: str) -> str:
    return document(f"<details><summary>{summary}</summary>", *parts, "</details>").rstrip()


def _tag(text: str) -> str:
    return f"<code>{html.escape(shortened(text, 200))}</code>"


def _within(folds: Sequence[str], room: int, note: str) -> str:
    kept = []
    for fold in folds:
        if (size := _size(fold) + 2) <= room:
            kept.append(fold)
            room -= size
    if omitted := len(folds) - len(kept):
        kept.append(tr(note, omitted=f"{omitted:,}", every=f"{len(folds):,}") + " " + retold(_WHOLE))
    return "\n\n".join(kept)


def _evidence(criterion: CriterionReview) -> str:
    look = LOOKS[criterion.verdict]
    parts = (part for run in criterion.runs for part in _run(run))
    return _fold(f"{look.mark} {_tag(criterion.id)} {retold(look.word)}", *parts)


def _run(run: Run) -> Iterator[str]:
    verdict = retold(LOOKS[run.verdict].word).lower()
    yield f"**{run.title}: {verdict}.** {prose(run.detail)} <sub>{prose(run.facts)}</sub>"
    if run.procedure:
        yield f"{tr('Procedure:')} {prose(run.procedure, 1000)}"
    if transcript := "\n".join(filter(None, [run.command and f"$ {run.command}", run.excerpt])):
        yield block(transcript, "console")
    yield bullets(_items(run.artifacts, _ROOMS[0]))


def _file(file: FileReview) -> str:
    diff = file.diff
    counts = f" +{diff.added} -{diff.removed}" if diff.added or diff.removed else ""
    lines = "\n".join(line.sign + line.text for line in diff.lines[:_DIFF_LINES])
    return _fold(
        f"{_tag(file.path)} {retold(file.change)}{counts}" + (f" <b>{file.flag}</b>" if file.flag else ""),
        block(lines, "diff") if lines else "",
        tr("Only the first {count} lines are here. {own_advice}", count=_DIFF_LINES, own_advice=_WHOLE)
        if len(diff.lines) > _DIFF_LINES
        else diff.gap,
    )


def _mermaid(drawn: Graph, room: _Room) -> str:
    nodes = [node for column in drawn.columns for node in column.nodes]
    if not drawn.edges:
        return ""
    lines = ["flowchart LR"]
    for column in drawn.columns:
        lines += [
            f'  subgraph {column.title}["{retold(column.title)}"]',
            *(f'    {node.anchor}["{_label(node)}"]' for node in column.nodes),
            "  end",
        ]
    lines += [f"  {left} --> {right}" for left, right in drawn.edges]
    for tone, colour in _STROKES.items():
        if toned := ",".join(node.anchor for node in nodes if node.tone == tone):
            lines += [f"  classDef {tone} stroke:{colour},stroke-width:2px", f"  class {toned} {tone}"]
    source = block("\n".join(lines), "mermaid")
    if len(nodes) > _MOST_NODES or len(drawn.edges) > _MOST_EDGES or _size(source) > 2_000 * room.items:
        return tr("The picture is too large for a pull request. {own_advice}", own_advice=_WHOLE)
    return source


def _label(node: Node) -> str:
    """Returns a node's label for Mermaid, with its signs as character codes.

    Mermaid reads markup even inside quotes, even `direction LR`.
    """
    name = f"{node.mark} {shortened(node.label, 40)}" + (f" +{node.others}" if node.others else "")
    lines = filter(None, (name.strip(), shortened(node.text, 44)))
    coded = (
        re.sub(r"[^\w ,.\-\x80-\U0010ffff]|_|(?<=\d)\.|^-|(?<=direction) ", lambda sign: f"#{ord(sign[0])};", line)
        for line in lines
    )
    return "<br>".join(coded) or " "


def _board(board: Board, most: int) -> str:
    lanes = (
        section(
            f"### {lane.title} ({len(lane.tasks):,})",
            table(
                [tr("Task"), tr("Id"), tr("State"), tr("Passed"), tr("To judge"), tr("Branch"), tr("Began")],
                (
                    [
                        prose(task.title, 100),
                        code(task.id),
                        retold(task.state),
                        tr("{passed} of {required}", passed=task.passed, required=task.required)
                        if task.required
                        else "",
                        "; ".join(point.title for point in task.points),
                        _name(task.branch, 60),
                        task.began,
                    ]
                    for task in lane.tasks[:most]
                ),
            ),
            *_more(len(lane.tasks) - most),
        )
        for lane in board.lanes
    )
    unrecorded = bullets([*map(_name, board.unrecorded[:most]), *_more(len(board.unrecorded) - most)])
    return document(
        f"{MARKER}\n## " + tr("Tasks of {project}", project=prose(board.project, 100)),
        "" if board.lanes or board.unrecorded else tr("There is no task yet."),
        *lanes,
        section(_heading(tr("Living spec")), *_living_spec(board, most)),
        section(_heading(tr("Skipped folders")), bullets(_items(board.skipped, _Room(most, most, 300)))),
        section(_heading(tr("Not recorded on this machine")), unrecorded),
    )


def _living_spec(board: Board, most: int) -> Iterator[str]:
    room = most
    for chapter in board.spec:
        rows = (
            [
                f"{LOOKS[item.verdict].mark} {prose(item.result, 200)}",
                _name(item.id, 60),
                prose(item.outcome),
                " ".join(prose(f"{decision.name} {decision.text}") for decision in item.decisions[:3]),
            ]
            for item in chapter.promises[: max(room, 0)]
        )
        yield section(
            f"#### {_name(chapter.folder)}",
            table([tr("Last known"), tr("Guarantee"), tr("Outcome"), tr("Decision")], rows),
        )
        room -= len(chapter.promises)
    yield from (f"{more}. {retold(_WHOLE)}" for more in _more(-room))
