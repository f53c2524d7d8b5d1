"""One run of a check, and its verdict. Whether that is recorded is the caller's business."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from geness.engine.workspace.context import Workspace
from geness.model.checks.verdict import Judgement, Run, TestCounts, judge
from geness.model.spec.contract import Criterion, Mechanical
from geness.worktree import outputs
from geness.worktree.runner import run_command

if TYPE_CHECKING:
    from geness.worktree.scratch import Copy


class JudgedRun(NamedTuple):
    run: Run
    judgement: Judgement
    artifacts: dict[str, str]
    written: Sequence[str]
    # The tests that its JUnit report shows as executed.
    executed: Sequence[str] | None


def run_and_judge(
    workspace: Workspace,
    criterion: Criterion,
    check: Mechanical,
    copy: "Copy | None",
    *,
    wrapper: Sequence[str],
    on_tick: Callable[[float], None],
    find_written: Callable[[], Sequence[str]],
    environment: Mapping[str, str] | None = None,
) -> JudgedRun:
    """In the user's tree, or in a scratch copy. `find_written` names the user's files that the run changed."""
    root = copy.root if copy else workspace.root
    environment = workspace.environment if environment is None else environment
    environment = copy.environment(environment) if copy else environment
    moved = evolve(check, command=copy.moved(check.command)) if copy else check
    junit = root / check.junit
    report_before = outputs.written_at(junit)
    with nullcontext() if copy else workspace.tree_cache.changing():
        run = run_command(root, moved, environment, on_tick, wrapper)
    if copy:
        run = evolve(run, output=run.output.replace(str(root), "."))
    written = find_written()
    artifacts = outputs.artifact_digests(root, criterion.artifacts)
    # A report left by an earlier run says nothing about this one.
    report = None if outputs.written_at(junit) in (None, report_before) else outputs.read_junit(junit)
    judgement = judge(
        check,
        run,
        written=written,
        missing_artifacts=[path for path in criterion.artifacts if path not in artifacts],
        report=TestCounts(len(report.executed), report.failed) if report else None,
    )
    return JudgedRun(run, judgement, artifacts, written, report.executed if report else None)
