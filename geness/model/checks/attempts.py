"""What one `verify` counts as: a passed attempt, a failed one that spends the budget, or none."""

from collections.abc import Collection, Sequence

from attrs import evolve

from geness.model.checks.evidence import Evidence, Standing, Verdict
from geness.model.checks.output import fingerprint_of
from geness.model.checks.recovery import Attempt


def attempt_of(
    results: Sequence[Evidence],
    standings: Sequence[Standing],
    earlier: Sequence[Attempt],
    *,
    tree: str,
    at: str,
    was_cut_short: bool,
) -> Attempt | None:
    """Returns the attempt that the results make, or None if no required check failed but not all passed either."""
    # A verifier that gave no verdict says nothing about the work, and so costs no budget.
    judged = [item for item in results if item.method == "mechanical" or item.verdict is not Verdict.INDETERMINATE]
    observed = {evidence.criterion for evidence in judged if evidence.method == "observed"}
    checks = [
        item
        for item in standings
        if item.criterion.required
        and (item.method == "mechanical" or (item.method == "observed" and item.criterion.id in observed))
    ]
    required = {item.criterion.id for item in checks}
    unmet = {item.criterion.id for item in checks if item.verdict is not Verdict.PASS}
    ran = [evidence for evidence in judged if evidence.criterion in required]
    failures = [evidence for evidence in ran if evidence.verdict is not Verdict.PASS]
    is_incomplete = unmet or was_cut_short or len(judged) < len(results)
    if not ran or (is_incomplete and not failures):
        return None
    # Leaving a failed check out of the run does not make it progress.
    still_failed: Collection[str] = unmet.intersection(earlier[-1].failed) if earlier else ()
    return Attempt(
        number=len(earlier) + 1,
        tree=tree,
        at=at,
        failed=tuple(sorted({*still_failed, *(evidence.criterion for evidence in failures)})),
        fingerprint=fingerprint_of(sorted(f"{e.criterion} {e.fingerprint}" for e in failures)) if failures else "",
        evidence_ids=tuple(evidence.id for evidence in failures or ran),
    )


def with_broken_guarantees(attempt: Attempt, broken: Sequence[str], runs: Sequence[Evidence]) -> Attempt:
    """Returns the attempt as one that also failed those guarantees, in those runs."""
    if not broken:
        return attempt
    return evolve(
        attempt,
        failed=(*attempt.failed, *sorted(broken)),
        fingerprint=fingerprint_of([attempt.fingerprint, *(f"{run.criterion} {run.fingerprint}" for run in runs)]),
        evidence_ids=(*(attempt.evidence_ids if attempt.failed else ()), *(run.id for run in runs)),
    )
