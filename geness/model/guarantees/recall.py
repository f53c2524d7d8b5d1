"""Which earlier decisions bear on a request or a scope."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from posixpath import basename

from attrs import asdict, frozen

from geness.model import scope
from geness.model.guarantees.catalog import Catalog, PastDecision
from geness.model.memory.paths import named_in
from geness.model.memory.words import words_of
from geness.model.spec.contract import Contract
from geness.model.wording import shortened

MOST_CHARACTERS = 1500
_MOST_TOLD = 5
CAUTION = "A fact about the past, not the user's answer for this task."


@frozen
class Earlier:
    """A decision as the agent gets it."""

    id: str
    date: str
    statement: str
    user_said: str
    # What a contract has to supersede, to go against it.
    guarantees: tuple[str, ...]
    caution: str = CAUTION


def earlier_decisions(catalog: Catalog, request: str, contract: Contract) -> tuple[Earlier, ...]:
    """Returns the few earlier decisions that bear most on the task, within `MOST_CHARACTERS` as JSON.

    Those that the contract supersedes are settled, and left out.
    """
    standing = (item for item in catalog.decisions if not item.ended_by)
    known = [item for item in standing if any(other.id not in contract.supersedes for other in item.covered_by)]
    text, patterns = f"{request} {contract.goal}", contract.execution.allowed_scope
    told: list[Earlier] = []
    for item in _ranked(known, text, patterns)[:_MOST_TOLD]:
        decided, first = item.decided, item.covered_by[0]
        asked = f" (asked: {shortened(decided.question, 80)})" if decided.question and len(decided.words) < 40 else ""
        names = tuple(other.id for other in item.covered_by if other.stands)[:3]
        statement = shortened(decided.statement or first.outcome, 200)
        row = Earlier(decided.id, first.time[:10], statement, shortened(decided.words, 160) + asked, names)
        if len(json.dumps([asdict(other) for other in (*told, row)], ensure_ascii=False)) <= MOST_CHARACTERS:
            told.append(row)
    return tuple(told)


def _ranked(known: Sequence[PastDecision], text: str, patterns: Sequence[str]) -> list[PastDecision]:
    asked, mentioned = _terms([text[:20_000]]), named_in(text[:20_000])
    paths = {path for item in known for path in item.covered_by[0].files}
    in_scope = {path for path in paths if scope.matches(patterns, path)}
    named = {path for path in paths if any(f"/{path}".endswith(f"/{name}") for name in mentioned)}
    shared = [asked & _terms(_texts(item)) for item in known]
    spread = Counter(term for terms in shared for term in terms)
    scored = []
    for at, (item, terms) in enumerate(zip(known, shared, strict=True)):
        first = item.covered_by[0]
        files = first.code_files or first.files
        is_near = not (in_scope.isdisjoint(files) and named.isdisjoint(files))
        is_rare = any(spread[term] <= max(2, len(known) / 10) for term in terms)
        is_alike = len(terms) > 1 or (is_rare and (is_near or len(asked) <= 4 or terms <= _terms(_stems(files))))
        # A bare request is told only for its words, or each task in a busy file would be.
        if is_alike or (is_near and item.decided.statement):
            worth = sum(math.log(1 + len(known) / spread[term]) for term in terms) + 2 * is_near
            scored.append((worth + bool(item.decided.statement), at, item))
    return [item for *_, item in sorted(scored, key=lambda row: row[:2], reverse=True)]


def _texts(item: PastDecision) -> list[str]:
    decided, first = item.decided, item.covered_by[0]
    return [decided.statement, decided.words, decided.question, first.outcome, first.slug, *_stems(first.code_files)]


def _stems(paths: Iterable[str]) -> list[str]:
    return [basename(path).partition(".")[0] for path in paths]


def _terms(texts: Iterable[str]) -> set[str]:
    words = (term for word in words_of(" ".join(texts)) for term in word if len(term) > 1)
    return {re.sub(r"(?<=\w{3})(?:ing|e?[ds]|e)$", "", word) for word in set(words)}
