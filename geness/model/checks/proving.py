"""What counts as proof that a check fails without the work, and what is said where there is none."""

from collections.abc import Callable, Collection, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from attrs import evolve

from geness.model.checks.evidence import Evidence, Standing, Verdict
from geness.model.checks.proof import Proof, is_failure, needs_proof
from geness.model.spec.contract import Mechanical
from geness.model.spec.digest import digest_of, projection
from geness.model.testguard.changes import Comparison
from geness.model.testguard.roles import Role, is_collected, role_of
from geness.model.wording import shortened

_BY_HAND = (
    "To show it by hand, put the old code back with today's tests, and run `geness verify --red`. "
    "Or run `geness adopt` to ask the user to waive the proof."
)


class Outcome(Enum):
    FAILS_WITHOUT_THE_WORK = auto()
    PASSES_WITHOUT_THE_WORK = auto()
    FAILS_IN_ANY_COPY = auto()
    ONLY_TESTS_CHANGED = auto()
    INSTALLS_PACKAGES = auto()
    OLD_CODE_MISSING = auto()


class Trial(NamedTuple):
    outcome: Outcome
    missing_path: str = ""


class Lack(NamedTuple):
    """Why a check has no proof, and what to do about it."""

    cause: str
    way_out: str = _BY_HAND
    # Whether trying again on this tree would only give the same.
    is_settled: bool = False


WAIVED = Lack("The user waived the proof.", "", is_settled=True)


def is_proof_due(standing: Standing, known: Proof | None, *, has_just_run: bool) -> bool:
    """Whether to look for a proof now: the check passes, and none is known or a new try could find one."""
    if standing.method != "mechanical" or standing.verdict is not Verdict.PASS or not needs_proof(standing.criterion):
        return False
    return known is None or not (known.evidence_id or (known.is_settled and not has_just_run))


def proof_subject(check: Mechanical, tests: Mapping[str, str]) -> str:
    """Returns a digest of the check and the task's tests, which is what a waiver covers."""
    return digest_of([projection(check), repr(sorted(tests.items()))])


def failures_of(check: Mechanical, evidence: Sequence[Evidence]) -> list[Evidence]:
    """Returns the recorded failures of this very check, the newest first."""
    asked = digest_of(projection(check))
    return [item for item in reversed(evidence) if item.check_digest == asked and is_failure(item)]


def still_proves(
    failure: Evidence,
    tests: Mapping[str, str],
    extended: Collection[str],
    compare_since: Callable[[Sequence[str]], Comparison | None],
) -> bool:
    """Whether an earlier failure still proves the check, now that the task's changes to tests are `tests`.

    It must have run on unchanged source, with some of the tests that the task `extended`, and those may only have
    been added to since. `compare_since` compares files with what they were in that run, if that is still known.
    """
    then = failure.tests
    if then is None or then == tests:
        return then is not None
    if extended and then.keys().isdisjoint(extended):
        return False
    differing = [path for path in sorted({*then, *tests}) if then.get(path) != tests.get(path)]
    # A helper or a fixture that came later may be all that was missing.
    if not all(is_collected(path) or role_of(path) in (Role.DATA, Role.INLINE) for path in differing):
        return False
    since = compare_since(differing)
    return since is not None and not (since.changes or since.unparsed)


def lack_after(trial: Trial, last_run: Evidence | None) -> Lack:
    """Returns why a trial in scratch copies proved nothing. `last_run` is the one that showed it, if any ran."""
    assert trial.outcome is not Outcome.FAILS_WITHOUT_THE_WORK
    match trial.outcome:
        case Outcome.PASSES_WITHOUT_THE_WORK:
            way_out = (
                "Add a test that the old code fails. "
                "If it is meant to pass on both, mark it `regression = true`, or run `geness adopt` to ask the user."
            )
            return Lack("It passes on the baseline's code too, with today's tests.", way_out, is_settled=True)
        case Outcome.ONLY_TESTS_CHANGED:
            way_out = "If that is the whole task, mark it `regression = true`, or run `geness adopt`."
            return Lack("Only tests have changed, so there is no old code for it to fail on.", way_out)
        case Outcome.FAILS_IN_ANY_COPY:
            assert last_run
            said = shortened(f"{last_run.detail} {last_run.excerpt}", 300)
            return Lack(f"It does not pass in a scratch copy of today's files ({last_run.id}: {said}).")
        case Outcome.INSTALLS_PACKAGES:
            return Lack("It installs packages, which a scratch copy must not do to your environment.")
        case Outcome.OLD_CODE_MISSING:
            return Lack(f"What `{trial.missing_path}` was before the task is not at hand.")


def lacking(proof: Proof, lack: Lack) -> Proof:
    return evolve(proof, lack=f"{lack.cause} {lack.way_out}".strip(), cause=lack.cause, is_settled=lack.is_settled)
