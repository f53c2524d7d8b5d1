"""Looks for shortcuts in a task's changes, or in a branch's."""

from collections.abc import Callable, Sequence
from functools import partial

from geness.engine.task.changed_tests import ChangedTests, tests_of
from geness.engine.workspace.context import Workspace
from geness.model import scope
from geness.model.boundary.tree import Work
from geness.model.checks.evidence import Evidence, Present
from geness.model.shortcuts.signs import Sign, Signs, empty_artifacts
from geness.model.spec.contract import Contract
from geness.model.spec.digest import digest_of
from geness.model.task import Task
from geness.store.comparisons import load_signs, save_signs
from geness.worktree.originals import present_bytes
from geness.worktree.outputs import is_blank


def signs_of_task(
    workspace: Workspace,
    task: Task,
    work: Work,
    present: Present,
    evidence: Sequence[Evidence],
    *,
    may_parse: bool = True,
) -> Signs:
    """Returns the signs of shortcuts in the work. Only a tree that could complete is searched, and each only once."""
    if not task.is_approved:
        return Signs()
    if work.tree != task.verified_tree and not any(
        (item.tree, item.purpose) == (work.tree, "verify") for item in evidence
    ):
        return Signs()
    basis, known = digest_of([work.tree, task.digests[0], present.artifacts]), workspace.tree_cache.signs
    if basis == task.verified_signs.basis:
        return task.verified_signs
    folder = workspace.runtime.task_folder(task.id)
    if not may_parse:
        return load_signs(folder, basis) or Signs()
    if basis not in known:
        changes = tests_of(workspace, task, task.contract, work)
        known[basis] = Signs(basis, signs_in(changes, task.contract, workspace.portable))
        if known[basis].found:
            save_signs(folder, known[basis])
    return known[basis]


def signs_in(changes: ChangedTests, contract: Contract, redacted: Callable[[str], str]) -> tuple[Sign, ...]:
    from geness.model.shortcuts.reading import Versions
    from geness.model.shortcuts.search import Search, is_searched

    read = partial(present_bytes, changes.root)
    # An artifact that was in the project before is the agent's work, and not a check's.
    made = [
        path
        for path in contract.outputs
        if path not in contract.artifacts or path not in changes.changes or not changes.old_kind(path)
    ]
    paths = [path for path in changes.changes if is_searched(path, contract) and not scope.matches(made, path)]
    changes.originals.fetch(paths)
    edits = {path: Versions(changes.originals.get(path), read(path)) for path in paths}
    found = (
        Search(contract, edits, changes.tree.paths, read, changes.changes).signs()
        if edits or contract.artifacts
        else []
    )
    artifacts = dict.fromkeys(path for criterion in contract.required_criteria for path in criterion.artifacts)
    blank = empty_artifacts(path for path in artifacts if is_blank(changes.root / path))
    return tuple(sign.finished(redacted) for sign in (*found, *blank))
