"""Gathers a task's situation from the runtime, the documents and the tree. It changes nothing."""

from collections.abc import Iterator, Sequence
from functools import partial

from geness.engine.task.away import written_of
from geness.engine.task.changed_tests import tests_of
from geness.engine.task.shortcuts import signs_of_task
from geness.engine.task.trees import compare_tree
from geness.engine.workspace.context import Workspace
from geness.hosts.profiles import must_delegate
from geness.model import lifecycle
from geness.model.boundary.manifest import paths_between
from geness.model.boundary.tree import Work
from geness.model.checks.evidence import Evidence, Present
from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.situation import Situation, Written
from geness.model.spec.contract import Contract
from geness.model.task import Task
from geness.model.testguard.changes import Comparison
from geness.model.wording import phrase
from geness.store.evidence import evidence_folder, load_output
from geness.worktree.outputs import artifact_digests


def observe(workspace: Workspace, *, may_parse: bool = True) -> Situation:
    """Returns the task's situation.

    A hook may not parse source, so it sees only the changed tests and shortcuts that a command found in these files.
    It misses nothing that matters: a pass and a card both come from a command, and `done` looks for itself.
    """
    task, runtime = workspace.task(), workspace.runtime
    if workspace.removed_root:
        return as_recorded(workspace, task)
    written = written_of(workspace, task)
    contract = written.governing(task)
    evidence = tuple(runtime.evidence(task.id))
    # An ended task stays as it ended, whatever has happened to the files since.
    has_ended = task.state in lifecycle.ENDED
    work = None if has_ended else compare_tree(workspace, task, contract)
    present = _present(workspace, task, contract, work, evidence) if work else Present(task.digests, task.verified_tree)
    tests = tests_of(workspace, task, contract, work) if work and task.is_approved else None
    return Situation(
        task=task,
        caller=workspace.caller,
        lease=runtime.lease(task.id),
        ledger=tuple(runtime.ledger(task.id)),
        written=written,
        work=work or Work(task.verified_tree, task.verified_changes),
        evidence=evidence,
        present=present,
        signs=signs_of_task(workspace, task, work, present, evidence, may_parse=may_parse)
        if work
        else task.verified_signs,
        requests=tuple(runtime.requests(task.id)),
        tests=(tests and (tests.comparison if may_parse else tests.stored_comparison)) or Comparison(),
        is_for_a_worker=must_delegate(contract.profile, workspace.environment),
        beyond_layout=_beyond_layout(workspace, task, work) if may_parse else (),
        lost=() if has_ended else tuple(_losses(workspace, task, work, evidence)),
    )


def as_recorded(workspace: Workspace, task: Task) -> Situation:
    """Returns the situation as the database has it, without a look at any file."""
    runtime = workspace.runtime
    return Situation(
        task=task,
        caller=workspace.caller,
        lease=runtime.lease(task.id),
        ledger=tuple(runtime.ledger(task.id)),
        written=Written(None, None),
        work=Work(task.verified_tree, task.verified_changes),
        evidence=tuple(runtime.evidence(task.id)),
        present=Present(task.digests, task.verified_tree),
        requests=tuple(runtime.requests(task.id)),
        signs=task.verified_signs,
    )


def _present(workspace: Workspace, task: Task, contract: Contract, work: Work, evidence: Sequence[Evidence]) -> Present:
    runtime = workspace.runtime
    output_of = partial(load_output, runtime.task_folder(task.id))
    # A draft cannot have evidence, and its artifacts may not even be paths of the project yet.
    artifacts = artifact_digests(workspace.root, contract.artifacts if task.is_approved else ())
    fresh = filter(Present(task.digests, work.tree).matches, evidence)
    deciding = {(item.criterion, item.method): item for item in fresh}
    latest_trees = {(item.criterion, item.method): item.tree for item in evidence if item.purpose == "verify"}
    earlier = {tree: runtime.tree(task.id, tree) for tree in set(latest_trees.values()) - {work.tree}}
    return Present(
        task.digests,
        work.tree,
        artifacts,
        damaged=frozenset(item.id for item in deciding.values() if output_of(item) is None),
        changed_since={
            tree: paths_between(then, work.difference) for tree, then in earlier.items() if then is not None
        },
    )


def _beyond_layout(workspace: Workspace, task: Task, work: Work | None) -> tuple[tuple[str, str], ...]:
    if not (work and task.is_renewing):
        return ()
    from geness.engine.task.since_completion import changes_beyond_layout

    return changes_beyond_layout(workspace, task, work)


def _losses(workspace: Workspace, task: Task, work: Work | None, evidence: Sequence[Evidence]) -> Iterator[Reason]:
    way_out = phrase("Run `geness reopen` to ask for approval to go on.")
    if work is None:
        yield Reason(
            Code.RECORD_LOST,
            "baseline",
            phrase("The task's baseline is gone from GENESS_HOME or damaged. {own_way_out}", own_way_out=way_out),
        )
    elif (
        any(item.output_digest for item in evidence)
        and not evidence_folder(workspace.runtime.task_folder(task.id)).is_dir()
    ):
        yield Reason(
            Code.RECORD_LOST,
            "evidence",
            phrase(
                "All of the task's evidence is gone from GENESS_HOME or damaged. {own_way_out}", own_way_out=way_out
            ),
        )
