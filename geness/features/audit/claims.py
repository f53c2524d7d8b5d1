"""Who accounts for each file that a branch changes."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property

from geness.features.audit.findings import CommittedTask
from geness.model import scope
from geness.model.codes import Code
from geness.model.record import RecordedFile
from geness.model.result import Reason

_EXCUSES = {
    "earlier": "was changed before {} began",
    "other_task": "is the work of another task, done while {} was paused",
    "adopted": "was adopted by the user under {}",
    "set_aside": "was set aside by the user under {}",
}
_AFTER_DONE = "Undo that, or make the change under `geness revise` or a new task."


class Standing(Enum):
    """Whether a file is still as its task verified it."""

    INTACT = auto()
    CHANGED = auto()
    # The base changed it too, in a way that cannot be taken out again.
    UNKNOWN = auto()


class Claims:
    """What the tasks that count say of each path, the oldest task first."""

    def __init__(self, tasks: Sequence[CommittedTask]) -> None:
        self.tasks = [task for task in tasks if task.counts]
        self._unfinished = [task for task in self.tasks if not task.is_completed]
        self._others = [task for task in tasks if not task.counts]

    @cached_property
    def _by_path(self) -> dict[str, list[tuple[CommittedTask, RecordedFile]]]:
        found: dict[str, list[tuple[CommittedTask, RecordedFile]]] = {}
        revised = []
        for task in self.tasks:
            for file in task.record.files:
                claims = found.setdefault(file.path, [])
                if file.why in ("verified", "adopted") and task.record.revisions:
                    revised.append((task, file))
                # What one task verified stays its own, though the next found it uncommitted.
                elif file.why == "verified" or not claims or claims[-1][1].content != file.content:
                    claims.append((task, file))
        # A revised task had its say again, after the tasks that ended in between.
        for task, file in sorted(revised, key=lambda claim: claim[0].record.last_time):
            claims = found[file.path]
            later = [claim for claim in claims if _comes_after(claim, task, file)]
            is_news = (claim for claim in later if claim[1].why == "verified" or claim[1].content != file.content)
            claims[:] = [*(claim for claim in claims if claim not in later), (task, file), *is_news]
        return found

    def of(self, path: str) -> list[tuple[CommittedTask, RecordedFile]]:
        return self._by_path.get(path, [])

    def last_verified(self, path: str) -> tuple[CommittedTask, RecordedFile] | None:
        """Returns the last claim on the path with its task, or None unless that claim is a task's own change."""
        claims = self.of(path)
        return claims[-1] if claims and claims[-1][1].why == "verified" else None

    def verified_paths(self) -> list[str]:
        return [path for path in self._by_path if self.last_verified(path)]

    def excuse(self, path: str, is_now: Callable[[str], bool]) -> Reason | None:
        """Returns a notice that excuses a file which is no task's work.

        The file must be as the last task to know of it recorded it.
        """
        claims = [] if self.last_verified(path) else self.of(path)
        for task, file in reversed(claims):
            if task is claims[-1][0] and is_now(file.content):
                message = f"`{path}` {_EXCUSES[file.why].format(task.slug)}, says run.md. No contract covers that."
                return Reason(Code.TO_VOUCH_FOR, path, message)
        return None

    def covering(self, path: str) -> list[CommittedTask]:
        return [task for task in self.tasks if task.contract.execution.covers(path)]

    def at_work_on(self, path: str) -> list[CommittedTask]:
        """Returns the unfinished tasks whose scope has the path."""
        return [task for task in self._unfinished if task.contract.execution.covers(path)]

    def unverified(self, path: str, what_happened: str) -> Iterator[Reason]:
        """Yields the reason to hold a changed file that has no excuse, and that no task verified last."""
        covering, claims = self.covering(path), self.of(path)
        # An unfinished task holds by itself, and has not said its last word.
        if self.at_work_on(path):
            return
        if claims:
            task, file = claims[-1]
            message = f"`{path}` {_EXCUSES[file.why].format(task.slug)}, but it differs from the hash in run.md."
            yield Reason(Code.EVIDENCE_STALE if covering else Code.OUT_OF_SCOPE, path, f"{message} {_AFTER_DONE}")
        elif covering:
            message = f"`{path}` was {what_happened}, and that is not among the changes that a task verified."
            yield Reason(Code.EVIDENCE_STALE, path, f"{message} {_AFTER_DONE}")
        else:
            message = f"{self._why_outside(path)}, and was {what_happened}. {_AFTER_DONE}"
            yield Reason(Code.OUT_OF_SCOPE, path, message)

    def verified_reasons(self, path: str, standing: Standing, *, is_changed: bool) -> Iterator[Reason]:
        task, _ = self.of(path)[-1]
        execution = task.contract.execution
        if is_changed and not execution.covers(path):
            outside = scope.outside_because(execution.allowed_scope, execution.forbidden_scope, path)
            yield Reason(Code.OUT_OF_SCOPE, path, f"{outside} of {task.slug}, which changed it. {_AFTER_DONE}")
        elif standing is Standing.CHANGED and task.is_completed and not self.at_work_on(path):
            message = (
                f"`{path}` changed after {task.slug} was done. {_AFTER_DONE} After a formatter, run `geness verify`."
                if is_changed
                else f"`{path}` lacks the change that {task.slug} verified. Commit it, or undo it under a new task."
            )
            yield Reason(Code.EVIDENCE_STALE, path, message)

    def verified_notices(self, path: str, standing: Standing) -> Iterator[Reason]:
        task, _ = self.of(path)[-1]
        if standing is Standing.UNKNOWN and task.is_completed:
            message = f"`{path}` is not as {task.slug} verified it. A rebase or a merge may be the only cause."
            yield Reason(Code.NOT_PROVEN, path, message)
        # A task that was paused had its work found uncommitted by the one that came between.
        verified = {file.content for _, file in self.of(path) if file.why == "verified"}
        for other, file in self.of(path):
            if file.content not in verified:
                excuse = _EXCUSES[file.why].format(other.slug)
                yield Reason(Code.TO_VOUCH_FOR, path, f"`{path}` {excuse}, says run.md. Only some of it is a task's.")

    def _why_outside(self, path: str) -> str:
        for task in self._others:
            if path in task.verified or task.contract.execution.covers(path):
                return f"`{path}` is in no scope but that of {task.slug}, which is {task.record.state}"
        if len(self.tasks) == 1:
            execution = self.tasks[0].contract.execution
            return scope.outside_because(execution.allowed_scope, execution.forbidden_scope, path)
        return f"`{path}` is outside the scope of every task" if self.tasks else f"`{path}` belongs to no task"


def _comes_after(claim: tuple[CommittedTask, RecordedFile], revised: CommittedTask, file: RecordedFile) -> bool:
    """Whether the claim was made after the revised task last ended.

    Times are in whole seconds, so within one the files decide.
    """
    other, its = claim
    found = its.before if its.why == "verified" else its.content
    time = other.record.last_time if its.why == "verified" else other.record.time
    return time > revised.record.last_time or (time == revised.record.last_time and found == file.content)
