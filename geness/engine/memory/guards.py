"""Bringing the guards of enforced lessons into the task's contract."""

from geness.engine.memory.lookup import open_memory, settle
from geness.engine.task.written import contract_in
from geness.engine.workspace.context import Workspace
from geness.model.formats.insertion import with_criteria
from geness.model.formats.readers import read_contract
from geness.model.formats.text import decode
from geness.model.memory.evaluator import evaluate
from geness.model.memory.guards import guard_reasons, missing_guards, restoring_guards
from geness.model.result import require_none
from geness.store import files
from geness.store.documents import read_document


def add_guards(workspace: Workspace) -> None:
    """Adds the missing guards of enforced lessons to the contract in spec.md.

    A contract that is still as the user approved it gains none. It gains them with its next change.
    """
    task, contract = workspace.task(), contract_in(workspace, None)
    # The gate holds a draft that has no criterion yet, and a guard must not stand in for one.
    if not contract.required_criteria:
        return
    guards = restoring_guards(contract, task.contract) if task.contract_receipt else None
    if guards is None:
        settle(workspace)
        with open_memory(workspace) as memory:
            enforced = evaluate(memory.ask(lambda index: index.events(index.enforced())))
        require_none(guard_reasons(contract, task.contract, enforced))
        guards = missing_guards(contract, enforced)
    if guards and (text := read_document(workspace.root, task, "spec.md")):
        content = with_criteria(text, guards).encoded()
        # Nothing is written that could not be read back.
        read_contract(decode(content, text.source))
        files.replace(workspace.root / text.source, content)
