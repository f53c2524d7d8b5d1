"""Taking a task's baseline, and comparing the tree with it."""

import os
from collections.abc import Callable

from geness.model import scope
from geness.model.boundary import tree
from geness.model.boundary.manifest import ABSENT
from geness.model.boundary.tree import Baseline, Work
from geness.model.spec.contract import Execution
from geness.model.task import Task
from geness.worktree.git import Git, Repository, local_filters
from geness.worktree.hashing import Hasher
from geness.worktree.membership import Membership
from geness.worktree.scan import Scan
from geness.worktree.upstream import as_committed, checked_out_since, not_checked_out, pulled_contents, unlike_the_index


def take_baseline(repository: Repository, hasher: Hasher, membership: Membership) -> Baseline:
    scan = Scan(hasher, membership, Execution(), notes_all_ignored=True).of(repository)
    untracked = [path for path in scan.untracked if path in scan.difference]
    modified = (at + path for at, inner in scan.repositories.items() for path in uncommitted_paths(inner, new=False))
    hidden = (path for at, inner in scan.repositories.items() for path in unlike_the_index(inner, at, hasher))
    return Baseline(
        files=scan.tree,
        commits={at: inner.head or "" for at, inner in scan.repositories.items()},
        untracked=untracked,
        dirty=sorted({*untracked, *modified, *hidden}),
        ignored=scan.ignored,
        ignore_rules=scan.rules,
        is_partial=scan.has_empty_submodule or bool(not_checked_out(repository)),
        ignored_folders=scan.ignored_folders,
        ignored_repositories=scan.ignored_repositories,
    )


def survey(
    repository: Repository,
    hasher: Hasher,
    membership: Membership,
    task: Task,
    execution: Execution,
    baseline: Baseline,
    kept_bytes: Callable[[str], bytes | None],
) -> Work:
    pulled, origins = pulled_contents(repository, baseline, hasher, kept_bytes)

    def is_accepted(path: str) -> bool:
        content = hasher.contents([path]).get(path, ABSENT)
        return (
            pulled.get(path) == content
            or tree.is_anothers(task, path, content)
            or bool(checked_out_since(repository, baseline, hasher, [path]))
        )

    scan = Scan(hasher, membership, execution, baseline, is_accepted).of(repository)
    # A forbidden file stays in the tree even if its ignore rule goes.
    forbidden = [path for path in baseline.ignored if scope.matches(execution.forbidden_scope, path)]
    forbidden = [path for path in forbidden if not membership.is_output(path)]
    outputs = set(filter(membership.is_output, baseline.untracked))
    if generated := tuple(at for at in baseline.ignored_repositories if membership.is_output(at)):
        outputs |= {path for path in baseline.files if path.startswith(generated)}
    difference = scan.difference | hasher.contents(forbidden) | dict.fromkeys(outputs, ABSENT)
    files = baseline.files.changed_by(difference)

    changes, earlier = {}, {}
    for path in sorted({*difference, *pulled, *forbidden} - outputs):
        content = files.get(path, ABSENT)
        before = pulled.get(path, baseline.files.get(path) or baseline.ignored.get(path, ABSENT))
        if content == ABSENT and path not in baseline.files and _is_left_out(repository, membership, path):
            continue
        if path.startswith(membership.own_prefixes) or _is_project_file_only_moved(baseline, path, before, content):
            continue
        if content != before and not tree.is_anothers(task, path, content):
            changes[path], earlier[path] = content, task.others_work.get(path, before)

    added = {path for path in changes if not (pulled.get(path) or path in baseline.files or path in baseline.ignored)}
    from_git = checked_out_since(repository, baseline, hasher, added)
    if ABSENT in changes.values():
        from_git |= {path for path in not_checked_out(repository) if changes.get(path) == ABSENT}
    if strays := [path for path in changes if changes[path] and path not in added and not execution.covers(path)]:
        unmoved = [path for path in strays if earlier[path] == baseline.files.get(path)]
        from_git |= as_committed(repository.folder, baseline, hasher, unmoved)
    changes = {path: content for path, content in changes.items() if path not in from_git}
    before_changes = {path: earlier[path] for path in changes}
    return Work(files.tree_id(), changes, frozenset(added), len(files), difference, before_changes, origins)


def _is_left_out(repository: Repository, membership: Membership, path: str) -> bool:
    """Whether a pulled file is missing from the tree by rule, rather than deleted."""
    return path.startswith(membership.own_prefixes) or os.path.lexists(repository.folder / path)


def _is_project_file_only_moved(baseline: Baseline, path: str, before: str, content: str) -> bool:
    """Whether the path is Geness's project file, and it only came or went, or was untracked at the start.

    Until every branch has it, it comes and goes with a switch, a stash or `git clean`.
    """
    return path == scope.PROJECT_FILE and (ABSENT in (before, content) or path in baseline.untracked)


def uncommitted_paths(repository: Repository, *, new: bool = True) -> set[str]:
    untracked = f"--untracked-files={'all' if new else 'no'}"
    options = ("--porcelain=v1", "-z", untracked, "--no-renames", "--ignore-submodules=all")
    status = Git(repository.folder, "status", *options, "--", ".", blanked=local_filters(repository.folder))
    return {entry[3 + len(repository.prefix) :] for entry in status.names()}
