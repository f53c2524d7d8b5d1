"""Runs a check and judges the run. Recording it is left to the caller."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Verdict
from geness.model.checks.tolerance import Tolerance, may_carry_on
from geness.model.checks.verdict import Judgement, Run, TestCounts, judge
from geness.model.runners.results import Choice, Results
from geness.model.spec.contract import Criterion, Mechanical, WithExamples
from geness.model.wording import shortened
from geness.worktree import junit, outputs
from geness.worktree.examples import NO_COMMAND, run_examples
from geness.worktree.probing import probes_for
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


class Launch(NamedTuple):
    """How a check is started."""

    # None for the user's tree.
    copy: "Copy | None"
    wrapper: Sequence[str]
    environment: Mapping[str, str]
    on_tick: Callable[[float], None]
    # Names the user's files that the run changed.
    find_written: Callable[[], Sequence[str]]
    # The tests to keep to. With none, all run.
    choice: Choice | None = None


class Observation(NamedTuple):
    """All that a run showed, before it is judged."""

    run: Run
    report: outputs.JUnitReport | None
    artifacts: dict[str, str]
    written: Sequence[str]
    # Whether its runners exited with 0 after failed tests, so that the whole command ran.
    carried_on: bool

    @property
    def results(self) -> Results:
        return self.run.results

    @property
    def executed(self) -> Sequence[str] | None:
        return self.report.executed if self.report else None

    def is_whole(self, check: Mechanical) -> bool:
        """Whether the run is complete enough to show every test that fails."""
        was_stopped = not self.carried_on and may_carry_on(check, self.run.exit_status, self.results, lists_all=True)
        return self.results.are_known and not (was_stopped or self.run.timed_out or self.written)

    def judged(self, criterion: Criterion, check: Mechanical, tolerance: Tolerance | None = None) -> Judgement:
        return judge(
            check,
            self.run,
            written=self.written,
            missing_artifacts=[path for path in criterion.artifacts if path not in self.artifacts],
            report=TestCounts(len(self.report.executed), self.report.failed) if self.report else None,
            tolerance=tolerance,
        )


def show_progress(workspace: Workspace, title: str, command: str) -> Callable[[float], None]:
    """Shows that a check has started, and returns its `on_tick`. It is for a run that has no lease to renew."""
    line = f"{title}: {shortened(workspace.portable(command), 200)}"
    workspace.progress(line, True)
    return lambda seconds: workspace.progress(f"{line}\t{int(seconds)} s", True)


def show_ending(workspace: Workspace, title: str, verdict: Verdict, run: Run) -> None:
    workspace.progress(f"{title}: {'timed out after' if run.timed_out else f'{verdict} in'} {run.seconds:.1f} s", False)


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
    """Runs a check once, in the user's tree or in a scratch copy, and returns the run with its verdict.

    It knows no baseline, so it tolerates no known failure.
    """
    environment = workspace.environment if environment is None else environment
    seen = observe_once(workspace, criterion, check, Launch(copy, wrapper, environment, on_tick, find_written))
    return JudgedRun(seen.run, seen.judged(criterion, check), seen.artifacts, seen.written, seen.executed)


def observe_check(workspace: Workspace, criterion: Criterion, check: Mechanical, launch: Launch) -> Observation:
    """Runs the check as it is, and once more where known failures may have kept a part of it from running."""
    seen = observe_once(workspace, criterion, check, launch)
    if seen.run.timed_out or seen.written or not may_carry_on(check, seen.run.exit_status, seen.results):
        return seen
    return observe_once(workspace, criterion, check, launch, carry_on=True)


def observe_once(
    workspace: Workspace, criterion: Criterion, check: Mechanical, launch: Launch, *, carry_on: bool = False
) -> Observation:
    root = launch.copy.root if launch.copy else workspace.root
    reports_before = junit.stamps(root, check.junit)
    with nullcontext() if launch.copy else workspace.tree_cache.changing():
        has_command = not isinstance(check, WithExamples) or check.has_command
        run = _run_with_probes(root, check, launch, carry_on=carry_on) if has_command else NO_COMMAND
        run = _run_examples(root, check, launch, run) if isinstance(check, WithExamples) else run
    if launch.copy:
        run = evolve(run, output=run.output.replace(str(root), "."))
    written = launch.find_written()
    artifacts = outputs.artifact_digests(root, criterion.artifacts)
    # A report left by an earlier run says nothing about this one.
    fresh = [path for path, stamp in junit.stamps(root, check.junit).items() if reports_before.get(path) != stamp]
    cases = junit.read_cases(fresh)
    if cases is None:
        return Observation(run, None, artifacts, written, carry_on)
    results = run.results.with_report(junit.in_their_files(root, cases))
    return Observation(evolve(run, results=results), outputs.summed_up(cases), artifacts, written, carry_on)


def _run_with_probes(root: Path, check: Mechanical, launch: Launch, *, carry_on: bool) -> Run:
    copy, wrapper = launch.copy, launch.wrapper
    environment = copy.environment(launch.environment) if copy else launch.environment
    with probes_for(root, environment, carry_on=carry_on, choice=launch.choice) as probes:
        started = evolve(check, command=probes.kept_in(copy.moved(check.command) if copy else check.command))
        if wrapper:
            # The probes are for the check, and a wrapper may set PATH, or be a Node program itself.
            wrapper = [*wrapper, "/usr/bin/env", *(f"{name}={value}" for name, value in probes.variables.items())]
        else:
            environment = {**environment, **probes.variables}
        run = run_command(root, started, environment, launch.on_tick, wrapper)
        run = evolve(run, results=probes.results(root))
    return evolve(run, output=run.output.replace(str(probes.folder), "geness-probes")) if probes.folder else run


def _run_examples(root: Path, check: WithExamples, launch: Launch, before: Run) -> Run:
    copy = launch.copy
    return run_examples(
        root,
        (evolve(example, run=copy.moved(example.run)) if copy else example for example in check.examples),
        before,
        timeout_seconds=check.timeout_seconds,
        environment=copy.environment(launch.environment) if copy else launch.environment,
        on_tick=launch.on_tick,
        wrapper=launch.wrapper,
    )
