"""What can happen to a lesson, and how that is written down."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from geness.model.formats.syntax import dump_json, load_json
from geness.model.formats.text import invalid, line_after, with_newlines
from geness.model.formats.typed import FORMAT_VERSION, structure, unversioned
from geness.model.memory.moments import seconds_of
from geness.model.result import Refusal
from geness.model.spec.contract import Mechanical
from geness.model.spec.digest import projection
from geness.model.wording import shortened, suggestion

FAILURE = "failure_observed"
PROPOSAL = "lesson_proposed"
EXPOSURE = "exposure"
GUARD_EVIDENCE = "guard_evidence"
ENFORCEMENT = "lesson_enforced"
ENDINGS = {"lesson_rejected": "rejected", "lesson_superseded": "superseded", "lesson_deprecated": "deprecated"}


class LessonEvent(NamedTuple):
    """One thing that happened to a lesson. It is a tuple, because a log may hold some hundred thousand."""

    event_id: str
    type: str
    lesson_id: str
    occurred_at: str
    # The task.
    run_id: str = ""
    fingerprint: str = ""
    evidence_refs: tuple[str, ...] = ()
    # What failed, in Geness's words, and the rule that someone drew from it.
    summary: str = ""
    actual_rule: str = ""
    paths: tuple[str, ...] = ()
    guard: Mechanical | None = None
    eligible: bool = False
    outcome: str = ""
    lesson_injected: bool = False
    fail_before: bool = False
    pass_after: bool = False
    reproducible: bool = False
    reason: str = ""
    superseded_by: str = ""
    # By which the user answered.
    channel: str = ""
    # A label for people, which the evaluator ignores.
    checkpoint: str = ""


_ALWAYS = LessonEvent._fields[:4]
_REQUIRED = {
    FAILURE: (*_ALWAYS, "run_id", "fingerprint"),
    PROPOSAL: (*_ALWAYS, "actual_rule"),
    EXPOSURE: (*_ALWAYS, "run_id", "eligible", "outcome", "lesson_injected"),
    GUARD_EVIDENCE: (*_ALWAYS, "fail_before", "pass_after", "reproducible"),
    ENFORCEMENT: (*_ALWAYS, "guard"),
    **dict.fromkeys(ENDINGS, (*_ALWAYS, "reason")),
}
_KINDS: dict[str, type] = {
    **dict.fromkeys(LessonEvent._fields, str),
    **{name: bool for name, default in LessonEvent._field_defaults.items() if default is False},
    "evidence_refs": list,
    "paths": list,
    "guard": dict,
}
_KIND_NAMES = {str: "text in quotes", bool: "true or false, without quotes", list: "a list of texts", dict: "a table"}


def ending_at(time: str, lesson_id: str, status: str, reason: str, successor: str) -> LessonEvent:
    name = f"{status}:{lesson_id}"
    return LessonEvent(name, f"lesson_{status}", lesson_id, time, reason=reason, superseded_by=successor)


def line_of(event: LessonEvent) -> str:
    required = _REQUIRED[event.type]
    fields = {name: value for name, value in event._asdict().items() if value or name in required}
    if event.guard:
        fields["guard"] = projection(event.guard)
    return dump_json({"schema_version": FORMAT_VERSION, **fields}, separators=(",", ":"))


def event_in_line(line: str, source: str, number: int = 1) -> LessonEvent:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        # The strict reader is slower, and says what is wrong.
        row = load_json(line, source, number, is_one_line=True)
    return _event(row, source, number)


def read_events(content: str, source: str) -> list[LessonEvent]:
    """Reads lesson events from a JSON array, JSON Lines, or an object with `events`."""
    content = with_newlines(content)
    lines = [(number, line) for number, line in enumerate(content.split("\n"), 1) if line.strip()]
    wrapper = re.search(r'"events"\s*:\s*\[', content)
    if not lines or (not wrapper and re.fullmatch(r"\s*\{.*\}[\s,]*", lines[0][1])):
        return [_event(load_json(line, source, number), source, number) for number, line in lines]
    value = unversioned(load_json(content, source), source)
    if isinstance(value, dict) and "events" not in value:
        return [_event(value, source, lines[0][0])]
    rows = value["events"] if isinstance(value, dict) else value
    if not isinstance(rows, list):
        raise invalid(source, "", 'it holds no events. Give a JSON array, JSON Lines or {"events": [...]}.')
    start = wrapper.end() if wrapper and isinstance(value, dict) else content.index("[") + 1
    return [_event(row, source, number) for row, number in zip(rows, _item_lines(content, start), strict=False)]


def _item_lines(content: str, at: int) -> Iterator[int]:
    """Yields the number of the line on which each item of an array begins."""
    decoder, gap, number = json.JSONDecoder(), re.compile(r"[^\s,]"), line_after(content[:at])
    while item := gap.search(content, at):
        yield (number := number + content.count("\n", at, item.start()))
        try:
            at = decoder.raw_decode(content, item.start())[1]
        except ValueError:
            # It was another list of that name, so the line is only near.
            at = item.start()
        number += content.count("\n", item.start(), at)


def _event(row: Any, source: str, number: int) -> LessonEvent:
    def wrong(key: str, problem: str) -> Refusal:
        return invalid(source, f"line {number}, key `{shortened(key, 60)}`", problem)

    if type(row) is not dict:
        raise invalid(source, f"line {number}", "this is not an event. Write each one as a JSON object.")
    if row.get("schema_version", FORMAT_VERSION) != FORMAT_VERSION:
        unversioned(row, f"{source}, line {number}")
    fields = {key: value for key, value in row.items() if value is not None and key != "schema_version"}
    for key, value in fields.items():
        kind = _KINDS.get(key)
        if kind is None:
            raise wrong(key, f"this key is not known. {suggestion(key, _KINDS)}")
        texts = value if isinstance(value, list) else [value] if isinstance(value, str) else []
        if not isinstance(value, kind) or not all(isinstance(text, str) for text in texts):
            raise wrong(key, f"it must be {_KIND_NAMES[kind]}.")
        text = "".join(texts)
        if not text.isprintable() and re.search("[\0\ud800-\udfff]", text):
            raise wrong(key, "it has a NUL or half of a surrogate pair. Remove that character.")
        if kind is list:
            fields[key] = tuple(texts)
    for key in _REQUIRED.get(fields.get("type", ""), _ALWAYS):
        if fields.get(key, "") == "":
            raise wrong(key, "this key is missing or empty. Fill it in.")
    if fields["type"] not in _REQUIRED:
        raise wrong("type", f"{fields['type'][:40]!r} is not known. {suggestion(fields['type'], _REQUIRED)}")
    if seconds_of(fields["occurred_at"]) is None:
        raise wrong("occurred_at", "it must be a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z.")
    if "guard" in fields:
        fields["guard"] = structure(fields["guard"], Mechanical, source, within=f"line {number}")
    return LessonEvent(**fields)
