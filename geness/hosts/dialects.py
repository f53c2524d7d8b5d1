"""A hook's payload, read in its host's dialect. Standard library only, because the hook uses it."""

import re
from collections.abc import Mapping

from geness import former_names
from geness.hosts.common import Json, text_in, tool_input
from geness.hosts.registry import host_named

TYPE_CHECKING = False
if not TYPE_CHECKING:
    __getattr__ = former_names(__name__)

LONGEST_PAYLOAD = 64 * 1024 * 1024


def bounded(raw: bytes) -> bytes:
    if len(raw) > LONGEST_PAYLOAD:
        raise ValueError(f"the payload is larger than {LONGEST_PAYLOAD >> 20} MiB")
    return raw


class Payload:
    """What a host sent to the hook. Reading it raises ValueError where a needed field is not as the host sends it."""

    def __init__(self, host: str, fields: object) -> None:
        if not isinstance(fields, dict):
            raise ValueError("the payload is not a JSON object")
        self.host = host
        self.dialect = host_named(host)
        self.fields: Json = fields
        self.event = self.dialect.event_of(fields)
        self.session = text_in(fields, "session_id")
        self.cwd = text_in(fields, "cwd")

    @property
    def tool_input(self) -> Json:
        return tool_input(self.fields)

    def written_paths(self) -> list[str] | None:
        return self.dialect.written_paths(self.fields)

    def shell_command(self) -> str | None:
        return self.dialect.shell_command(self.fields)

    def sends_a_message(self) -> bool:
        return self.dialect.sends_a_message(self.fields)

    def is_users_message(self) -> bool:
        return self.dialect.is_users_message(self.fields)

    def typed_answer(self) -> tuple[str, str] | None:
        """Returns `approve` or `reject` and what followed it, where the user typed that."""
        if (typed := self.dialect.typed_text(self.fields)) is None:
            return None
        pattern = rf"(?s){re.escape(self.dialect.skill_prefix)}geness:(approve|reject)(?:\s+(.*))?"
        return (found[1], found[2] or "") if (found := re.fullmatch(pattern, typed.strip())) else None

    def is_attended(self, environment: Mapping[str, str]) -> bool:
        return self.dialect.is_attended(environment)

    def may_be_sent_back(self) -> bool:
        """Whether a stop may be refused: not twice in a row, and not while work goes on in the background."""
        return not (self.dialect.was_sent_back(self.fields) or self.dialect.has_background_work(self.fields))
