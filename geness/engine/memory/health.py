"""The state of memory, and its repair."""

import os

from attrs import frozen

from geness.engine.memory.lookup import candidates, open_memory, settle_if_writable
from geness.engine.memory.storage import REPAIR, State
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.codes import Code
from geness.model.memory.evaluator import RETRIEVED, evaluate
from geness.model.result import Reason, Result, unchanged
from geness.model.wording import counted


@frozen
class Repaired:
    memory: State
    damaged_lines: int
    restored_events: int
    damaged_log: str | None


def examine_memory(workspace: Workspace) -> Result[str]:
    """Returns the state of memory, for `doctor`. It reads the whole log, whatever the index says."""
    settle_if_writable(workspace)
    copies = candidates(workspace).logged()
    with open_memory(workspace) as memory:
        events, state = memory.events(), memory.state()
    lessons = sum(lesson.status in RETRIEVED for lesson in evaluate(events))
    lacking = len({event.event_id for event in copies} - {event.event_id for event in events})
    message = f"The log lacks {counted(lacking, 'event')} that it once had. `{REPAIR.run}` puts them back."
    notices = (Reason(Code.MEMORY_INCOMPLETE, str(memory.log), message),) if lacking else ()
    detail = f", with {counted(lessons, 'lesson')} in {memory.log}" if state == "AVAILABLE" else ""
    return Result(f"{state}{detail}", notices=notices)


def repair_memory(workspace: Workspace) -> Result[Repaired]:
    copies = candidates(workspace).logged()
    with open_memory(workspace, create=bool(copies)) as memory:
        kept, damage, restored = memory.repair(copies, f"{timestamp()[:10]}-{os.urandom(2).hex()}")
        state = memory.state()
    message = (
        f"Left out {counted(len(damage), 'damaged line')}, "
        f"and put back {counted(restored, 'event')} from the database. "
        "Check `geness lesson list` for a lesson that is missing."
    )
    sound = unchanged("memory", "The log is sound. Its index was built anew.")
    notice = Reason(Code.MEMORY_RECOVERED, str(kept or memory.log), message) if kept or restored else sound
    return Result(Repaired(state, len(damage), restored, str(kept) if kept else None), notices=(notice,))
