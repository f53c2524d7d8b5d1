"""Bounded recovery: which failed attempts block a task."""

from collections.abc import Sequence
from itertools import pairwise

from geness.model.values import frozen
from geness.model.wording import counted, listed, phrase

RAISED_CATEGORIES = ("dependency", "decision", "authority")
_REPEATS = 3


@frozen
class Attempt:
    number: int
    tree: str
    at: str
    # Empty where the attempt passed.
    failed: tuple[str, ...] = ()
    fingerprint: str = ""
    evidence_ids: tuple[str, ...] = ()


@frozen
class Blocker:
    category: str
    owner: str
    action: str
    note: str
    evidence_ids: tuple[str, ...] = ()


def successors_spent(attempts: Sequence[Attempt]) -> int:
    """Counts the failed attempts after the first that spend the budget of retries.

    One that fails only a strict subset of what failed before is progress, and free.
    """
    failures = [set(attempt.failed) for attempt in attempts if attempt.failed]
    return sum(not after < before for before, after in pairwise(failures))


def blocker_after(attempts: Sequence[Attempt], max_successors: int) -> Blocker | None:
    """Returns the block that the newest attempt causes, if any. `attempts` are those since the counts restarted."""
    latest = attempts[-1]
    if not latest.failed:
        return None
    failed = listed(latest.failed)
    if _returned_to_a_failed_tree(attempts):
        category, note = (
            "oscillation",
            phrase("The work went back to a tree that had already failed {failed_list}.", failed_list=failed),
        )
    elif [attempt.fingerprint for attempt in attempts[-_REPEATS:]] == [latest.fingerprint] * _REPEATS:
        category, note = (
            "repeated_failure",
            phrase(
                "{failed_list} failed in the same way {repeats} times in a row.", failed_list=failed, repeats=_REPEATS
            ),
        )
    elif successors_spent(attempts) >= max_successors:
        category, note = (
            "budget_exhausted",
            phrase(
                "{failed_list} still failed after {own_count}.",
                failed_list=failed,
                own_count=counted(max_successors, "further attempt"),
            ),
        )
    else:
        return None
    action = phrase("Read the last failure. Then allow more attempts, change the contract, or cancel the task.")
    return Blocker(category, "user", action, note, latest.evidence_ids)


def raised_blocker(category: str, note: str, evidence_ids: tuple[str, ...]) -> Blocker:
    if category == "dependency":
        return Blocker(category, "agent", phrase("Resume once the dependency is there."), note, evidence_ids)
    action = (
        phrase("Make the decision and unblock the task, or cancel it.")
        if category == "decision"
        else phrase("Grant what is needed and unblock the task, or cancel it.")
    )
    return Blocker(category, "user", action, note, evidence_ids)


def _returned_to_a_failed_tree(attempts: Sequence[Attempt]) -> bool:
    tree = attempts[-1].tree
    first = next(at for at, attempt in enumerate(attempts) if attempt.failed and attempt.tree == tree)
    return any(attempt.tree != tree for attempt in attempts[first:])
