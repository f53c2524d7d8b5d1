"""`geness why`: what the user decided about some files, and what binds work on them."""

from collections.abc import Sequence

from attrs import frozen

from geness.engine.memory.lookup import memory_optional
from geness.engine.memory.search import query_memory
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import from_root
from geness.features.guarantees.listing import Listed, catalog_about, listed_as, shown
from geness.model.guarantees.catalog import PastDecision
from geness.model.memory.retrieval import Told
from geness.model.result import Result

_MOST_NAMES = 20


@frozen
class Reasoned:
    """A past decision, with the user's words for it. Its `statement` is None where it is a task's request."""

    id: str
    task: str
    slug: str
    date: str
    statement: str | None
    user_said: str | None
    question: str | None
    superseded_by: str | None


@frozen
class Why:
    decisions: tuple[Reasoned, ...]
    guarantees: tuple[Listed, ...]
    # None where memory is unavailable.
    lessons: tuple[Told, ...] | None


def explain(workspace: Workspace, paths: Sequence[str], *, every: bool) -> Result[Why]:
    """Returns the decisions, the guarantees and the lessons that concern the paths. Those of newer tasks come first."""
    catalog, patterns = catalog_about(workspace, paths), [from_root(workspace, path) for path in paths]
    catalog = catalog._replace(criteria=sorted(catalog.criteria, key=lambda item: item.time, reverse=True))
    former = dict.fromkeys(path for item in catalog.criteria for path in item.former_files)
    decisions = tuple(_reasoned(item) for item in catalog.decisions if every or not item.ended_by)
    guarantees = tuple(map(listed_as, shown(catalog, every=every)))
    lessons = _lessons(workspace, [*patterns, *list(former)[:_MOST_NAMES]])
    return Result(Why(decisions, guarantees, lessons), notices=catalog.notices)


def _reasoned(decision: PastDecision) -> Reasoned:
    decided, first = decision.decided, decision.covered_by[0]
    told = (decided.statement, decided.words, decided.question, decision.ended_by)
    return Reasoned(decided.id, first.task, first.slug, first.time[:10], *(text or None for text in told))


def _lessons(workspace: Workspace, paths: Sequence[str]) -> tuple[Told, ...] | None:
    with memory_optional(workspace):
        return query_memory(workspace, "", paths).require().lessons
    return None
