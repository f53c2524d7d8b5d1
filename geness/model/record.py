"""The record in run.md: what `audit` cannot work out from a clone. All of it is the branch's own word."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Literal
from urllib.parse import quote, unquote

from attrs import evolve, frozen

from geness.model import scope
from geness.model.boundary.manifest import ABSENT, Contents
from geness.model.boundary.tree import Baseline
from geness.model.formats.blocks import the_block
from geness.model.formats.readers import toml_value
from geness.model.formats.syntax import load_toml
from geness.model.formats.text import Text, invalid, text_of, with_newlines
from geness.model.formats.typed import FORMAT_VERSION, structure, unversioned
from geness.model.lifecycle import State
from geness.model.spec.digest import projection
from geness.model.spec.fields import Verbatim
from geness.model.task import FIRST_RULES, Task
from geness.model.wording import phrase, visible

Why = Literal["earlier", "other_task", "adopted", "set_aside", "verified"]


@frozen
class RecordedFile:
    path: Verbatim
    why: Why
    # As in a manifest: a kind and a SHA-256.
    content: Verbatim = ABSENT
    # Of a verified change: what the task began from.
    before: Verbatim = ABSENT
    # The tests that the task added to it.
    tests: tuple[Verbatim, ...] = ()


@frozen
class RecordedMove:
    """A move of a file or a `file::test`. `new` is empty where the user agreed to delete it."""

    old: Verbatim
    new: Verbatim = ""


@frozen
class AdoptedTest:
    subject: Verbatim
    key: Verbatim


@frozen
class Waiver:
    criterion: Verbatim
    subject: Verbatim


@frozen
class RecordedRevision:
    kind: Literal["revise", "layout"]
    # What the completion before it held for.
    earlier_contract: Verbatim
    earlier_tree: Verbatim
    note: Verbatim = ""
    # Of its completion. Empty while it is open.
    time: Verbatim = ""


@frozen
class Record:
    task: Verbatim
    state: Verbatim
    # Of the task's first completion, and until then of its last event. It puts a branch's tasks in order.
    time: Verbatim
    contract: Verbatim = ""
    plan: Verbatim = ""
    # The commit that the task began on.
    commit: Verbatim = ""
    files: tuple[RecordedFile, ...] = ()
    adopted_tests: tuple[AdoptedTest, ...] = ()
    waived_proofs: tuple[Waiver, ...] = ()
    rules: int = FIRST_RULES
    # The keys of the shortcuts that the user accepted.
    adopted_shortcuts: tuple[Verbatim, ...] = ()
    revisions: tuple[RecordedRevision, ...] = ()
    # The guarantees that the user gave up after a hold.
    given_up: tuple[Verbatim, ...] = ()
    moves: tuple[RecordedMove, ...] = ()

    @property
    def last_time(self) -> str:
        """The time of the task's latest completion. For one that is open again, a time that sorts after all others."""
        return (self.revisions[-1].time or "9999") if self.revisions else self.time

    def revises(self, earlier: "Record") -> bool:
        """Whether this is the record of a later revision of that completed one."""
        count = len(earlier.revisions)
        if (earlier.task, earlier.state) != (self.task, State.COMPLETED) or len(self.revisions) <= count:
            return False
        added = self.revisions[count:]
        is_same_contract = self.contract == earlier.contract or any(item.kind == "revise" for item in added)
        is_sequel = self.revisions[:count] == earlier.revisions and added[0].earlier_contract == earlier.contract
        return is_sequel and (is_same_contract or not self.has_ended)

    @property
    def has_ended(self) -> bool:
        return self.state in (State.COMPLETED, State.CANCELLED)

    @property
    def follows_first_rules(self) -> bool:
        """Whether release 0.1.0 completed the task, so that no later rule may hold it."""
        return self.state == State.COMPLETED and self.rules == FIRST_RULES

    def builds_on(self, other: "Record") -> bool:
        """Whether this task found a file as the other left it."""
        return not self.found.isdisjoint(other.left)

    @cached_property
    def found(self) -> set[tuple[str, str]]:
        """Each path with the content that the task began from."""
        return {(file.path, file.before if file.why == "verified" else file.content) for file in self.files}

    @cached_property
    def left(self) -> set[tuple[str, str]]:
        """Each path with the content that the task gave it."""
        return {(file.path, file.content) for file in self.files if file.why == "verified" and file.content}


def in_order(records: Iterable[Record]) -> list[Record]:
    """Sorts tasks by the time of their ends. That is in whole seconds, so within one the files decide."""
    waiting = sorted(records, key=lambda record: (record.time, any(file.why == "other_task" for file in record.files)))
    ordered = []
    while waiting:
        tied = [record for record in waiting if record.time == waiting[0].time]
        free = (record for record in tied if not any(record.builds_on(other) for other in tied if other is not record))
        ordered.append(next(free, tied[0]))
        waiting.remove(ordered[-1])
    return ordered


