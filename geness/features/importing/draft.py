"""Drafts a task from what was imported. Nothing in the draft is the user's word, and nothing is approved."""

import re
from collections.abc import Sequence

from attrs import evolve, frozen

from geness.features.importing.questions import open_entries
from geness.features.importing.source import Chore, Claim, Names, Passage, Source
from geness.features.importing.steps import CLOSING_STEP as CLOSING_STEP
from geness.features.importing.steps import steps_of
from geness.model import limits
from geness.model.spec.contract import Context, Contract, Criterion
from geness.model.spec.ledger import Entry
from geness.model.spec.plan import Plan
from geness.model.wording import shortened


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
    for found, what, most in (
        (claims, "requirements", limits.CRITERIA),
        (source.background, "user stories and defects", limits.CRITERIA),
        (source.chores, "tasks", limits.STEPS),
    ):
        if len(found) > most:
            raise limits.exceeded(origin.path, f"has more than {most} {what}", f"Split the {source.noun}.")
    kept = {claim.id for claim in claims}
    joined = {claim.id: claim.group for claim in source.claims if claim.id not in kept}
    claim_names, chore_names = Names(), Names()
    claims = [evolve(claim, id=claim_names.give(claim.id)) for claim in claims]
    chores = [evolve(chore, id=chore_names.give(chore.id)) for chore in source.chores]
    facts = [_fact(claim, source, origin) for claim in (*source.background, *claims)]
    stories = {claim.id for claim in source.background}
    contract = Contract(
        goal=source.title or re.sub(r"^[\d-]+(?=\D)", "", origin.name).replace("-", " ").capitalize(),
        non_goals=tuple(passage.text for passage in source.non_goals),
        constraints=tuple(passage.text for passage in source.constraints),
        context=Context(relevant_paths=(origin.path,) if origin.is_in_project else ()),
        acceptance_criteria=tuple(_criterion(claim, has_story=claim.group in stories) for claim in claims),
    )
    return Draft(
        contract,
        Plan(tuple(steps_of(chores, claims, joined))),
        (*open_entries(source, contract, origin.cite), *facts),
        {claim.id: ", ".join(filter(None, (origin.cite(claim.passage), claim.note))) for claim in claims},
        {chore.id: _step_note(chore, origin) for chore in chores},
    )


def _fact(claim: Claim, source: Source, origin: Origin) -> Entry:
    """Returns the ledger's fact for a claim.

    A claim that is no criterion is written nowhere else in the task, so its fact has the whole text.
    """
    text = shortened(claim.passage.text, 100) if claim.is_criterion else claim.passage.text
    return Entry(
        f"F-{claim.id}",
        "fact",
        f"The {source.noun} has this {claim.kind}: {text}",
        source="research",
        ref=origin.cite(claim.passage),
    )


def _criterion(claim: Claim, *, has_story: bool) -> Criterion:
    facts = (claim.id, claim.group) if has_story else (claim.id,)
    return Criterion(claim.id, claim.passage.text, source_refs=tuple(f"F-{name}" for name in facts))


def _step_note(chore: Chore, origin: Origin) -> str:
    state = "ticked" if chore.is_ticked else f"marked [{chore.mark}]" if chore.mark else ""
    optional = "optional" if chore.is_optional else ""
    return ", ".join(filter(None, (origin.cite(chore.passage), chore.section, state, optional)))


def _within_limit(claims: Sequence[Claim]) -> list[Claim]:
    """Returns the claims. If there are too many, the scenarios of one requirement or story share a criterion."""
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
