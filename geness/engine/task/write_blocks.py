"""Putting a contract or a plan from a FILE into the task's own document."""

from collections.abc import Callable

from geness.engine.task.away import require_within_reach
from geness.engine.workspace.context import Workspace
from geness.model.documents import drafts
from geness.model.formats.blocks import with_block
from geness.model.formats.readers import block_body, read_contract, read_plan
from geness.model.formats.text import Text, decode
from geness.model.spec.contract import Contract
from geness.model.spec.plan import Plan
from geness.model.task import Task
from geness.store import files
from geness.store.documents import read_document


def write_contract(workspace: Workspace, given: Text) -> None:
    _write_block(workspace, given, "contract", "spec.md", read_contract, drafts.spec)


def write_plan(workspace: Workspace, given: Text) -> None:
    _write_block(workspace, given, "plan", "plan.md", read_plan, drafts.plan)


def _write_block(
    workspace: Workspace,
    given: Text,
    block: str,
    name: str,
    read: Callable[[Text], Contract | Plan],
    draft: Callable[[Task, str], str],
) -> None:
    task = workspace.task()
    body = block_body(given, block, read(given))
    text = read_document(workspace.root, task, name)
    text = text or Text(f"{task.folder}/{name}", draft(task, workspace.runtime.ledger(task.id)[0].text))
    content = with_block(text, block, body).encoded()
    # Nothing is written that could not be read back.
    read(decode(content, text.source))
    path = workspace.root / text.source
    require_within_reach(workspace, workspace.task())
    path.parent.mkdir(parents=True, exist_ok=True)
    files.replace_if_changed(path, content)
