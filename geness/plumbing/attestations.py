"""Putting manual and acting criteria to the user, once there is nothing else to mend."""

from collections.abc import Collection

from geness.model import gates
from geness.model.codes import Code
from geness.model.evidence import Standing, Verdict
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.wording import listed
from geness.plumbing.requests import ask_user
from geness.plumbing.workspace import Workspace


def ask_attestations(
    workspace: Workspace, situation: Situation, named: Collection[str], *, again: bool
) -> dict[str, Reason]:
    """For each criterion that is due, the request, or what keeps it from being asked."""
    reasons = {}
    for standing in situation.standings:
        criterion = standing.criterion
        is_wanted = criterion.id in named if named else criterion.required
        is_due = standing.verdict is Verdict.NOT_RUN or (again and (named or standing.verdict is Verdict.FAIL))
        if (
            standing.method != "attested"
            or not (is_wanted and is_due)
            or _is_premature(situation, standing, bool(named))
        ):
            continue
        if missing := situation.missing_artifacts(criterion):
            message = f"The artifact {listed(missing)} does not exist. Make it before the user is asked."
            reasons[criterion.id] = Reason(Code.EVIDENCE_MISSING, criterion.id, message)
        else:
            reasons[criterion.id] = ask_user(workspace, "attest", criterion.id)
    return reasons


def _is_premature(situation: Situation, standing: Standing, is_named: bool) -> bool:
    """An attestation holds for one tree, so the user is not asked while that tree is sure to change."""
    if any(gates.work_reasons(situation, "attesting")):
        return True
    checks = [other for other in situation.standings if other.method == "mechanical" and other.holds_completion]
    if is_named:
        return any(other.criterion == standing.criterion for other in checks)
    is_unsettled = checks or situation.changed_tests or situation.unproven
    return bool(is_unsettled) or any(gates.scope_reasons(situation)) or any(gates.step_reasons(situation.task))
