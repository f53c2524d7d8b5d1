"""The tasks that a branch adds, read from its commits, and what it does to the folders of older ones."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import evolve

from geness.features.audit.branch import Branch
from geness.features.audit.findings import CommittedTask, Findings, task_notices, task_reasons
from geness.model.codes import Code
from geness.model.formats.readers import read_contract, read_defaults, read_plan, read_receipt
from geness.model.formats.text import decode, invalid, text_of
from geness.model.record import Record, in_order, read_record
from geness.model.result import Reason, Refusal
from geness.model.scope import TASK_DOCUMENTS, TASKS_FOLDER
from geness.model.spec.contract import Contract
from geness.model.spec.defaults import DEFAULTS_FILE, departures
from geness.model.wording import listed


def read_tasks(branch: Branch) -> tuple[list[CommittedTask], Findings]:
    """Returns the branch's tasks in the order in which they ended, and the findings about their documents.

    A task that the base has unfinished is the branch's too, if it goes on here.
    """
    older = branch.names_in(branch.fork, TASKS_FOLDER)
    present = branch.names_in(branch.head, TASKS_FOLDER)
    tasks: list[CommittedTask] = []
    reasons: list[Reason] = []
    notices: list[Reason] = []
    for name, paths in _changed_folders(branch).items():
        folder = f"{TASKS_FOLDER}/{name}"
        if name not in present:
            notices.append(Reason(Code.TO_VOUCH_FOR, folder, f"The branch deletes `{folder}`, an older task's record."))
        elif name in older and _had_ended(branch, folder):
            reasons += _rewritten(branch, folder)
            notices.append(Reason(Code.TO_VOUCH_FOR, folder, f"The branch edits an ended task: {listed(paths)}."))
        else:
            try:
                tasks.append(_read_task(branch, name, older))
            except Refusal as refused:
                reasons += (_damaged(folder, reason) for reason in refused.result.reasons[:1])
            if extra := [path for path in paths if path not in TASK_DOCUMENTS]:
                message = f"`{folder}` has files that Geness did not write, and no scope covers: {listed(extra)}."
                notices.append(Reason(Code.TO_VOUCH_FOR, folder, message))
    places = {id(record): place for place, record in enumerate(in_order(task.record for task in tasks))}
    tasks.sort(key=lambda task: places[id(task.record)])
    defaults = _defaults(branch)
    for task in tasks:
        reasons += _changed_after_its_end(branch, task)
        if task.counts:
            reasons += task_reasons(task)
            notices += task_notices(task)
            notices += (Reason(Code.TO_VOUCH_FOR, task.name, line) for line in departures(defaults, task.contract))
        else:
            message = f"The task is {task.record.state}, so it was not checked, and it accounts for no change."
            notices.append(Reason(Code.NOT_AUDITED, task.name, message))
    return tasks, Findings(tuple(reasons), tuple(notices))


def is_in_a_task_folder(path: str) -> bool:
    return path.startswith(f"{TASKS_FOLDER}/") and "/" in path.removeprefix(f"{TASKS_FOLDER}/")


def _changed_folders(branch: Branch) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for path in filter(is_in_a_task_folder, branch.edits):
        name, _, inside = path.removeprefix(f"{TASKS_FOLDER}/").partition("/")
        folders.setdefault(name, []).append(inside)
    return folders


def _read_task(branch: Branch, name: str, older: Sequence[str]) -> CommittedTask:
    folder = f"{TASKS_FOLDER}/{name}"
    record = _record(_bytes(branch, branch.head, f"{folder}/run.md"), "run.md")
    if not re.fullmatch("[0-9a-f]{8}", record.task) or not name.endswith(f"--{record.task}"):
        raise invalid("run.md", "", f"it is the record of another task, {record.task}.")
    if twin := next((other for other in older if other != name and other.endswith(f"--{record.task}")), None):
        raise invalid("run.md", "", f"it is the record of the older task {twin}.")
    task = CommittedTask(name, record)
    try:
        spec, plan = (decode(_bytes(branch, branch.head, f"{folder}/{file}"), file) for file in ("spec.md", "plan.md"))
        return CommittedTask(name, record, read_contract(spec), read_plan(plan), read_receipt(spec), read_receipt(plan))
    except Refusal:
        # A draft may be left half written.
        if task.counts:
            raise
        return task


def _bytes(branch: Branch, commit: str, path: str) -> bytes:
    content = branch.read(commit, path)
    if content is None:
        raise invalid(path.rpartition("/")[2], "", "it is not committed.")
    return content


def _record(content: bytes, source: str) -> Record:
    # It grows with the number of files, so the limit on what people write does not apply.
    return read_record(text_of(content, source, "replace"))


def _damaged(folder: str, reason: Reason) -> Reason:
    if reason.code is Code.FORMAT_TOO_NEW:
        return evolve(reason, subject=folder)
    way_out = "Restore it from git, or with `geness write-documents` where the task was done."
    return Reason(Code.TASK_DAMAGED, folder, f"`{folder}` is damaged. {reason.message} {way_out}")


def _had_ended(branch: Branch, folder: str) -> bool:
    """Whether the task had ended on the base, and the branch does not revise it. True if its record is unreadable."""
    with suppress(Refusal):
        then = _record(_bytes(branch, branch.fork, f"{folder}/run.md"), "run.md")
        return then.has_ended and not _record(_bytes(branch, branch.head, f"{folder}/run.md"), "run.md").revises(then)
    return True


def _rewritten(branch: Branch, folder: str) -> Iterator[Reason]:
    """Yields a reason if the branch changes an ended task's contract or plan. Their prose is free to change."""
    for name, read, code in (
        ("spec.md", read_contract, Code.CONTRACT_CHANGED),
        ("plan.md", read_plan, Code.PLAN_CHANGED),
    ):
        path, versions = f"{folder}/{name}", []
        with suppress(Refusal):
            for commit in (branch.fork, branch.head):
                versions.append(read(decode(_bytes(branch, commit, path), name)))
        if versions and versions[1:] != versions[:1]:
            yield Reason(code, path, "This task had ended before the branch began, so its terms are final. Restore it.")


def _changed_after_its_end(branch: Branch, task: CommittedTask) -> Iterator[Reason]:
    """Yields a reason if the task's record has changed since an earlier commit had it ended, or names older rules.

    Digests that were all recomputed still differ from those that an earlier commit has.
    """
    path = f"{task.folder}/run.md"
    for commit, content in branch.earlier_versions(path):
        try:
            then = _record(content, path)
        except Refusal:
            continue
        if then.has_ended and then != task.record and not task.record.revises(then):
            was = f"Commit {commit[:12]} has the task {then.state}, which is final,"
            if then.contract != task.record.contract:
                yield Reason(
                    Code.CONTRACT_CHANGED, f"{task.folder}/spec.md", f"{was} under another contract. Restore it."
                )
            else:
                yield Reason(Code.TASK_DAMAGED, path, f"{was} with another record. Restore it.")
            return
        if task.record.rules < then.rules:
            message = f"Commit {commit[:12]} has the task under newer rules than its record now names. Restore it."
            yield Reason(Code.TASK_DAMAGED, path, message)
            return


def _defaults(branch: Branch) -> Contract:
    """Returns the project's defaults as the base has them, since the branch cannot have edited those."""
    with suppress(Refusal):
        return read_defaults(decode(branch.read(branch.fork, DEFAULTS_FILE) or b"", DEFAULTS_FILE))
    return Contract()
