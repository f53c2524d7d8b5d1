"""The plan's steps, from the source's tasks."""

import re
from collections.abc import Iterator, Mapping, Sequence

from geness.features.importing.source import Chore, Claim
from geness.features.importing.speckit import REQUIREMENT_ID
from geness.model import limits
from geness.model.spec.plan import Step

CLOSING_STEP = "S-rest"


def steps_of(chores: Sequence[Chore], claims: Sequence[Claim], groups: Mapping[str, str]) -> Iterator[Step]:
    """Yields a step for each imported task, and a closing step for the criteria that none of them names.

    Only what the source says links a step to a criterion, or to another step. `groups` gives the group of each claim
    that has joined another's criterion.
    """
    needs = _without_cycles(dict(_needs(chores)))
    uncovered = dict.fromkeys(claim.id for claim in claims)
    for chore in chores:
        text = chore.passage.text
        named = set(re.findall(rf"(?<![A-Za-z])(?:US\d+[a-z]?|{REQUIREMENT_ID})", text))
        cited = {*chore.cites, *(groups[name] for name in chore.cites if name in groups)}
        covered = tuple(
            claim.id
            for claim in claims
            if {claim.id, claim.group} & named or claim.id in cited or (groups and claim.group in cited)
        )
        yield Step(chore.id, text, covered, depends_on=needs[chore.id])
        uncovered = {name: None for name in uncovered if name not in covered}
    # The plan gate wants a step for each criterion. With it, the plan goes on the contract's card.
    if chores and uncovered and len(chores) < limits.STEPS:
        yield Step(CLOSING_STEP, "Meet the criteria that no imported task names.", tuple(uncovered))


def _needs(chores: Sequence[Chore]) -> Iterator[tuple[str, tuple[str, ...]]]:
    earlier: set[str] = set()
    for chore in chores:
        clauses = " ".join(re.findall(r"(?i)\b(?:depends on|blocked by)\b([^);]*)", chore.passage.text))
        named = (name for name in re.findall(r"T\d+[a-z]?|(?<!\d)\d+(?:\.\d+)+", clauses) if name in earlier)
        yield chore.id, tuple(dict.fromkeys((*chore.needs, *named)))
        earlier.add(chore.id)


def _without_cycles(needs: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
    """Drops each link that would make steps wait for each other, since the plan gate refuses those."""
    kept: dict[str, tuple[str, ...]] = {}
    entered: set[str] = set()

    def visit(name: str) -> None:
        entered.add(name)
        for other in needs[name]:
            if other not in entered:
                visit(other)
        kept[name] = tuple(other for other in needs[name] if other in kept)

    for name in needs:
        if name not in entered:
            visit(name)
    return kept
