"""What counts as proof that a check fails without the work, and what is said where there is none."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from attrs import evolve

from geness.model.checks.evidence import Evidence, Standing, Verdict
from geness.model.checks.proof import Proof, is_failure, needs_proof
from geness.model.checks.trial import Tried
from geness.model.spec.contract import Mechanical
from geness.model.spec.digest import digest_of, projection
from geness.model.testguard.changes import Comparison
from geness.model.testguard.roles import Role, is_collected, role_of
from geness.model.wording import listed, phrase, shortened

_BY_HAND = phrase(
    "To show it by hand, put the old code back with today's tests, and run `geness verify --red`. Or "
    "run `geness adopt` to ask for a waiver."
)


class Outcome(Enum):
    FAILS_WITHOUT_THE_WORK = auto()
    PASSES_WITHOUT_THE_WORK = auto()
    FAILS_IN_ANY_COPY = auto()
    ONLY_TESTS_CHANGED = auto()
    INSTALLS_PACKAGES = auto()
    OLD_CODE_MISSING = auto()
    PASSES_ON_HOLLOW_CODE = auto()


class Trial(NamedTuple):
    outcome: Outcome
    missing_path: str = ""


class Weakness(StrEnum):
    """Why the proof is only a failure on the old code, and not a test that fails on the hollow code."""

    OTHER_LANGUAGE = phrase("Geness makes no hollow code in this language.")
    UNPARSED = phrase("Geness could not parse the changed source.")
    UNBUILT = phrase("No test got to run and fail on the hollow code.")
    ENDLESS = phrase("On the hollow code, whose new functions do nothing, the tests did not end in time.")
    NO_TESTS = phrase("Geness could not see a test run.")
    NOT_TRIED = phrase("It could not be tried on the hollow code.")
    NOTHING_TO_EMPTY = phrase("It passes on the hollow code, since it is about declarations and uses no new function.")
    EXPECTS_ZERO = phrase("It passes on the hollow code, since it expects only zero values. It fails on other values.")


class Finding(NamedTuple):
    """The result of trying a check in a scratch copy."""

    trial: Trial
    # The run that shows it, if any ran.
    tried: Tried | None = None
    weakness: Weakness | None = None
    # False where the run was on the old code, which is all the hollow code of a task that adds no names.
    is_on_hollow_code: bool = False
    # The hollow functions that its tests pass with.
    emptied: Sequence[str] = ()
    why_missing: str = ""


class Lack(NamedTuple):
    """Why a check has no proof, and what to do about it."""

    cause: str
    way_out: str = _BY_HAND
    # Whether trying again on this tree would only give the same.
    is_settled: bool = False


WAIVED = Lack(phrase("The user waived the proof."), "", is_settled=True)


def is_proof_due(standing: Standing, known: Proof | None, *, has_just_run: bool) -> bool:
    """Whether to look for a proof now: the check passes, and none is known or a new try could find one."""
    if standing.method != "mechanical" or standing.verdict is not Verdict.PASS or not needs_proof(standing.criterion):
        return False
    if known and known.evidence_id and not (known.is_hollow or known.weakness):
        # Release 0.1.0 made it.
        return has_just_run
    return known is None or not (known.evidence_id or (known.is_settled and not has_just_run))


def proof_subject(check: Mechanical, tests: Mapping[str, str]) -> str:
    """Returns a digest of the check and the task's tests, which is what a waiver covers."""
    return digest_of([projection(check), repr(sorted(tests.items()))])


def proof_from_before(wanted: Proof, proofs: Iterable[Proof]) -> Proof | None:
    """Returns the proof that an earlier contract had of this very check, with these tests and on this tree."""
    same = (item for item in proofs if (item.tree, item.subject) == (wanted.tree, wanted.subject))
    found = next((item for item in same if item.evidence_id and (item.is_hollow or item.weakness)), None)
    return found and evolve(found, criterion=wanted.criterion, contract_digest=wanted.contract_digest)


def failures_of(check: Mechanical, evidence: Sequence[Evidence]) -> list[Evidence]:
    """Returns the recorded failures of this very check, the newest first."""
    asked = digest_of(projection(check))
    return [item for item in reversed(evidence) if item.check_digest == asked and is_failure(item)]


def red_before_the_work(failures: Sequence[Evidence], tree: Collection[str]) -> set[str]:
    """Returns the files of the old tests that failed before any change, and that the work may be meant to mend."""
    files = {test.partition("::")[0] for failure in failures if failure.tests == {} for test in failure.failing}
    return {file for file in files if file in tree}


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


def passes_on_hollow_code(emptied: Sequence[str]) -> str:
    names = listed(f"`{name}`" for name in emptied if name)
    return phrase(
        "It passes on the hollow code too, where {own_names} only returns a zero value.",
        own_names=names or phrase("new code"),
    )


def lack_after(finding: Finding, last_run: Evidence | None) -> Lack:
    """Returns why a trial in scratch copies proved nothing. `last_run` is the one that showed it, if any ran."""
    trial = finding.trial
    assert trial.outcome is not Outcome.FAILS_WITHOUT_THE_WORK
    match trial.outcome:
        case Outcome.PASSES_ON_HOLLOW_CODE:
            way_out = phrase(
                "Add a test that calls the real code, with no mock of it, and asserts what it returns or does, with"
                " nothing that catches the failure. If none can, run `geness adopt` to ask for approval."
            )
            return Lack(passes_on_hollow_code(finding.emptied), way_out, is_settled=True)
        case Outcome.PASSES_WITHOUT_THE_WORK:
            way_out = phrase(
                "Add a test that the old code fails. If it is meant to pass on both, mark it `regression = true`, "
                "or run `geness adopt` to ask for approval."
            )
            return Lack(phrase("It passes on the baseline's code too, with today's tests."), way_out, is_settled=True)
        case Outcome.ONLY_TESTS_CHANGED:
            way_out = phrase("If that is the whole task, mark it `regression = true`, or run `geness adopt`.")
            return Lack(phrase("Only tests have changed, so there is no old code for it to fail on."), way_out)
        case Outcome.FAILS_IN_ANY_COPY:
            assert last_run
            said = shortened(f"{last_run.detail} {last_run.excerpt}", 300)
            return Lack(
                phrase(
                    "It does not pass in a scratch copy of today's files ({evidence}: {own_detail}).",
                    evidence=last_run.id,
                    own_detail=said,
                )
            )
        case Outcome.INSTALLS_PACKAGES:
            return Lack(phrase("It installs packages, which a scratch copy must not do to your environment."))
        case Outcome.OLD_CODE_MISSING:
            cause = phrase(
                "What `{path}` was before the task is not at hand, since {own_cause}.",
                path=trial.missing_path,
                own_cause=finding.why_missing,
            )
            return Lack(cause, phrase("No edit mends that: run `geness adopt` to ask for approval."))


def proved(proof: Proof, failure: Evidence, weakness: Weakness | None) -> Proof:
    return evolve(proof, evidence_id=failure.id, is_hollow=weakness is None, weakness=str(weakness or ""))


def lacking(proof: Proof, lack: Lack) -> Proof:
    return evolve(proof, lack=f"{lack.cause} {lack.way_out}".strip(), cause=lack.cause, is_settled=lack.is_settled)
