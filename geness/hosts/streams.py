"""Reading a headless session's events as they come: what it ran, what it answered, and what went wrong."""

import json
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from geness.model.agents.verifier import Seen
from geness.model.wording import shortened

_LONGEST_LINE = 16 * 1024 * 1024
_KEPT_OF_OUTPUT = 20_000


class Stream:
    def __init__(self, host: str, on_action: Callable[[str], None] = lambda _: None) -> None:
        self.seen: list[Seen] = []
        # The structured answer, which neither host is sure to have checked.
        self.answer: object = None
        self.actions = 0
        self.has_ended = self.is_out_of_turns = False
        self.error = ""
        # What the program printed that was no event.
        self.noise = ""
        self.input_tokens: int | None = None
        self.output_tokens: int | None = None
        self.cost_usd: float | None = None
        self._read = self._read_claude if host == "claude" else self._read_codex
        self._on_action = on_action
        self._rest = bytearray()
        self._running: dict[str, str] = {}

    def add(self, chunk: bytes) -> None:
        *ends, start = chunk.split(b"\n")
        for end in ends:
            line, self._rest = (self._rest + end).decode(errors="replace"), bytearray()
            try:
                self._read(_parsed(line))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                self._note(line)
        self._rest += start[: _LONGEST_LINE - len(self._rest)]

    def _read_claude(self, event: Any) -> None:
        if event["type"] == "result":
            self.has_ended, self.answer = True, event.get("structured_output")
            self.is_out_of_turns = event.get("subtype") == "error_max_turns"
            # An API failure has the subtype "success".
            if event.get("is_error") and not str(event.get("subtype")).startswith("error_max_"):
                code = f"HTTP {event['api_error_status']}: " if event.get("api_error_status") else ""
                self.error = f"{code}{event.get('result') or event.get('errors')}"
            cost = event.get("total_cost_usd")
            self.cost_usd = float(cost) if isinstance(cost, int | float) and 0 <= cost < 1e9 else None
            self._count(event["usage"], "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        for block in event["message"]["content"] if event["type"] in ("assistant", "user") else ():
            if block["type"] == "tool_use" and block["name"] != "StructuredOutput":
                given = block["input"]
                self._act(str(given.get("command") or f"{block['name']} {given.get('file_path', '')}"))
                self._running |= {block["id"]: given["command"]} if block["name"] == "Bash" else {}
            elif block["type"] == "tool_result" and block["tool_use_id"] in self._running:
                content = block["content"]
                output = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
                status = re.match(r"Exit code (\d{1,3})\n?", output) if block.get("is_error") else None
                # Any other error is a call that was refused, and never ran.
                if status or not block.get("is_error"):
                    command = self._running.pop(block["tool_use_id"])
                    self._saw(command, int(status[1]) if status else 0, output[status.end() if status else 0 :])

    def _read_codex(self, event: Any) -> None:
        item = event.get("item", {}) if event["type"] == "item.completed" else {}
        if item.get("type") == "agent_message":
            self.answer = None
            with suppress(ValueError):
                self.answer = _parsed(item["text"].strip().removeprefix("```json").strip("`"))
        elif item.get("type") == "command_execution":
            self._act(command := _unwrapped(item["command"]))
            if isinstance(item.get("exit_code"), int):
                self._saw(command, item["exit_code"], item["aggregated_output"])
        elif item.get("type") == "file_change":
            self._act(f"Edit {' '.join(change['path'] for change in item['changes'])}")
        elif item.get("type") not in (None, "reasoning", "error"):
            self._act(str(item["type"]))
        elif event["type"] == "turn.failed":
            self.has_ended, self.error = True, str(event["error"]["message"]) or "It failed."
        elif event["type"] == "turn.completed":
            self.has_ended = True
            self._count(event["usage"], "input_tokens")

    def _note(self, line: str) -> None:
        """Only whole lines are dropped, and a cut is marked, so that redaction knows what is left of a secret."""
        noise = f"{self.noise}\n{shortened(line, 1000)}"
        self.noise = noise if len(noise) <= 2000 else noise[-2000:].partition("\n")[2]

    def _act(self, what: str) -> None:
        self.actions += 1
        self._on_action(what)

    def _saw(self, command: str, exit_status: int, output: str) -> None:
        if not (isinstance(command, str) and isinstance(output, str)):
            raise TypeError
        self.seen.append(Seen(command, exit_status, _ends_of(output)))

    def _count(self, usage: Any, *inputs: str) -> None:
        def number(name: str) -> int:
            return value if type(value := usage.get(name)) is int and 0 <= value < 2**48 else 0

        self.input_tokens, self.output_tokens = sum(map(number, inputs)), number("output_tokens")


def _parsed(line: str) -> Any:
    """A host that cuts a text inside an emoji leaves half of a surrogate pair, which could not be stored."""
    value = json.loads(line)
    if re.search(r"\\u[dD][89a-fA-F]", line):
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _ends_of(output: str) -> str:
    """Cut at the ends of lines, so that no half of a secret escapes redaction."""
    if len(output) <= 2 * _KEPT_OF_OUTPUT:
        return output
    head, tail = output[:_KEPT_OF_OUTPUT].rpartition("\n")[0], output[-_KEPT_OF_OUTPUT:].partition("\n")[2]
    return f"{head}\n[…]\n{tail}"


def _unwrapped(command: str) -> str:
    """Codex reports `/bin/bash -lc '...'`."""
    with suppress(ValueError):
        words = shlex.split(command)
        if len(words) == 3 and words[1] in ("-lc", "-c"):
            return words[2]
    return command
