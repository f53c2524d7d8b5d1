"""Takes a task's baseline and compares the tree with it, using the workspace's stat cache."""

from array import array
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial

from geness.engine.task.others import without_others_work
from geness.engine.workspace.context import Workspace
from geness.hosts.placeholders import HOSTS_OWN_FILES, PLACEHOLDERS
from geness.model.boundary.manifest import ABSENT, Contents, Manifest
from geness.model.boundary.tree import Work
from geness.model.spec.contract import Contract
from geness.model.task import Task
from geness.store import baselines, stat_cache
from geness.worktree.hashing import Hasher, content_of
from geness.worktree.membership import Membership
from geness.worktree.originals import present_bytes
from geness.worktree.scan import Scan
from geness.worktree.survey import survey, take_baseline


def compare_tree(workspace: Workspace, task: Task, contract: Contract) -> Work | None:
    """Returns the task's work, or None where its baseline is lost."""
    basis = (task.id, task.baseline_digest, contract, task.adopted, task.others_work, task.set_aside)
    return workspace.tree_cache.work(basis, partial(_compare, workspace, task, contract))


def files_without_task(workspace: Workspace) -> Manifest:
    with _hasher(workspace) as hasher:
        scan = Scan(hasher, membership_of(workspace, Contract(), ()), Contract().execution)
        return scan.of(workspace.repository).tree


def scan_files(workspace: Workspace) -> Manifest:
    """Returns the project's files as `files_without_task` does, but needs no home, and so hashes every file."""
    hasher = Hasher(workspace.root, array("q"), b"")
    return Scan(hasher, membership_of(workspace, Contract(), ()), Contract().execution).of(workspace.repository).tree


def write_baseline(workspace: Workspace, task_id: str) -> str:
    folder = workspace.runtime.task_folder(task_id)
    with _hasher(workspace) as hasher:
        baseline = take_baseline(workspace.repository, hasher, membership_of(workspace, Contract(), ()))
    keep_files(workspace, task_id, {path: baseline.files.get(path, ABSENT) for path in baseline.dirty})
    return baselines.save_baseline(folder, baseline)


def keep_files(workspace: Workspace, task_id: str, contents: Contents) -> None:
    """Stores the bytes of these files for a later comparison. It skips a file that has changed since it was hashed."""
    for path, content_id in contents.items():
        content = present_bytes(workspace.root, path) if content_id.startswith(("f", "x")) else None
        if content is not None and content_of(content_id[0], content) == content_id:
            baselines.keep_bytes(workspace.runtime.task_folder(task_id), content_id, content)


def keep_moved_originals(workspace: Workspace, task_id: str, work: Work) -> None:
    """Stores the old versions of files that Geness made by merging, since no commit has them."""
    for content in work.before.values():
        if isinstance(origin := work.origins.get(content), bytes):
            baselines.keep_bytes(workspace.runtime.task_folder(task_id), content, origin)


def _compare(workspace: Workspace, task: Task, contract: Contract) -> Work | None:
    folder = workspace.runtime.task_folder(task.id)
    baseline = baselines.load_baseline(folder, task.baseline_digest)
    if baseline is None:
        return None
    membership = membership_of(workspace, contract, baseline.files)
    with _hasher(workspace) as hasher:
        kept_bytes = partial(baselines.kept_bytes, folder)
        work = survey(workspace.repository, hasher, membership, task, contract.execution, baseline, kept_bytes)
    return without_others_work(workspace, task, baseline, work)


def membership_of(workspace: Workspace, contract: Contract, known: Collection[str]) -> Membership:
    return Membership(workspace.root, workspace.home, contract, PLACEHOLDERS, HOSTS_OWN_FILES, known)


@contextmanager
def _hasher(workspace: Workspace) -> Iterator[Hasher]:
    path = stat_cache.cache_path(workspace.runtime.folder, workspace.root)
    hasher = Hasher(workspace.root, *stat_cache.load_cache(path))
    yield hasher
    if contents := hasher.contents_to_cache():
        stat_cache.save_cache(path, hasher.keys, contents)
