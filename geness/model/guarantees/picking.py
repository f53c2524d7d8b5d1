"""Which guarantees a contract has to keep, and which of them fit in the time that `verify` has for them."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from geness.model.checks.keeping import Keeping
from geness.model.codes import Code
from geness.model.guarantees.catalog import Catalog
from geness.model.guarantees.guarantee import Guarantee, guarantee_from
from geness.model.guarantees.words import file_of, words_in
from geness.model.result import Reason
from geness.model.spec.contract import Contract
from geness.model.wording import phrase, suggestion

# Each command counts as at least this long, which also keeps the card's list short.
LEAST_SECONDS = 2.0


class Pick(NamedTuple):
    to_run: Sequence[Guarantee] = ()
    # Those that the contract's `supersedes` names.
    let_go: Sequence[Guarantee] = ()
    # How many more the scope reaches: those that are left to `audit`, and those that only a person can check.
    left: int = 0
    unchecked: int = 0
    # The folders that were skipped.
    damaged: Sequence[str] = ()

    @property
    def keeping(self) -> Keeping:
        return Keeping(len(self.to_run), json.dumps(self, separators=(",", ":"))) if any(self) else Keeping()


@lru_cache(maxsize=2)
def unpacked(keeping: Keeping) -> Pick:
    if not keeping.packed:
        return Pick()
    to_run, let_go, *rest = json.loads(keeping.packed)
    return Pick(list(map(guarantee_from, to_run)), list(map(guarantee_from, let_go)), *rest)


def pick_for(contract: Contract, catalog: Catalog, approved: Pick, seconds: int) -> Pick:
    """Picks the guarantees that the contract's scope reaches, and those of them that can run within `seconds`.

    What the user `approved` for this task before stays, whatever has happened to its folder.
    """
    known = {item.id: item for item in catalog.criteria}
    for item in (*approved.to_run, *approved.let_go):
        known[item.id] = known[item.id] if item.id in known and known[item.id].ended_by else item
    standing = [item for item in known.values() if item.stands and item.id not in contract.supersedes]
    paths = {path for item in standing for path in paths_of(item)}
    in_scope = set(filter(contract.execution.covers, paths))
    reached = [item for item in standing if not in_scope.isdisjoint(paths_of(item))]
    kept = {item.id for item in approved.to_run}
    # A shared changelog or test folder says less than a shared source file. Among equals, the newest come first.
    runnable = sorted(
        (item for item in reversed(reached) if item.is_runnable),
        key=lambda item: (item.id not in kept, in_scope.isdisjoint(item.code_files)),
    )
    fitting = {item.id for item in _fitting(runnable, contract, seconds)}
    return Pick(
        to_run=[item for item in reached if item.id in fitting],
        let_go=[known[name] for name in contract.supersedes if name in known],
        left=len(runnable) - len(fitting),
        unchecked=len(reached) - len(runnable),
        damaged=list(catalog.damaged),
    )


def paths_of(guarantee: Guarantee) -> list[str]:
    """Returns the files that its task changed, and those that its command names."""
    named = (file_of(word.place) for word in words_in(guarantee.command))
    return [*guarantee.files, *(path for path in named if "." in path.rpartition("/")[2].strip("."))]


def supersession_reasons(contract: Contract, catalog: Catalog, approved: Contract) -> Iterator[Reason]:
    """Yields a reason for each name in `supersedes` that fits no guarantee.

    Such a name would end nothing, without anyone noticing.
    """
    known = {item.id for item in catalog.criteria}.union(approved.supersedes)
    unreadable = {name.rpartition("--")[2] for name in catalog.damaged}
    for name in contract.supersedes:
        if name not in known and name.partition("/")[0] not in unreadable:
            of_its_task = [other for other in known if other.partition("/")[0] in name]
            hint = suggestion(name, sorted(of_its_task)) if of_its_task else phrase("`geness guarantees` lists them.")
            yield Reason(
                Code.CONTRACT_INCOMPLETE,
                name,
                phrase("`supersedes` names no guarantee with `{name}`. {own_hint}", name=name, own_hint=hint),
            )


def _fitting(guarantees: Sequence[Guarantee], contract: Contract, seconds: float) -> Iterator[Guarantee]:
    own = (item.mechanical for item in contract.required_criteria if not item.paths)
    paid_for = {check.command.strip() for check in own if check}
    for item in guarantees:
        commands = {item.command.strip(), *item.examples} - {""}
        cost = max(item.seconds, LEAST_SECONDS) if commands - paid_for else 0
        if cost <= seconds:
            seconds -= cost
            paid_for |= commands
            yield item
