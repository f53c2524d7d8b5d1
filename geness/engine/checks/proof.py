"""Proving that a check can fail: from a run that Geness has seen, or else in scratch copies."""

import re
from collections.abc import Collection, Sequence

from attrs import evolve

from geness.engine.checks.runs import record_run, run_and_record, run_in
from geness.engine.checks.scratch_trial import Outcome, try_without_the_work
from geness.engine.task.changed_tests import TaskTests
from geness.engine.task.changes import record
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Evidence, Verdict
from geness.model.checks.proof import Proof, is_failure, needs_proof
from geness.model.codes import Code
from geness.model.result import Next, Reason, Result
from geness.model.situation import Situation
from geness.model.spec.contract import Criterion, Mechanical
from geness.model.spec.digest import digest_of, projection
from geness.model.testguard.roles import Role, has_cases, role_of
from geness.model.wording import listed, shortened
from geness.store import baselines
from geness.worktree.scratch import Copy

_BY_HAND = (
    "To show it by hand, put the old code back with today's tests, and run `geness verify --red`. "
    "Or run `geness adopt` to ask the user to waive the proof."
)


class _UnprovenError(Exception):
    def __init__(self, lack: str, *, is_settled: bool = False) -> None:
        self.lack, self.is_settled = lack, is_settled


def write_proofs(workspace: Workspace, just_run: Collection[str]) -> None:
    """For each check that has passed on this tree, and has not been seen to fail yet."""
    situation = observe(workspace)
    for standing in situation.standings:
        criterion, known = standing.criterion, situation.proof_of(standing.criterion)
        if standing.method != "mechanical" or standing.verdict is not Verdict.PASS or not needs_proof(criterion):
            continue
        if known and (known.evidence_id or (known.is_settled and criterion.id not in just_run)):
            continue
        if (proof := _prove(workspace, observe(workspace), criterion)) != known:
            task = workspace.task()
            kept = (other for other in task.proofs if (other.criterion, other.tree) != (proof.criterion, proof.tree))
            outcome = f"failed without the work ({proof.evidence_id})" if proof.evidence_id else "was not seen to fail"
            record(workspace, evolve(task, proofs=(*kept, proof)), "proof", f"{criterion.id} {outcome}.")


def run_red(workspace: Workspace, criteria: Sequence[Criterion]) -> Result[None]:
    """Runs checks that ought to fail, since the code is still the baseline's. It is no attempt."""
    situation = observe(workspace)
    if code := TaskTests(workspace, situation.task, situation.contract, situation.work).changed_code:
        message = (
            f"{listed(code)} changed already, so a failure now would show nothing. `geness verify` tries by itself."
        )
        reasons = tuple(Reason(Code.NEVER_FAILED, criterion.id, message) for criterion in criteria)
        return Result(None, reasons, next=(Next("agent", "geness verify"),))
    runs = [run_and_record(workspace, item, item.mechanical, "red") for item in criteria if item.mechanical]
    held = tuple(
        Reason(Code.NEVER_FAILED, run.criterion, f"It did not fail on the old code: {run.verdict}. {run.detail}")
        for run in runs
        if not is_failure(run)
    )
    again = Next("agent", "geness verify --red", "Write a test that the old code fails.")
    return Result(None, held, next=(again,) if held else ())


def _prove(workspace: Workspace, situation: Situation, criterion: Criterion) -> Proof:
    check = criterion.mechanical
    assert check
    tests = TaskTests(workspace, situation.task, situation.contract, situation.work)
    subject = digest_of([projection(check), repr(sorted(tests.changed.items()))])
    proof = Proof(criterion.id, situation.work.tree, situation.task.digests[0], subject, "")
    asked = digest_of(projection(check))
    failures = (item for item in reversed(situation.evidence) if item.check_digest == asked and is_failure(item))
    try:
        failure = next((item for item in failures if _still_counts(workspace, tests, item)), None)
        if failure is None and situation.task.is_waived(proof):
            return evolve(proof, lack="The user waived the proof.")
        return evolve(
            proof, evidence_id=(failure or _fail_in_scratch(workspace, situation, tests, criterion, check)).id
        )
    except _UnprovenError as unproven:
        return evolve(proof, lack=workspace.portable(unproven.lack), is_settled=unproven.is_settled)
    except OSError as error:
        return evolve(proof, lack=f"No scratch copy could be made ({error.strerror}). {_BY_HAND}", is_settled=False)


def _still_counts(workspace: Workspace, tests: TaskTests, run: Evidence) -> bool:
    """Only tests differed then, they have since only been added to, and some of the task's own were there."""
    then, now = run.tests, tests.changed
    if then is None or then == now:
        return then is not None
    if tests.comparison.extended and then.keys().isdisjoint(tests.comparison.extended):
        return False
    differing = [path for path in sorted({*then, *now}) if then.get(path) != now.get(path)]
    # A helper or a fixture that came later may be all that was missing.
    if not all(has_cases(path) or role_of(path) in (Role.DATA, Role.INLINE) or _had_tests(path) for path in differing):
        return False
    folder = workspace.runtime.task_folder(workspace.task().id)
    earlier = {
        path: baselines.kept_bytes(folder, then[path]) if path in then else tests.originals.get(path)
        for path in differing
    }
    if any(then.get(path) and content is None for path, content in earlier.items()):
        return False
    since = tests.compared_with(earlier)
    return not (since.changes or since.unparsed)


def _had_tests(path: str) -> bool:
    """Mocha and cargo take every file that is right in the test folder."""
    return bool(re.fullmatch(r"(?:.*/)?tests?/[^/]+\.(?:[cm]?js|rs)", path))


def _fail_in_scratch(
    workspace: Workspace, situation: Situation, tests: TaskTests, criterion: Criterion, check: Mechanical
) -> Evidence:
    runs = []

    def run(label: str, copy: Copy) -> Verdict:
        runs.append(run_in(workspace, criterion, check, f"{criterion.id} ({label})", copy))
        return runs[-1].judgement.verdict

    trial = try_without_the_work(situation.task.id, situation.contract, tests, check, run)
    match trial.outcome:
        case Outcome.FAILS_WITHOUT_THE_WORK:
            return record_run(workspace, runs[0], "proof", tests)
        case Outcome.PASSES_WITHOUT_THE_WORK:
            record_run(workspace, runs[0], "proof")
            raise _UnprovenError(
                "It passes on the baseline's code too, with today's tests. Add a test that the old code fails. "
                "If it is meant to pass on both, mark it `regression = true`, or run `geness adopt` to ask the user.",
                is_settled=True,
            )
        case Outcome.ONLY_TESTS_CHANGED:
            raise _UnprovenError(
                "Only tests have changed, so there is no old code for it to fail on. "
                "If that is the whole task, mark it `regression = true`, or run `geness adopt`."
            )
        case Outcome.FAILS_IN_ANY_COPY:
            control = record_run(workspace, runs[1], "proof")
            said = shortened(f"{control.detail} {control.excerpt}", 300)
            lack = f"It does not pass in a scratch copy of today's files ({control.id}: {said})."
        case Outcome.INSTALLS_PACKAGES:
            lack = "It installs packages, which a scratch copy must not do to your environment."
        case Outcome.OLD_CODE_MISSING:
            lack = f"What `{trial.missing_path}` was before the task is not at hand."
    raise _UnprovenError(f"{lack} {_BY_HAND}")
