from collections import Counter

import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.task.begin import check_no_active_task
from geness.engine.task.documents import write_documents
from geness.engine.task.history import read_request
from geness.engine.task.tasks import create_task
from geness.engine.workspace.context import Workspace
from geness.model.codes import Code
from geness.model.result import Reason, Result, unchanged
from geness.model.wording import counted, listed
from geness.plumbing.acquire_lease import acquire_lease
from geness.plumbing.check_brief import check_brief


@frozen
class Imported:
    format: str
    spec: str
    plan: str
    requirements: int
    scenarios: int
    source_tasks: int
    open: tuple[str, ...]
    defects: int = 0


def import_(workspace: Workspace, path: str) -> Result[Imported]:
    # Listing the commands, for help or for Tab, should not load a Markdown parser.
    from geness.features.importing.documents import unread_files
    from geness.features.importing.draft import draft_of
    from geness.features.importing.folders import drafted_documents, read_import, with_standing_defaults, write_drafts

    source, origin = read_import(workspace, path)
    draft = with_standing_defaults(workspace, draft_of(source, origin))
    drafted = drafted_documents(source, origin, draft, workspace.root)
    # The request counts as the user's word, so it holds nothing of the source's text.
    request = workspace.portable(f"Carry out the {source.noun} {origin.path}")
    task, notices = workspace.active_task(), []
    if task and read_request(workspace, task).text == request:
        workspace.select(task.id)
        acquire_lease(workspace).require()
        notices.append(unchanged(task.id, "The active task was imported from here. To import anew, cancel it first."))
    else:
        check_no_active_task(workspace).require()
        task = create_task(workspace, request, quick=False, name=origin.name, entries=draft.entries)
    write_drafts(workspace, task, drafted)
    write_documents(workspace)

    others = unread_files(source, origin)
    parts = [f"the other text of {counted(len(source.left), 'section')}"] if source.left else []
    if parts or others:
        message = f"The draft leaves out {listed([*others, *parts])}. The end of the task's spec.md lists each."
        notices.append(Reason(Code.NOT_IMPORTED, origin.path, message))
    kinds = Counter(claim.kind for claim in (*source.claims, *source.background))
    imported = Imported(
        format=source.tool,
        spec=f"{task.folder}/spec.md",
        plan=f"{task.folder}/plan.md",
        requirements=kinds["requirement"] + kinds["story"],
        scenarios=kinds["scenario"],
        source_tasks=len(source.chores),
        open=check_brief(workspace).data.open,
        defects=kinds["defect"],
    )
    return Result(imported, notices=tuple(notices))


@command("import", changes=True)
@click.argument("path")
def cli(workspace: Workspace, path: str) -> Result[Imported]:
    """Start a task from an OpenSpec, Spec Kit or Kiro spec.

    PATH is its folder, such as openspec/changes/NAME, specs/001-NAME or .kiro/specs/NAME. Requirements
    and scenarios become draft criteria, tasks become draft steps, and what is missing becomes open questions.
    """
    return import_(workspace, path)