def record_of(task: Task, time: str, baseline: Baseline | None, difference: Contents) -> Record:
    """Returns a task's record. `difference` is that of the tree that was last verified, against the baseline."""
    proofs = (task.proof_of(criterion.id, task.verified_tree) for criterion in task.contract.acceptance_criteria)
    return Record(
        task.id,
        task.state.value,
        time,
        *task.digests,
        commit=baseline.commits.get("", "") if baseline else "",
        files=tuple(_files(task, baseline, difference)),
        adopted_tests=tuple(AdoptedTest(task.adopted_subjects.get(key, ""), key) for key in task.adopted_tests),
        waived_proofs=tuple(
            Waiver(proof.criterion, proof.subject) for proof in proofs if proof and task.is_waived(proof)
        ),
        rules=task.rules,
        adopted_shortcuts=task.adopted_shortcuts,
        revisions=tuple(
            RecordedRevision(item.kind, item.earlier_contract, item.earlier_tree, visible(item.note), item.completed_at)
            for item in task.revisions
        ),
        given_up=tuple(task.given_up),
        moves=tuple(RecordedMove(*move) for move in task.moves),
    )


def record_body(record: Record) -> str:
    lines = [f"schema_version = {FORMAT_VERSION}"]
    for key, value in projection(_respelt(record, _quoted)).items():
        rows = "".join(f"  {toml_value(row)},\n" for row in value) if isinstance(value, list) else None
        lines.append(f"{key} = {toml_value(value)}" if rows is None else f"{key} = [\n{rows}]")
    return "\n".join(lines)


def read_record(text: Text) -> Record:
    block = the_block(text, "record")
    table = unversioned(load_toml(block.body, text.source, block.line), text.source)
    record = structure(table, Record, text.source, with_newlines(block.body), block.line)
    if record.state not in list(State):
        raise invalid(text.source, "key `state`", phrase("this is no state of a task."))
    if record.commit and not re.fullmatch("[0-9a-f]{40,64}", record.commit):
        raise invalid(text.source, "key `commit`", phrase("this is no commit's id."))
    record = _respelt(record, lambda name: unquote(name, errors="surrogateescape"))
    moved = (place.partition("::")[0] for move in record.moves for place in (move.old, move.new or move.old))
    for key, paths in (("files", (file.path for file in record.files)), ("moves", moved)):
        for path in (path for path in paths if "\0" in path or {"", ".", ".."} & set(path.split("/"))):
            raise invalid(
                text.source, f"key `{key}`", phrase("`{path}` is not a path below the project root.", path=path)
            )
    return record


def record_in_folder(content: bytes, source: str, task_id: str) -> Record:
    """Reads the run.md of a task's folder. It grows with the task's files, so no limit on its size applies."""
    record = read_record(text_of(content, source, "replace"))
    if record.task != task_id:
        raise invalid(source, "", phrase("it is the record of another task, {task}.", task=record.task))
    return record


def _files(task: Task, baseline: Baseline | None, difference: Contents) -> Iterator[RecordedFile]:
    before: Contents = baseline.files if baseline else {}
    dirty = (path for path in (baseline.dirty if baseline else ()) if not scope.is_under([scope.TASKS_FOLDER], path))
    others: dict[Why, Contents] = {
        "earlier": {path: before.get(path, ABSENT) for path in dirty},
        "other_task": task.others_work,
        "adopted": task.adopted,
        "set_aside": {path: content for path, content in difference.items() if scope.is_under(task.set_aside, path)},
    }
    for why, contents in others.items():
        yield from (RecordedFile(path, why, content) for path, content in sorted(contents.items()))
    for path, content in sorted(task.verified_changes.items()):
        old = task.others_work.get(path, before.get(path, ABSENT))
        yield RecordedFile(path, "verified", content, old, task.added_tests.get(path, ()))


def _respelt(record: Record, spell: Callable[[str], str]) -> Record:
    return evolve(
        record,
        files=tuple(evolve(file, path=spell(file.path), tests=tuple(map(spell, file.tests))) for file in record.files),
        adopted_tests=tuple(evolve(test, subject=spell(test.subject)) for test in record.adopted_tests),
        moves=tuple(RecordedMove(spell(move.old), spell(move.new)) for move in record.moves),
    )


def _quoted(name: str) -> str:
    """Percent-encodes what is not printable in a name, since a file's name may have any bytes and TOML only text."""
    return "".join(c if c.isprintable() and c != "%" else quote(c, errors="surrogateescape") for c in name)
