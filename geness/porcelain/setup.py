from collections.abc import Sequence
from pathlib import Path

import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.install.any_agent import OTHER, install_instructions, uninstall_instructions
from geness.engine.install.commit_hook import install_commit_hook, uninstall_commit_hook
from geness.engine.install.integrations import HOSTS, Integration
from geness.engine.task.begin import check_no_active_task
from geness.engine.task.inheritance import bequeath, inherited_changes
from geness.engine.task.projects import create_project, detach_project, update_project
from geness.engine.workspace.context import Workspace
from geness.model.guidance import START
from geness.model.result import Next, Result, unchanged
from geness.model.scope import ATTRIBUTES_FILE
from geness.model.wording import phrase

_AGENTS = (*HOSTS, OTHER)
_COMMIT = Next(
    START.actor,
    START.run,
    phrase("Commit .geness/, and then start a task. {own_how} Without an agent, add `--quick`.", own_how=START.do),
)


@frozen
class Setup:
    project_id: str
    display_name: str
    root: str
    created: bool


@frozen
class Integrated:
    changes: tuple[str, ...]


def setup(workspace: Workspace, *, here: bool = False, detach: bool = False) -> Result[Setup]:
    root = workspace.find_root()
    is_new = root is None or (here and root != workspace.folder)
    # The workspace may be about to become another one, so its tasks are no part of this result.
    former, left = Workspace(workspace.folder, workspace.environment), {}
    if root and (is_new or detach):
        with former.held:
            check_no_active_task(former).require()
            left = inherited_changes(former)
    if root is None or is_new:
        root, project = create_project(workspace, here=here)
    elif detach:
        project = detach_project(workspace)
    else:
        found = Setup(workspace.project.project_id, workspace.project.display_name, str(root), created=False)
        added = f" {ATTRIBUTES_FILE} is new; commit it." if update_project(root) else ""
        return Result(
            found,
            notices=(*workspace.notices, unchanged("project", f"The project is set up already.{added}")),
            next=(Next("agent", "geness status"),),
        )
    bequeath(former, left, root, project.project_id)
    return Result(Setup(project.project_id, project.display_name, str(root), created=True), next=(_COMMIT,))


def put_in(
    workspace: Workspace, host: str, *, here: bool = False, detach: bool = False, mcp: bool | None = None
) -> Result[Integrated]:
    """Sets a host up for all projects, or `other` for this one. A git repository here becomes a project too."""
    project = None
    if host == OTHER:
        project = setup(workspace, here=here, detach=detach).data
        installed = install_instructions(Path(project.root))
    else:
        installed = Integration(workspace, host).install(mcp=mcp)
        if workspace.enclosing_repository():
            project = setup(workspace, here=here, detach=detach).data
    changes = installed.data
    if project and project.created:
        changes = (*changes, f"Made {project.root} a project. Commit its .geness/ folder.")
    return Result(Integrated(changes), notices=installed.notices, next=installed.next)


def take_out(workspace: Workspace, hosts: Sequence[str]) -> Result[Integrated]:
    results = [
        uninstall_instructions(workspace.find_root()) if host == OTHER else Integration(workspace, host).uninstall()
        for host in hosts
    ]
    changes = tuple(change for result in results for change in result.data)
    return Result(Integrated(changes), notices=tuple(notice for result in results for notice in result.notices))


def _with_hook(result: Result[Integrated], hook: Result[tuple[str, ...]]) -> Result[Integrated]:
    changes = Integrated((*result.data.changes, *hook.data))
    return Result(changes, notices=(*result.notices, *hook.notices), next=result.next)


@command("setup")
@click.option("--here", is_flag=True, help="Make this folder the root, as for one package of a monorepo.")
@click.option("--detach", is_flag=True, help="Give a fork a project id of its own.")
@click.option("--host", type=click.Choice(_AGENTS), help="Also set this agent up. `other` writes skills and AGENTS.md.")
@click.option("--mcp/--no-mcp", default=None, help="With --host: register the MCP server too, or no longer.")
@click.option("--pre-commit", is_flag=True, help="Also have git run `geness check-commit` before each commit.")
@click.option("--uninstall", is_flag=True, help="Remove what setup installed: the parts that are named, else all.")
def cli(
    workspace: Workspace,
    here: bool,
    detach: bool,
    host: str | None,
    mcp: bool | None,
    pre_commit: bool,
    uninstall: bool,
) -> Result[object]:
    """Make this git repository a project, or set up an agent."""
    if mcp is not None and uninstall:
        raise click.UsageError("--uninstall removes everything. For the MCP server alone, use --host HOST --no-mcp.")
    if mcp is not None and not host:
        raise click.UsageError("--mcp and --no-mcp go with --host.")
    if mcp is not None and host == OTHER:
        raise click.UsageError("Geness cannot edit another agent's MCP settings. Without --mcp, it prints what to add.")
    if uninstall:
        removed = take_out(workspace, [host] if host else () if pre_commit else _AGENTS)
        return _with_hook(removed, uninstall_commit_hook(workspace)) if pre_commit or not host else removed
    if host:
        installed = put_in(workspace, host, here=here, detach=detach, mcp=mcp)
        return _with_hook(installed, install_commit_hook(workspace)) if pre_commit else installed
    made = setup(workspace, here=here, detach=detach)
    return _with_hook(Result(Integrated(())), install_commit_hook(workspace)) if pre_commit else made
