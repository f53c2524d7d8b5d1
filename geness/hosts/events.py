"""What a headless session ran and answered, in the same terms for every host."""

import json
import re
from collections.abc import Callable
from typing import Any

from geness.model.agents.verifier import Seen

_KEPT_OF_OUTPUT = 20_000


class SessionEvents:
    def __init__(self, on_action: Callable[[str], None]) -> None:
        self.seen: list[Seen] = []
        # The structured answer, which no host is sure to have checked.
        self.answer: object = None
        self.actions = 0
        self.has_ended = self.is_out_of_turns = False
        self.error = ""
        self.input_tokens: int | None = None
        self.output_tokens: int | None = None
        self.cost_usd: float | None = None
        # The commands that have begun, by the id that their result will have.
        self.running: dict[str, str] = {}
        self._on_action = on_action

    def act(self, what: str) -> None:
        self.actions += 1
        self._on_action(what)

    def saw(self, command: str, exit_status: int, output: str) -> None:
        if not (isinstance(command, str) and isinstance(output, str)):
            raise TypeError
        self.seen.append(Seen(command, exit_status, _ends_of(output)))

    def count(self, usage: Any, *inputs: str) -> None:
        def number(name: str) -> int:
            return value if type(value := usage.get(name)) is int and 0 <= value < 2**48 else 0

        self.input_tokens, self.output_tokens = sum(map(number, inputs)), number("output_tokens")


def parsed(line: str) -> Any:
    """Parses JSON without any half of a surrogate pair, which a host leaves when it cuts a text inside an emoji."""
    value = json.loads(line)
    if re.search(r"\\u[dD][89a-fA-F]", line):
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _ends_of(output: str) -> str:
    """Returns the output, or only its start and its end if it is long.

    It cuts at the ends of lines, so that no half of a secret escapes redaction.
    """
    if len(output) <= 2 * _KEPT_OF_OUTPUT:
        return output
    head, tail = output[:_KEPT_OF_OUTPUT].rpartition("\n")[0], output[-_KEPT_OF_OUTPUT:].partition("\n")[2]
    return f"{head}\n[…]\n{tail}"
