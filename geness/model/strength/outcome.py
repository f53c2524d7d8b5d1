"""How many of the wrong versions the task's tests caught, and which they missed."""

from collections.abc import Iterator

from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.values import frozen
from geness.model.wording import counted, phrase


def tally_of(caught: int, tried: int) -> str:
    return phrase(
        "The task's tests caught {caught} of {own_count} of the changed lines.",
        caught=caught,
        own_count=counted(tried, "wrong version"),
    )


@frozen
class Survivor:
    path: str
    line: int
    # The wrong version in words, as they read after "with".
    what: str

    @property
    def subject(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def sentence(self) -> str:
        return phrase("The task's tests still pass with {own_what}.", own_what=self.what)


@frozen
class Strength:
    caught: int = 0
    survivors: tuple[Survivor, ...] = ()
    # Whether more would have been tried, if the tests were quicker.
    is_cut_short: bool = False

    @property
    def tried(self) -> int:
        return self.caught + len(self.survivors)

    @property
    def tally(self) -> str:
        """A sentence on how many were caught. It is empty where the change offered none to try."""
        if not self.tried:
            return phrase("No wrong version was tried, because the tests take too long.") if self.is_cut_short else ""
        cut = (" " + phrase("The tests take too long to try more.")) if self.is_cut_short else ""
        return tally_of(self.caught, self.tried) + cut

    def notices(self) -> Iterator[Reason]:
        for survivor in self.survivors:
            advice = phrase("Add a test that this would fail, unless it behaves the same.")
            yield Reason(Code.UNTESTED_CHANGE, survivor.subject, f"{survivor.sentence} {advice}")
