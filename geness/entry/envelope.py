"""The one result object, `geness.result/1`, as JSON. result.schema.json describes it."""

from typing import Any

import attrs

from geness.engine.command.respond import Report
from geness.model.lifecycle import State
from geness.model.request import Request
from geness.model.result import Next
from geness.model.task import Task

SCHEMA = "geness.result/1"
_DECISIONS = ("CLEAR", "HOLD", "ERROR", "ERROR")


def envelope(report: Report) -> dict[str, Any]:
    result, task = report.result, report.task
    data = _plain(result.data) or {}
    if report.requests:
        data["request"] = _plain(report.requests[0])
    if len(report.requests) > 1:
        data["requests"] = _plain(report.requests)
    if task and task.blocker and task.state is State.BLOCKED:
        data["blocker"] = _plain(task.blocker)
    return {
        "schema": SCHEMA,
        "command": report.command,
        "decision": _DECISIONS[report.exit_status],
        "task": _plain(task),
        "reasons": _plain(result.reasons),
        "notices": _plain(result.notices),
        "next": _plain(result.next),
        "data": data,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Task):
        names = ("id", "slug", "state", "stage", "revision")
        return {name: getattr(value, name) for name in names} | {"dir": value.folder}
    if isinstance(value, Request):
        return {"kind": value.kind, "code": value.code, "card": value.card}
    if isinstance(value, Next):
        return {name: item for name, item in attrs.asdict(value).items() if item}
    if attrs.has(kind := type(value)):
        return {field.name: _plain(getattr(value, field.name)) for field in attrs.fields(kind)}
    return value
