"""Lists guarantees, in the form that a command's result has them."""

from collections.abc import Sequence

from attrs import frozen

from geness.engine.guarantees.catalog import read_catalog
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import from_root
from geness.model.guarantees.catalog import Catalog
from geness.model.guarantees.guarantee import Guarantee
from geness.model.result import Result

_MOST_FILES = 20


@frozen
class Listed:
    id: str
    task: str
    slug: str
    date: str
    outcome: str
    # "standing", "unchecked" or how it ended. After a check, "kept" or "broken" takes the place of "standing".
    status: str
    ended_by: str | None
    command: str | None
    examples: tuple[str, ...]
    # What a person or a verifier had to observe. Geness does not check that again.
    procedures: tuple[str, ...]
    decisions: tuple[str, ...]
    files: tuple[str, ...]
    more_files: int


@frozen
class Guarantees:
    guarantees: tuple[Listed, ...]


def list_guarantees(workspace: Workspace, paths: Sequence[str], *, every: bool) -> Result[Guarantees]:
    catalog = catalog_about(workspace, paths)
    return Result(Guarantees(tuple(map(listed_as, shown(catalog, every=every)))), notices=catalog.notices)


def catalog_about(workspace: Workspace, paths: Sequence[str]) -> Catalog:
    """Returns the catalog of the guarantees that concern these paths, or the whole project's if there is no path."""
    workspace.is_about_a_record = True
    patterns = [from_root(workspace, path) for path in paths]
    catalog = read_catalog(workspace)
    return catalog.about(patterns) if patterns else catalog


def shown(catalog: Catalog, *, every: bool) -> list[Guarantee]:
    return [item for item in catalog.criteria if item.stands or (every and item.is_lasting)]


def listed_as(guarantee: Guarantee, status: str = "standing") -> Listed:
    return Listed(
        *(guarantee.id, guarantee.task, guarantee.slug, guarantee.time[:10], guarantee.outcome),
        status=guarantee.ended_how or (status if guarantee.is_runnable else "unchecked"),
        ended_by=guarantee.ended_by or None,
        command=guarantee.command or None,
        examples=guarantee.examples,
        procedures=guarantee.procedures,
        decisions=tuple(item.statement for item in guarantee.decisions if item.statement),
        files=tuple(guarantee.files[:_MOST_FILES]),
        more_files=len(guarantee.files[_MOST_FILES:]),
    )
