"""The status of each criterion, in the form that a command's result reports."""

from geness.model.checks.evidence import Verdict, deciding
from geness.model.situation import Situation
from geness.model.values import frozen


@frozen
class CriterionStatus:
    id: str
    outcome: str
    required: bool
    verdict: Verdict
    evidence_id: str | None
    # Of a failure.
    excerpt: str | None


def criterion_statuses(situation: Situation) -> tuple[CriterionStatus, ...]:
    return tuple(
        CriterionStatus(
            standing.criterion.id,
            standing.criterion.outcome,
            standing.criterion.required,
            standing.verdict,
            standing.evidence.id if standing.evidence else None,
            (standing.evidence.excerpt or standing.evidence.detail) if standing.evidence and standing.reason else None,
        )
        for standing in deciding(situation.standings)
    )
