"""Which wrong versions to try, and in what order. The same change always gives the same order."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress

from geness.model.languages.language import UnparsedError
from geness.model.shortcuts.reading import Versions
from geness.model.strength.changed import changed_functions
from geness.model.strength.mutants import Kind, Mutant, mutants_of


def in_order(edits: Mapping[str, Versions]) -> Iterator[Mutant]:
    """Gives wrong versions that parse, spread over the changed functions, their lines and the kinds."""
    waiting = [mutant for changed in changed_functions(edits) for mutant in mutants_of(changed)]
    is_one_function = len({_function(mutant) for mutant in waiting}) == 1
    used = Counter[Hashable]()

    def rank(mutant: Mutant) -> tuple[object, ...]:
        # The proof has tried the code without its only changed function already.
        is_known = is_one_function and mutant.kind is Kind.WHOLE
        spread = (used[_function(mutant)], used[mutant.path, mutant.line], used[mutant.kind])
        # A large change has more to get wrong, and a test is least likely to reach what is nested deeply.
        return is_known, *spread, mutant.kind, -len(mutant.changed.rows), -mutant.depth, mutant.path, mutant.line

    while waiting:
        waiting.remove(mutant := min(waiting, key=rank))
        with suppress(UnparsedError):
            mutant.changed.language.parse(mutant.content)
            used.update([_function(mutant), (mutant.path, mutant.line), mutant.kind])
            yield mutant


def _function(mutant: Mutant) -> tuple[str, str, int]:
    return mutant.path, mutant.changed.name, mutant.changed.function.start_byte
