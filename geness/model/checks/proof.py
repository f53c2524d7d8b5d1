"""Whether a check has been seen to fail without the work, which is what makes its pass mean something."""

from geness.model.checks.evidence import ONLY_KNOWN_FAILURES, Evidence, Verdict
from geness.model.spec.contract import Criterion
from geness.model.values import frozen


@frozen
class Proof:
    """The proof of one check that passed on one tree, or why it has none."""

    criterion: str
    tree: str
    contract_digest: str
    # A digest of the check and the task's tests, which is what a waiver covers.
    subject: str
    # The run that failed. Empty where there is none, and then `lack` says why and what to do.
    evidence_id: str
    lack: str = ""
    # Whether trying again on this tree could give anything else.
    is_settled: bool = True
    # Why there is none, without the advice.
    cause: str = ""
    # Whether a test ran and failed on the hollow code, or else why the weaker proof stands. 0.1.0 set neither.
    is_hollow: bool = False
    weakness: str = ""


def needs_proof(criterion: Criterion) -> bool:
    return criterion.required and (check := criterion.check) is not None and not check.regression


def is_failure(evidence: Evidence) -> bool:
    """Whether a run counts as a failure that can prove a check.

    Outside a scratch copy a missing command or a crash does not count, since it may be the machine's fault.
    """
    if evidence.cause == ONLY_KNOWN_FAILURES or evidence.purpose == "baseline":
        return False
    if evidence.purpose == "proof":
        return evidence.verdict is not Verdict.PASS
    return evidence.verdict is Verdict.FAIL or evidence.cause == "timeout"
