"""Writing a task's documents from the runtime."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import evolve, frozen

from geness.engine.task.away import out_of_reach, require_within_reach
from geness.engine.task.history import first_completion
from geness.engine.workspace.context import Workspace
from geness.model.documents import drafts
from geness.model.documents.interview import interview
from geness.model.documents.run import HISTORY_LINES, run
from geness.model.documents.verification import verification
from geness.model.formats.blocks import the_block, with_block
from geness.model.formats.readers import read_contract, read_plan
from geness.model.formats.text import Text
from geness.model.lifecycle import State
from geness.model.record import Record, read_record, record_of
from geness.model.result import Refusal, Result
from geness.model.spec.receipt import Receipt
from geness.model.task import Event, Task
from geness.store import files
from geness.store.baselines import load_baseline
from geness.store.documents import read_document


@frozen
class Documents:
    written: tuple[str, ...]


def write_documents(workspace: Workspace, *, force: bool = False) -> Result[Documents]:
    """Writes the task's generated documents, and writes spec.md and plan.md anew if they are gone.

    With `force`, it writes them even if git keeps newer ones elsewhere.
    """
    task = workspace.task()
    require_within_reach(workspace, task, even_if_moved=force)
    folder = workspace.root / task.folder
    folder.mkdir(parents=True, exist_ok=True)
    request = workspace.runtime.ledger(task.id)[0].text
    restored = [name for name in ("spec.md", "plan.md") if not (folder / name).is_file()]
    for name in restored:
        draft = drafts.spec if name == "spec.md" else drafts.plan
        files.replace(folder / name, draft(task, request).encode())
    return Result(Documents(tuple(f"{task.folder}/{name}" for name in dict.fromkeys([*restored, *_write(workspace)]))))


def write_projections(workspace: Workspace) -> list[str]:
    """Updates what Geness owns in the task's folder, unless git has put that out of reach."""
    return [] if out_of_reach(workspace, workspace.task()) else _write(workspace)


def _write(workspace: Workspace) -> list[str]:
    # The transaction keeps a slower process from writing an older state over a newer one.
    with workspace.transaction():
        task = workspace.task()
        folder = workspace.root / task.folder
        if not folder.is_dir():
            return []
        return [
            name
            for name, content in _projections(workspace, task)
            # Only the user's own text cannot be written again after a power cut.
            if files.replace_if_changed(folder / name, content, durable=name in ("spec.md", "plan.md"))
        ]


def stale_projections(workspace: Workspace) -> list[str]:
    folder = workspace.root / (task := workspace.task()).folder
    projections = _projections(workspace, task) if folder.is_dir() and not out_of_reach(workspace, task) else ()
    return [name for name, content in projections if not files.holds(folder / name, content)]


def _projections(workspace: Workspace, task: Task) -> Iterator[tuple[str, bytes]]:
    runtime = workspace.runtime
    ledger = runtime.ledger(task.id)
    request = ledger[0].text
    for name, receipt in (("spec.md", task.contract_receipt), ("plan.md", task.plan_receipt)):
        # A document that cannot be read is left as it is; the gates say what is wrong with it.
        with suppress(Refusal):
            text = read_document(workspace.root, task, name)
            if text is None and name == "plan.md" and task.plan.is_derived:
                text = Text(name, drafts.plan(task, request))
            if text:
                yield name, _with_receipt(_tidied(task, name, text), receipt)
    yield "interview.md", interview(task, ledger).encode()
    yield "verification.md", verification(task, request, runtime.evidence(task.id)).encode()
    events = runtime.events(task.id, HISTORY_LINES)
    yield "run.md", run(task, request, events, _record(workspace, task, events)).encode()


def _record(workspace: Workspace, task: Task, events: Sequence[Event]) -> Record:
    runtime = workspace.runtime
    baseline = load_baseline(runtime.task_folder(task.id), task.baseline_digest)
    difference = runtime.tree(task.id, task.verified_tree) if task.set_aside else None
    latest = next((event.at for event in events if event.revision == task.revision), task.created_at)
    time = first_completion(workspace, task) or latest
    record = record_of(task, time, baseline, difference or {})
    if baseline is None and record.has_ended:
        # `gc` has pruned the baseline, so only the document still has its hashes.
        with suppress(Refusal):
            text = read_document(workspace.root, task, "run.md")
            if text and (written := read_record(text)).revisions == record.revisions and written.time == time:
                return evolve(record, commit=written.commit, files=written.files)
    return record


def _tidied(task: Task, name: str, text: Text) -> Text:
    """Returns a completed task's document without the draft's hints, which are of no use to a reviewer."""
    if task.state is not State.COMPLETED or not task.completed_at:
        return text
    block, read = ("contract", read_contract) if name == "spec.md" else ("plan", read_plan)
    with suppress(Refusal):
        body = the_block(text, block).body
        tidied = text if (kept := drafts.without_hints(body, task)) == body else with_block(text, block, kept)
        # What looks like a hint may be a line of the user's own text.
        return tidied if read(tidied) == read(text) else text
    return text


def _with_receipt(text: Text, receipt: Receipt | None) -> bytes:
    return with_block(text, "receipt", drafts.receipt_body(receipt) if receipt else None).encoded()
