"""The other host's review of a contract. What it finds becomes questions for the user, never decisions."""

from collections.abc import Sequence
from itertools import count

from geness.model.formats.readers import toml_of
from geness.model.spec.contract import Contract
from geness.model.spec.ledger import Entry, live_entries
from geness.model.wording import shortened

_MOST_FINDINGS = 5
SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "required": ["questions"],
    "properties": {"questions": {"type": "array", "items": {"type": "string"}}},
}


def reviewers_prompt(contract: Contract, ledger: Sequence[Entry]) -> str:
    said = "\n".join(f"- {entry.kind}: {shortened(entry.text, 600)}" for entry in live_entries(ledger)[:200])
    return f"""\
Review this contract for a change to this project, before its user approves it. Read the code; change nothing.

Look for a decision that is missing or ambiguous, a criterion that would pass with the goal unmet, and a scope that is \
too narrow or too wide. Put each finding as a question that the user can answer, with the answer that you suggest. \
Ask at most {_MOST_FINDINGS}, only those that change the result, and nothing that is answered below or by the code. \
None is a good outcome.

## The request, and the interview
{said}

## The contract
{toml_of(contract)}"""


def questions_in(answer: object, ledger: Sequence[Entry], reviewer: str) -> list[Entry] | None:
    """Returns the review's findings as questions for the ledger, or None if the answer is not a review."""
    match answer:
        case {"questions": list(found)} if all(isinstance(text, str) for text in found):
            taken = {entry.id for entry in ledger}
            names = (name for number in count(1) if (name := f"X{number}") not in taken)
            texts = [text for text in (shortened(text.replace("\0", ""), 1000) for text in found) if text]
            ref = f"{reviewer}'s review"
            return [Entry(next(names), "question", text, source="research", ref=ref) for text in texts[:_MOST_FINDINGS]]
    return None
