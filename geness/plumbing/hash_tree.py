from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.task.observe import observe
from geness.engine.task.trees import files_without_task
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.result import Result, require_none


@frozen
class Tree:
    tree: str
    files: int


def hash_tree(workspace: Workspace) -> Result[Tree]:
    """Returns the digest of the project's files. Under an unfinished task, it is the tree that evidence would name."""
    task = workspace.find_task()
    if task is None or task.state in lifecycle.ENDED:
        files = files_without_task(workspace)
        return Result(Tree(files.tree_id(), len(files)))
    situation = observe(workspace)
    require_none(situation.lost)
    return Result(Tree(situation.work.tree, situation.work.files))


@command("hash-tree")
def cli(workspace: Workspace) -> Result[Tree]:
    """Give the digest of the project's files."""
    return hash_tree(workspace)
