"""Reading a headless session's output as it comes."""

from collections.abc import Callable

from geness.hosts.events import SessionEvents, parsed
from geness.hosts.headless import headless_of
from geness.model.wording import shortened

_LONGEST_LINE = 16 * 1024 * 1024


class Stream(SessionEvents):
    def __init__(self, host: str, on_action: Callable[[str], None] = lambda _: None) -> None:
        super().__init__(on_action)
        # What the program printed that was no event.
        self.noise = ""
        self._read_event = headless_of(host).read_event
        self._rest = bytearray()

    def add(self, chunk: bytes) -> None:
        *ends, start = chunk.split(b"\n")
        for end in ends:
            line, self._rest = (self._rest + end).decode(errors="replace"), bytearray()
            try:
                self._read_event(parsed(line), self)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                self._note(line)
        self._rest += start[: _LONGEST_LINE - len(self._rest)]

    def _note(self, line: str) -> None:
        """Adds a line that was no event to `noise`, which keeps only the latest lines.

        Only whole lines are dropped, and a cut is marked, so that redaction knows what is left of a secret.
        """
        noise = f"{self.noise}\n{shortened(line, 1000)}"
        self.noise = noise if len(noise) <= 2000 else noise[-2000:].partition("\n")[2]
