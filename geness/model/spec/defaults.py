"""Standing defaults: the part of a contract that a project wants in every task."""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from geness.model import scope
from geness.model.spec.contract import DEFAULT_PREFIX, Contract, Criterion, Execution
from geness.model.spec.digest import projection
from geness.model.spec.fields import PathPattern, Prose
from geness.model.speech import tr
from geness.model.wording import listed

DEFAULTS_FILE = f"{scope.GENESS_FOLDER}/defaults.toml"
# No id of a draft, written or imported, has a colon.
ID_PREFIX = DEFAULT_PREFIX


@frozen
class StandingScope:
    allowed_scope: tuple[PathPattern, ...] = ()
    forbidden_scope: tuple[PathPattern, ...] = ()
    generated: tuple[PathPattern, ...] = ()


@frozen
class Defaults:
    """The content of defaults.toml, as it is written."""

    constraints: tuple[Prose, ...] = ()
    acceptance_criteria: tuple[Criterion, ...] = ()
    execution: StandingScope = StandingScope()

    @property
    def as_contract(self) -> Contract:
        paths = self.execution
        return Contract(
            constraints=tuple(filter(None, self.constraints)),
            acceptance_criteria=tuple(
                evolve(item, id=ID_PREFIX + item.id.removeprefix(ID_PREFIX)) for item in self.acceptance_criteria
            ),
            execution=Execution(paths.allowed_scope, paths.forbidden_scope, paths.generated),
        )


def with_defaults(draft: Contract, defaults: Contract) -> Contract:
    own, standing = draft.execution, defaults.execution
    return evolve(
        draft,
        constraints=_joined(draft.constraints, defaults.constraints),
        acceptance_criteria=(*draft.acceptance_criteria, *defaults.acceptance_criteria),
        execution=evolve(
            own,
            allowed_scope=_joined(own.allowed_scope, standing.allowed_scope),
            forbidden_scope=_joined(own.forbidden_scope, standing.forbidden_scope),
            generated=_joined(own.generated, standing.generated),
        ),
    )


def departures(defaults: Contract, contract: Contract) -> Iterator[str]:
    """Yields a sentence for each standing default that the contract drops or alters."""
    for constraint in defaults.constraints:
        if constraint not in contract.constraints:
            yield tr('Standing default dropped: the constraint "{constraint}"', constraint=constraint)
    for criterion in defaults.acceptance_criteria:
        yield from _criterion_departures(criterion, contract.acceptance_criteria)
    for key in ("allowed_scope", "forbidden_scope", "generated"):
        for pattern in getattr(defaults.execution, key):
            if not _includes(getattr(contract.execution, key), pattern):
                yield tr("Standing default dropped: {pattern} in {key}", pattern=pattern, key=key)
    added = [item for item in contract.execution.forbidden_scope if item not in defaults.execution.forbidden_scope]
    for pattern in defaults.execution.allowed_scope:
        if scope.matches(added, "/".join(scope.segments(pattern))):
            yield tr(
                "Standing default altered: {pattern} is in allowed_scope, but forbidden_scope overrides it",
                pattern=pattern,
            )


def _criterion_departures(standing: Criterion, criteria: Sequence[Criterion]) -> Iterator[str]:
    # Renaming it, or having it cover a decision, asks for no less.
    if any(evolve(item, id=standing.id, source_refs=()) == standing for item in criteria):
        return
    kept = next((item for item in criteria if item.id == standing.id), None)
    was = tr(", which runs: {command}", command=standing.mechanical.command.strip()) if standing.mechanical else ""
    if kept is None:
        yield tr(
            'Standing default dropped: {criterion} ("{outcome}"){runs}',
            criterion=standing.id,
            outcome=standing.outcome,
            runs=was,
        )
        return
    then, now = projection(standing), projection(evolve(kept, source_refs=()))
    keys = listed(key for key in {**then, **now} if then.get(key) != now.get(key))
    yield tr(
        'Standing default altered in {key_list}: {criterion} ("{outcome}"){runs}',
        key_list=keys,
        criterion=standing.id,
        outcome=standing.outcome,
        runs=was,
    )


def _includes(patterns: Sequence[str], pattern: str) -> bool:
    """Whether the patterns have this pattern itself, or a folder above it."""
    names = scope.segments(pattern)
    return any(start == names[: len(start)] for start in map(scope.segments, patterns))


def _joined(own: Sequence[str], standing: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*own, *standing]))
