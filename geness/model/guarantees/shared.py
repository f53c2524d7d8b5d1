"""Groups guarantees by their commands, so that each command runs once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from geness.model.guarantees.guarantee import Guarantee
from geness.model.spec.contract import Criterion, Expect, Mechanical, Needs, WithExamples
from geness.model.wording import listed, phrase


class Part(NamedTuple):
    """One thing to run for a guarantee: either its command or its examples."""

    guarantee: Guarantee
    criterion: Criterion
    check: Mechanical

    @property
    def key(self) -> object:
        return self.criterion.examples or self.check.command.strip()


class Shared(NamedTuple):
    """The parts that share one run, by which each of them is then judged."""

    parts: Sequence[Part]

    @property
    def guarantees(self) -> list[Guarantee]:
        return [part.guarantee for part in self.parts]

    @property
    def title(self) -> str:
        return phrase("Guarantee {name_list}", name_list=listed((part.guarantee.id for part in self.parts), 1))

    @property
    def seconds(self) -> float:
        """How long the command took for the newest of its guarantees."""
        return max(self.guarantees, key=lambda item: item.time).seconds

    @property
    def criterion(self) -> Criterion:
        artifacts = _joined(part.criterion.artifacts for part in self.parts)
        return evolve(self.parts[0].criterion, artifacts=artifacts)

    @property
    def check(self) -> Mechanical:
        """The one check to run, which has every part's grants and looks for every part's texts."""
        checks = [part.check for part in self.parts]
        texts = _joined((*check.expect.output_contains, *check.expect.output_lacks) for check in checks)
        return evolve(
            checks[0],
            timeout_seconds=max(check.timeout_seconds for check in checks),
            expect=Expect(output_contains=texts),
            junit=next((check.junit for check in checks if check.junit), ""),
            known_failures=_joined(check.known_failures for check in checks),
            unconfined=any(check.unconfined for check in checks),
            needs=Needs(
                tuple(sorted({port for check in checks for port in check.needs.ports})),
                _joined(check.needs.write for check in checks),
                any(check.needs.network for check in checks),
            ),
        )


def parts_of(guarantee: Guarantee) -> Iterator[Part]:
    criterion = guarantee.criterion
    if criterion.mechanical:
        # An example may be what makes an artifact.
        alone = evolve(criterion, examples=(), artifacts=() if criterion.examples else criterion.artifacts)
        yield Part(guarantee, alone, criterion.mechanical)
    if criterion.examples:
        own, text = criterion.mechanical or Mechanical(""), "\n".join(example.run for example in criterion.examples)
        check = WithExamples(text, own.timeout_seconds, unconfined=own.unconfined, needs=own.needs)
        yield Part(guarantee, criterion, evolve(check, examples=criterion.examples, has_command=False))


def shared_checks(guarantees: Iterable[Guarantee]) -> list[Shared]:
    """Returns one shared run for each distinct command or set of examples.

    Commands come before examples, since they may build what those run.
    """
    by_key: dict[object, list[Part]] = {}
    for part in (part for guarantee in guarantees for part in parts_of(guarantee)):
        by_key.setdefault(part.key, []).append(part)
    return sorted(map(Shared, by_key.values()), key=lambda shared: bool(shared.parts[0].criterion.examples))


def _joined(lists: Iterable[Sequence[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))
