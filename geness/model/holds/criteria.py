"""The hold on criteria that have no fresh pass."""

from collections.abc import Iterator, Sequence

from geness.model.checks.evidence import Evidence, Standing, Verdict
from geness.model.codes import Code
from geness.model.holds.guarantees import guarantee_notices
from geness.model.holds.hold import Hold
from geness.model.holds.shortcuts import weak_signs
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec.contract import Criterion
from geness.model.wording import listed, phrase

FAILURES = (Code.CRITERION_FAILED, Code.CRITERION_INDETERMINATE)


def evidence_reasons(situation: Situation) -> Iterator[Reason]:
    for standing in situation.standings:
        if standing.holds_completion and standing.reason:
            yield standing.reason


def evidence_notices(situation: Situation) -> Iterator[Reason]:
    if situation.written.way_back:
        return
    yield from map(not_needed, situation.needless) if situation.task.verified_tree else ()
    yield from weak_signs(situation)
    yield from guarantee_notices(situation)
    yield from strength.notices() if (strength := situation.task.strength_on(situation.work.tree)) else ()
    for path, cause in situation.tests.unparsed:
        yield Reason(
            Code.TESTS_UNPARSED, path, phrase("It {own_cause}, so it was compared line by line.", own_cause=cause)
        )
    for standing in situation.standings:
        if standing.evidence and standing.verdict is Verdict.PASS:
            yield from _about_its_tests(standing.evidence)
        if standing.flaky:
            yield flaky(standing.criterion.id)
        elif standing.evidence and standing.reason and not standing.holds_completion:
            yield standing.reason


def _about_its_tests(evidence: Evidence) -> Iterator[Reason]:
    if evidence.tolerated:
        yield failure_tolerated(evidence.criterion, evidence.tolerated)
    if evidence.tests_unknown:
        yield tests_unknown(evidence.criterion)


def failure_tolerated(subject: str, tests: Sequence[str]) -> Reason:
    names = listed((f"`{test}`" for test in tests), 20)
    return Reason(
        Code.FAILURE_TOLERATED,
        subject,
        phrase("It passed with known failures, which fail without the work too: {test_list}.", test_list=names),
    )


def tests_unknown(subject: str) -> Reason:
    message = phrase(
        "Geness could not tell which tests it ran, so its exit status decided. If the runner can write a "
        "JUnit report, name that in `junit`."
    )
    return Reason(Code.TESTS_UNKNOWN, subject, message)


def not_needed(criterion: Criterion) -> Reason:
    return Reason(Code.CRITERION_NOT_NEEDED, criterion.id, criterion.why_not_needed)


def flaky(criterion: str) -> Reason:
    return Reason(Code.FLAKY, criterion, phrase("It has both passed and failed on this same tree."))


def lacks_a_verdict(standing: Standing) -> bool:
    """Whether a verifier could not decide. That is the verifier's trouble, and no worker can mend it."""
    return standing.method == "observed" and standing.verdict is Verdict.INDETERMINATE


def _tells_worker(reason: Reason, situation: Situation) -> bool:
    undecided = [standing.reason for standing in situation.standings if lacks_a_verdict(standing)]
    return reason.code in FAILURES and reason not in undecided


CRITERIA = Hold(
    (*FAILURES, Code.EVIDENCE_MISSING, Code.EVIDENCE_STALE),
    evidence_reasons,
    advice=None,
    stops_verify=lambda reason, run: reason.subject in run.wanted and reason.subject not in run.asked,
    tells_worker=_tells_worker,
)
