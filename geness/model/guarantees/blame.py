"""Whether the work broke a guarantee whose check fails, and how that is told."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from geness.model.checks.keeping import Finding
from geness.model.codes import Code
from geness.model.guarantees.guarantee import Guarantee
from geness.model.guarantees.words import is_within
from geness.model.result import Reason
from geness.model.runners.results import Outcome, Results, TestResult
from geness.model.wording import phrase

# Of those that share one failed command.
_MOST_QUOTED = 5


def newly_failing(now: Results, before: Results) -> list[TestResult]:
    """Returns the failures of tests that pass on the baseline. One red test there must not excuse its whole suite."""
    passing = [test for test in before.tests if test.outcome is Outcome.PASSED]
    passed = {*(test.id for test in passing), *(test.file for test in passing)} - {test.id for test in before.failures}
    return [test for test in now.failures if test.id and test.id in passed]


def distance(guarantee: Guarantee, failed: Sequence[TestResult]) -> int:
    """Returns how far a guarantee is from the failed tests, to rank those that share a failed command.

    It is 0 if its task added one of those tests, 1 if it changed the file of one, and 2 otherwise.
    """
    if any(is_within(test.id, own) for test in failed for own in guarantee.tests):
        return 0
    return 1 if any(test.file in guarantee.files for test in failed) else 2


def broken_reasons(
    findings: Iterable[Finding], guarantees: Iterable[Guarantee], way_out: str, given_up: Collection[str] = ()
) -> Iterator[Reason]:
    known, told = {item.id: item for item in guarantees}, set(given_up)
    for finding in (finding for finding in findings if finding.fate == "broken"):
        names = [name for name in finding.guarantees if name not in told]
        told.update(names)
        more = (
            (phrase("{count} more share its command.", count=f"{len(names) - _MOST_QUOTED:,}") + " ")
            if len(names) > _MOST_QUOTED
            else ""
        )
        how, _, output = finding.detail.partition("\n")
        for at, name in enumerate(names[:_MOST_QUOTED]):
            said = f"{known[name].promise} {how}" + ("" if at else f" {more}{way_out}\n{output}")
            yield Reason(Code.GUARANTEE_BROKEN, name, said.rstrip())
