"""A task's draft from what was imported. None of it is the user's word, and none of it is approved."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from geness.features.importing.questions import open_entries
from geness.features.importing.source import Chore, Claim, Passage, Source
from geness.features.importing.speckit import REQUIREMENT_ID
from geness.model import limits
from geness.model.spec.contract import Context, Contract, Criterion
from geness.model.spec.ledger import Entry
from geness.model.spec.plan import Plan, Step
from geness.model.wording import shortened

CLOSING_STEP = "S-rest"


@frozen
class Origin:
    """The imported folder."""

    name: str
    # From the project's root. For a folder outside the project, just its name.
    path: str
    is_in_project: bool
    files: tuple[str, ...]

    def cite(self, passage: Passage) -> str:
        return f"{self.path}/{passage.file}:{passage.line}".removeprefix("./")


@frozen
class Draft:
    contract: Contract
    plan: Plan
    entries: tuple[Entry, ...]
    # A comment for each criterion and each step, by its id.
    criterion_notes: dict[str, str]
    step_notes: dict[str, str]


def draft_of(source: Source, origin: Origin) -> Draft:
    claims = _within_limit(source.claims)
    for found, what, most in ((claims, "requirements", limits.CRITERIA), (source.chores, "tasks", limits.STEPS)):
        if len(found) > most:
            raise limits.exceeded(origin.path, f"has more than {most} {what}", f"Split the {source.noun}.")
    claims = [evolve(claim, id=name) for claim, name in zip(claims, _distinct([c.id for c in claims]), strict=True)]
    chores = [
        evolve(c, id=name) for c, name in zip(source.chores, _distinct([c.id for c in source.chores]), strict=True)
    ]
    facts = [
        Entry(
            f"F-{claim.id}",
            "fact",
            f"The {source.noun} has this {claim.kind}: {shortened(claim.passage.text, 100)}",
            source="research",
            ref=origin.cite(claim.passage),
        )
        for claim in claims
    ]
    contract = Contract(
        goal=source.title or re.sub(r"^[\d-]+(?=\D)", "", origin.name).replace("-", " ").capitalize(),
        non_goals=tuple(passage.text for passage in source.non_goals),
        constraints=tuple(passage.text for passage in source.constraints),
        context=Context(relevant_paths=(origin.path,) if origin.is_in_project else ()),
        acceptance_criteria=tuple(Criterion(c.id, c.passage.text, source_refs=(f"F-{c.id}",)) for c in claims),
    )
    return Draft(
        contract,
        Plan(tuple(_steps(chores, claims))),
        (*open_entries(source, contract, origin.cite), *facts),
        {claim.id: origin.cite(claim.passage) for claim in claims},
        {chore.id: _step_note(chore, origin) for chore in chores},
    )


def _step_note(chore: Chore, origin: Origin) -> str:
    return ", ".join(filter(None, (origin.cite(chore.passage), chore.section, "ticked" if chore.is_ticked else "")))


def _within_limit(claims: Sequence[Claim]) -> list[Claim]:
    """Past the limit, the scenarios of one requirement or story share a criterion."""
    if len(claims) <= limits.CRITERIA:
        return list(claims)
    joined: list[Claim] = []
    for claim in claims:
        if joined and claim.group and claim.group in (joined[-1].id, joined[-1].group):
            last = joined[-1].passage
            joined[-1] = evolve(joined[-1], passage=evolve(last, text=f"{last.text} Scenario: {claim.passage.text}"))
        else:
            joined.append(claim)
    return joined


def _distinct(names: Sequence[str]) -> Iterator[str]:
    uses: Counter[str] = Counter()
    for name in names:
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name}_{uses[name]}"


def _steps(chores: Sequence[Chore], claims: Sequence[Claim]) -> Iterator[Step]:
    """Only what a task says itself links it to a criterion, or to an earlier task."""
    earlier: set[str] = set()
    uncovered = dict.fromkeys(claim.id for claim in claims)
    for chore in chores:
        text = chore.passage.text
        named = set(re.findall(rf"(?<![A-Za-z])(?:US\d+[a-z]?|{REQUIREMENT_ID})", text))
        covered = tuple(claim.id for claim in claims if claim.id in named or claim.group in named)
        clauses = " ".join(re.findall(r"(?i)\b(?:depends on|blocked by)\b([^);]*)", text))
        needed = dict.fromkeys(
            name for name in re.findall(r"T\d+[a-z]?|(?<!\d)\d+(?:\.\d+)+", clauses) if name in earlier
        )
        yield Step(chore.id, text, covered, depends_on=tuple(needed))
        earlier.add(chore.id)
        uncovered = {name: None for name in uncovered if name not in covered}
    # The plan gate wants a step for each criterion. With it, the plan goes on the contract's card.
    if chores and uncovered and len(chores) < limits.STEPS:
        yield Step(CLOSING_STEP, "Meet the criteria that no imported task names.", tuple(uncovered))
