"""Evidence, and where each criterion stands on it."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Literal

from attrs import Factory

from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.spec.contract import Criterion
from geness.model.values import frozen
from geness.model.wording import listed, phrase

# An acting criterion is "observed", and a manual one "attested".
Method = Literal["mechanical", "observed", "attested"]
USER = "user"
# Only a run for "verify" can pass a criterion. One for "baseline" shows which tests fail without the work.
Purpose = Literal["preflight", "red", "proof", "baseline", "verify"]
IN_SCRATCH_COPIES = ("proof", "baseline")
# The cause of a run that does not pass, though no test failed but those that may.
ONLY_KNOWN_FAILURES = "known_failures"
PASSES_AFTER_FAILURE = 3


class Verdict(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    INDETERMINATE = "INDETERMINATE"
    NOT_RUN = "NOT_RUN"


@frozen
class Evidence:
    id: str
    criterion: str
    method: Method
    purpose: Purpose
    verdict: Verdict
    # Why, as one word for programs and as a sentence for people.
    cause: str
    detail: str
    # The command that ran, or the procedure that the user followed.
    command: str
    contract_digest: str
    plan_digest: str
    profile: str
    tree: str
    started_at: str
    finished_at: str
    seconds: float = 0.0
    exit_status: int | None = None
    confined: bool = False
    output_digest: str = ""
    excerpt: str = ""
    fingerprint: str = ""
    # Paths of the tree that changed while it ran.
    written: tuple[str, ...] = ()
    artifacts: dict[str, str] = Factory(dict)
    # Of an acting or manual criterion: the verifier's host, or the user.
    observer: str = ""
    check_digest: str = ""
    # Of a failure on the baseline's code: the task's tests as they were then.
    tests: dict[str, str] | None = None
    # Tests that ran at preflight, and not in this run.
    vanished: tuple[str, ...] = ()
    # Whether that could not be told, since preflight's list of tests is lost.
    has_lost_list: bool = False
    # How many tests had each outcome. None where Geness could not tell which tests ran.
    test_counts: dict[str, int] | None = None
    # Whether it seems to have run tests all the same.
    tests_unknown: bool = False
    # The tests that failed, as `file::test`, and those of them that `known_failures` allowed to.
    failing: tuple[str, ...] = ()
    tolerated: tuple[str, ...] = ()
    # Of a whole run with none of the work: a digest of the files that it ran on.
    baseline: str = ""


@frozen
class Present:
    """What evidence must match to be fresh and intact."""

    digests: tuple[str, str]
    tree: str
    # None where the files are not looked at, as in the projections.
    artifacts: Mapping[str, str] | None = None
    damaged: frozenset[str] = frozenset()
    changed_since: Mapping[str, Sequence[str]] = Factory(dict)

    def matches(self, evidence: Evidence) -> bool:
        digests = (evidence.contract_digest, evidence.plan_digest)
        return evidence.purpose == "verify" and evidence.tree == self.tree and digests == self.digests


@frozen
class Standing:
    """Where one method of a criterion stands."""

    criterion: Criterion
    method: Method
    verdict: Verdict
    evidence: Evidence | None = None
    reason: Reason | None = None
    flaky: bool = False

    @property
    def holds_completion(self) -> bool:
        if self.criterion.required:
            return self.verdict is not Verdict.PASS
        return self.method == "mechanical" and self.verdict is Verdict.NOT_RUN


def standings(criteria: Sequence[Criterion], evidence: Sequence[Evidence], present: Present) -> Iterator[Standing]:
    # A later check may rebuild an artifact, so the newest hash that Geness recorded is the one to match.
    built = {path: content for item in evidence if present.matches(item) for path, content in item.artifacts.items()}
    history: dict[tuple[str, Method], list[Evidence]] = {}
    for item in evidence:
        history.setdefault((item.criterion, item.method), []).append(item)
    for criterion in criteria:
        if criterion.mechanical or criterion.examples:
            yield _standing(criterion, "mechanical", history.get((criterion.id, "mechanical"), []), present, built)
        if criterion.acting:
            yield _standing(criterion, "observed", history.get((criterion.id, "observed"), []), present, None)
        if criterion.manual:
            yield _standing(criterion, "attested", history.get((criterion.id, "attested"), []), present, None)


def deciding(every: Sequence[Standing]) -> list[Standing]:
    """Returns, for each criterion, the standing of the method that is furthest from a pass."""
    order = [Verdict.FAIL, Verdict.INDETERMINATE, Verdict.NOT_RUN, Verdict.PASS]
    worst: dict[str, Standing] = {}
    for standing in every:
        other = worst.setdefault(standing.criterion.id, standing)
        if order.index(standing.verdict) < order.index(other.verdict):
            worst[standing.criterion.id] = standing
    return list(worst.values())


def needs_more_passes(history: Sequence[Evidence]) -> bool:
    """Whether the newest run passed after a failure on the same tree, and has to be repeated before it counts."""
    return history[-1].verdict is Verdict.PASS and _are_too_few(_passes_since_failure(history[-1], history))


def _are_too_few(passes: int | None) -> bool:
    return passes is not None and passes < PASSES_AFTER_FAILURE


def _standing(
    criterion: Criterion,
    method: Method,
    history: Sequence[Evidence],
    present: Present,
    built: Mapping[str, str] | None,
) -> Standing:
    def not_run(code: Code, message: str, flaky: bool = False) -> Standing:
        return Standing(criterion, method, Verdict.NOT_RUN, None, Reason(code, criterion.id, message), flaky)

    fresh = [item for item in history if present.matches(item)]
    if not fresh:
        return not_run(*_why_not_fresh(method, history, present))
    newest = fresh[-1]
    if newest.id in present.damaged:
        return not_run(
            Code.EVIDENCE_MISSING, phrase("The stored output of {evidence} is lost or was altered.", evidence=newest.id)
        )
    if newest.verdict is not Verdict.PASS:
        code = Code.CRITERION_FAILED if newest.verdict is Verdict.FAIL else Code.CRITERION_INDETERMINATE
        message = "\n".join(filter(None, [newest.detail, newest.excerpt]))
        return Standing(criterion, method, newest.verdict, newest, Reason(code, criterion.id, message))
    if present.artifacts is not None:
        recorded = newest.artifacts if built is None else built
        if changed := [path for path in newest.artifacts if present.artifacts.get(path) != recorded[path]]:
            return not_run(
                Code.EVIDENCE_STALE,
                phrase("The artifact {name_list} changed after it was checked.", name_list=listed(changed)),
            )
    passes = _passes_since_failure(newest, history)
    if _are_too_few(passes):
        message = phrase(
            "It failed on this same tree, and has passed {passes} of {needed} times since.",
            passes=passes,
            needed=PASSES_AFTER_FAILURE,
        )
        return not_run(Code.EVIDENCE_MISSING, message, flaky=True)
    return Standing(criterion, method, Verdict.PASS, newest, flaky=passes is not None)


def _why_not_fresh(method: Method, history: Sequence[Evidence], present: Present) -> tuple[Code, str]:
    earlier = [item for item in history if item.purpose == "verify"]
    if not earlier:
        what = (
            phrase("The user has not attested it yet.")
            if method == "attested"
            else phrase("It has not been checked yet.")
        )
        return Code.EVIDENCE_MISSING, what
    if earlier[-1].tree == present.tree:
        return Code.EVIDENCE_STALE, phrase("The contract or the plan changed after it was checked.")
    paths = listed(present.changed_since.get(earlier[-1].tree, ()))
    return Code.EVIDENCE_STALE, phrase(
        "{path_list} changed after it was checked.", path_list=paths
    ) if paths else phrase("Files changed after it was checked.")


def _passes_since_failure(newest: Evidence, history: Sequence[Evidence]) -> int | None:
    """Counts the passes since the command last failed on this tree, whatever the plan was. None if it never did."""
    if newest.observer == USER:
        return None
    passes = 0
    for item in reversed(history):
        if (item.tree, item.command) != (newest.tree, newest.command) or item.purpose in IN_SCRATCH_COPIES:
            continue
        # It was the contract that changed, and not the tests' outcomes.
        if item.check_digest != newest.check_digest and item.failing and set(item.failing) <= set(newest.tolerated):
            continue
        if item.verdict is Verdict.FAIL or (item.method == "mechanical" and item.cause in ("timeout", "signal")):
            return passes
        passes += item.verdict is Verdict.PASS and item.purpose == "verify"
    return None
