from collections.abc import Iterator
from contextlib import suppress

from attrs import frozen

from geness.model.documents import drafts
from geness.model.documents.interview import interview
from geness.model.documents.run import HISTORY_LINES, run
from geness.model.documents.verification import verification
from geness.model.formats.blocks import with_block
from geness.model.formats.text import Text
from geness.model.result import Refusal, Result
from geness.model.task import Receipt, Task
from geness.plumbing.command import command
from geness.plumbing.workspace import Workspace
from geness.store import files
from geness.store.documents import read_document


@frozen
class Documents:
    written: tuple[str, ...]


def write_documents(workspace: Workspace) -> Result[Documents]:
    """Also writes spec.md and plan.md anew where they are gone."""
    task = workspace.task()
    folder = workspace.root / task.folder
    folder.mkdir(parents=True, exist_ok=True)
    request = workspace.runtime.ledger(task.id)[0].text
    restored = [name for name in ("spec.md", "plan.md") if not (folder / name).is_file()]
    for name in restored:
        draft = drafts.spec if name == "spec.md" else drafts.plan
        files.replace(folder / name, draft(task, request).encode())
    return Result(
        Documents(tuple(f"{task.folder}/{name}" for name in dict.fromkeys([*restored, *write_projections(workspace)])))
    )


def write_projections(workspace: Workspace) -> list[str]:
    """Updates what Geness owns in the task's folder. A folder that is away, as on another branch, stays so."""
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
                yield name, _with_receipt(text, receipt)
    yield "interview.md", interview(task, ledger).encode()
    yield "verification.md", verification(task, request, runtime.evidence(task.id)).encode()
    yield "run.md", run(task, request, runtime.events(task.id, HISTORY_LINES)).encode()


def _with_receipt(text: Text, receipt: Receipt | None) -> bytes:
    return with_block(text, "receipt", drafts.receipt_body(receipt) if receipt else None).encoded()


@command("write-documents")
def cli(workspace: Workspace) -> Result[Documents]:
    """Rebuild the task's documents from the runtime.

    A lost spec.md or plan.md comes back as it was last approved, or as a new draft.
    """
    return write_documents(workspace)
