import click
from attrs import frozen

from geness.model.guidance import START
from geness.model.result import Next, Result, unchanged
from geness.plumbing.begin import check_no_active_task
from geness.plumbing.command import command
from geness.plumbing.projects import create_project, detach_project
from geness.plumbing.workspace import Workspace

_COMMIT = Next(START.actor, START.run, f"Commit .geness/project.json when it suits you. {START.do}")


@frozen
class Setup:
    project_id: str
    display_name: str
    root: str
    created: bool


def setup(workspace: Workspace, *, here: bool = False, detach: bool = False) -> Result[Setup]:
    root = workspace.find_root()
    is_new = root is None or (here and root != workspace.folder)
    if root and (is_new or detach):
        # The workspace is about to become another one, so its tasks are no part of this result.
        former = Workspace(workspace.folder, workspace.environment)
        with former.held:
            check_no_active_task(former).require()
    if root is None or is_new:
        root, project = create_project(workspace, here=here)
    elif detach:
        project = detach_project(workspace)
    else:
        found = Setup(workspace.project.project_id, workspace.project.display_name, str(root), created=False)
        return Result(
            found,
            notices=(unchanged("project", "The project is set up already."),),
            next=(Next("agent", "geness status"),),
        )
    return Result(Setup(project.project_id, project.display_name, str(root), created=True), next=(_COMMIT,))


@command("setup")
@click.option("--here", is_flag=True, help="Make this folder the root, as for one package of a monorepo.")
@click.option("--detach", is_flag=True, help="Give a fork a project id of its own.")
def cli(workspace: Workspace, here: bool, detach: bool) -> Result[Setup]:
    """Make this git repository a Geness project."""
    return setup(workspace, here=here, detach=detach)
