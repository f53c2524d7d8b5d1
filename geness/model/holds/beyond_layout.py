"""The hold on a completed task that changed in more than layout. Only the user can open the task for such a change."""

from collections.abc import Iterable, Iterator

from geness.model.codes import Code
from geness.model.holds.hold import Hold
from geness.model.result import Next, Reason
from geness.model.wording import phrase

REVISE = Next(
    "agent",
    "geness revise --note WHY",
    phrase("Undo the change, or ask for a revision of the task. WHY says what is to change."),
)


def beyond_layout_reasons(changes: Iterable[tuple[str, str]]) -> Iterator[Reason]:
    for path, how in changes:
        message = phrase(
            "`{path}` {own_how} after the task was completed. Undo that, or run `geness revise` to ask for approval.",
            path=path,
            own_how=how,
        )
        yield Reason(Code.EVIDENCE_STALE, path, message)


BEYOND_LAYOUT = Hold(
    (), lambda situation: beyond_layout_reasons(situation.beyond_layout), advice=None, precedes_work=True
)
