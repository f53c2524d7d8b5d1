"""The hold on a completed task that changed in more than layout. Only the user opens it for that."""

from collections.abc import Iterable, Iterator

from geness.model.codes import Code
from geness.model.holds.hold import Hold
from geness.model.result import Next, Reason

REVISE = Next(
    "agent",
    "geness revise --note WHY",
    "Undo the change, or ask the user to revise the task. WHY says what is to change.",
)


def beyond_layout_reasons(changes: Iterable[tuple[str, str]]) -> Iterator[Reason]:
    for path, how in changes:
        message = f"`{path}` {how} after the task was completed. Undo that, or run `geness revise` to ask the user."
        yield Reason(Code.EVIDENCE_STALE, path, message)


BEYOND_LAYOUT = Hold(
    (), lambda situation: beyond_layout_reasons(situation.beyond_layout), advice=None, precedes_work=True
)
