import os
from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from shlex import quote

from attrs import evolve, frozen

from geness.engine.command.decorator import command
from geness.engine.task.trees import membership_of
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.boundary.commit_gate import commit_reasons, passes_by_name
from geness.model.codes import Code
from geness.model.formats.readers import read_contract
from geness.model.formats.text import decode
from geness.model.holds.documents import contract_change_reasons
from geness.model.result import Next, Reason, Refusal, Result, refusal
from geness.model.situation import Written
from geness.model.task import Task
from geness.model.wording import listed
from geness.store import baselines
from geness.store.project import is_project
from geness.worktree.git import Repository, open_repository
from geness.worktree.hashing import Hasher
from geness.worktree.staged import staged_bytes, staged_changes, tasks_own
from geness.worktree.upstream import BlobChange

_PATH_CODES = (Code.OUT_OF_SCOPE, Code.WRONG_STATE)


@frozen
class Commit:
    staged: tuple[str, ...]
    violations: tuple[str, ...]


def check_commit(workspace: Workspace) -> Result[Commit]:
    """Judges the staged changes against the active task of each project that they touch.

    git runs a hook at the repository's top level, so asking only this folder's project would not be enough.
    """
    repository = open_repository(workspace.folder)
    # `commit -a` and `commit PATH` make an index of their own, which only this variable names.
    index = workspace.environment.get("GIT_INDEX_FILE")
    changes = staged_changes(repository, index)
    base = workspace.find_root() or repository.top_level
    reasons: list[Reason] = []
    steps: list[Next] = []
    for project in _projects(workspace, repository, changes):
        task = project.find_task()
        if task is None or task.state not in lifecycle.ACTIVE:
            continue
        prefix = f"{project.root}/".removeprefix(f"{repository.top_level}/")
        inside = [
            change._replace(path=change.path[len(prefix) :]) for change in changes if change.path.startswith(prefix)
        ]
        project.repository = repository._replace(folder=project.root, prefix=prefix)
        found = [
            *_contract_reasons(project, task, inside, index),
            *commit_reasons(task, _strays(project, task, inside)),
        ]
        found = [_seen_from(base, project.root, reason) for reason in found]
        reasons += found
        steps += _ways_out(task, found, _elsewhere(workspace, project))
    staged = tuple(os.path.relpath(repository.top_level / change.path, base) for change in changes)
    violations = tuple(reason.subject for reason in reasons if reason.code in _PATH_CODES)
    return Result(Commit(staged, violations), tuple(reasons), next=tuple(steps))


def _projects(workspace: Workspace, repository: Repository, changes: Sequence[BlobChange]) -> Iterator[Workspace]:
    own = workspace.root if workspace.selector else workspace.find_root()
    # A repository inside a project's folder has an index of its own.
    if own and own.is_relative_to(repository.top_level):
        yield workspace
    if workspace.selector:
        return
    folders = {
        above for folder in {Path(change.path).parent for change in changes} for above in (folder, *folder.parents)
    }
    for root in sorted(repository.top_level / folder for folder in folders):
        if root != own and is_project(root):
            project = Workspace(root, workspace.environment)
            workspace.held.push(project.held)
            yield project


def _contract_reasons(project: Workspace, task: Task, changes: Sequence[BlobChange], index: str | None) -> list[Reason]:
    if not task.is_approved:
        return []
    path = f"{task.folder}/spec.md"
    staged = staged_bytes(project.root, path, index)
    if any(change.path == path for change in changes):
        if staged is None:
            message = f"This commit deletes {path}, the approved contract. Unstage that."
            return [Reason(Code.DOCUMENT_MISSING, "spec.md", message)]
        if reasons := _change_reasons(task, path, staged):
            return [evolve(r, message=f"As it is staged: {r.message} Then stage it again.") for r in reasons]
    if not (project.root / path).is_file():
        return []
    # Hook runners stash unstaged edits, so a file that is just the index's copy may be an earlier contract.
    present = (project.root / path).read_bytes()
    is_index_copy = staged is not None and present.splitlines() == staged.splitlines()
    return [] if is_index_copy else _change_reasons(task, path, present)


def _change_reasons(task: Task, path: str, content: bytes) -> list[Reason]:
    try:
        written = Written(read_contract(decode(content, path)), None)
    except Refusal as refused:
        written = Written(None, None, refused.result.reasons)
    return list(contract_change_reasons(task, written))


def _strays(project: Workspace, task: Task, changes: Sequence[BlobChange]) -> list[str]:
    def is_doubtful(change: BlobChange) -> bool:
        return not passes_by_name(task, change.path, is_new=change.old is None)

    doubtful = list(filter(is_doubtful, changes))
    if not doubtful:
        return []
    folder = project.runtime.task_folder(task.id)
    baseline = baselines.load_baseline(folder, task.baseline_digest)
    if baseline is None:
        message = (
            "The task's baseline is gone from GENESS_HOME or damaged, so older changes cannot be told from its own."
        )
        raise refusal(
            Code.RECORD_LOST, "baseline", message, Next("agent", f"geness reopen -C {quote(str(project.root))}")
        )
    membership = membership_of(project, task.contract, baseline.files)
    doubtful = [
        change
        for change in doubtful
        if not change.path.startswith(membership.own_prefixes)
        and not ((change.old is None or change.path not in baseline.files) and membership.leaves_out(change.path))
    ]
    # The stat cache is for a look at the whole tree, and takes longer to load than these few files to hash.
    hasher = Hasher(project.root, array("q"), b"")
    own = tasks_own(project.repository, hasher, task, baseline, partial(baselines.kept_bytes, folder), doubtful)
    return sorted(change.path for change in own if is_doubtful(change))


def _seen_from(base: Path, root: Path, reason: Reason) -> Reason:
    if root == base:
        return reason
    subject = os.path.relpath(root / reason.subject, base) if reason.code in _PATH_CODES else reason.subject
    return Reason(reason.code, subject, f"In the project {os.path.relpath(root, base)}: {reason.message}")


def _elsewhere(workspace: Workspace, project: Workspace) -> str:
    return "" if project is workspace else f" -C {quote(os.path.relpath(project.root, workspace.folder))}"


def _ways_out(task: Task, reasons: Sequence[Reason], elsewhere: str) -> Iterator[Next]:
    paths = listed(reason.subject for reason in reasons if reason.code in _PATH_CODES)
    if any(reason.code not in _PATH_CODES for reason in reasons):
        do = f"Restore {task.folder}/spec.md, unless the change is meant. Stage it as it was approved."
        yield Next("agent", f"geness contract{elsewhere}", do)
    if paths:
        yield Next("agent", "geness check-commit", f"Unstage {paths}, with `git restore --staged`.")
        if task.is_approved:
            yield Next("agent", f"geness adopt{elsewhere}", "If these are the user's own changes, ask them to adopt.")
        else:
            yield Next("agent", f"geness status{elsewhere}", "Take the contract to approval first.")


@command("check-commit")
def cli(workspace: Workspace) -> Result[Commit]:
    """Say whether what is staged may be committed.

    `geness setup --pre-commit` has git run this before each commit.
    """
    return check_commit(workspace)
