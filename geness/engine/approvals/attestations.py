"""Asks the user to attest the criteria that no check or verifier can show, once there is nothing else to mend."""

from collections.abc import Collection

from geness.engine.approvals.requests import ask_user
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Verdict
from geness.model.codes import Code
from geness.model.holds.gates import is_premature
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.wording import listed


def ask_attestations(
    workspace: Workspace, situation: Situation, named: Collection[str], *, again: bool, has_verifier: bool
) -> dict[str, Reason]:
    """Raises a card for each criterion that the user should attest now.

    Returns a reason for each, by criterion id: the waiting card, or what keeps the card from being raised.
    """
    methods = ("attested",) if has_verifier else ("attested", "observed")
    awaits_verifier = any(item.method == "observed" and item.holds_completion for item in situation.standings)
    reasons: dict[str, Reason] = {}
    for standing in situation.standings:
        criterion = standing.criterion
        is_wanted = criterion.id in named if named else criterion.required
        is_due = standing.verdict is Verdict.NOT_RUN or (again and (named or standing.verdict is Verdict.FAIL))
        if standing.method == "mechanical" or not (is_wanted and is_due) or criterion.id in reasons:
            continue
        if is_premature(situation, criterion, is_named=bool(named)):
            continue
        if missing := situation.missing_artifacts(criterion):
            message = f"The artifact {listed(missing)} does not exist. Make it before anyone is asked."
            reasons[criterion.id] = Reason(Code.EVIDENCE_MISSING, criterion.id, message)
        elif standing.method in methods and (named or not (has_verifier and awaits_verifier)):
            stands_in = ["acting"] if standing.method == "observed" else []
            reasons[criterion.id] = ask_user(workspace, "attest", criterion.id, *stands_in)
    return reasons
