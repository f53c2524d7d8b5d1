"""Taking a task's baseline, and comparing the tree with it."""

import os
from collections.abc import Callable, Iterator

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
from geness.worktree.upstream import checked_out_since, not_checked_out, pulled_contents


def take_baseline(repository: Repository, hasher: Hasher, membership: Membership) -> Baseline:
    scan = Scan(hasher, membership, Execution(), notes_all_ignored=True).of(repository)
    untracked = [path for path in scan.untracked if path in scan.difference]
    modified = (at + path for at, inner in scan.repositories.items() for path in _modified(inner))
    return Baseline(
        files=scan.tree,
        commits={at: inner.head or "" for at, inner in scan.repositories.items()},
        untracked=untracked,
        dirty=sorted({*untracked, *modified}),
        ignored=scan.ignored,
        ignore_rules=scan.rules,
        is_partial=scan.has_empty_submodule or bool(not_checked_out(repository)),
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
    difference = scan.difference | hasher.contents(forbidden) | dict.fromkeys(outputs, ABSENT)
    files = baseline.files.changed_by(difference)

    changes, earlier = {}, {}
    for path in sorted({*difference, *pulled, *forbidden} - outputs):
        content = files.get(path, ABSENT)
        before = pulled.get(path, baseline.files.get(path) or baseline.ignored.get(path, ABSENT))
        if content == ABSENT and path not in baseline.files and _is_left_out(repository, membership, path):
            continue
        if content != before and not tree.is_anothers(task, path, content):
            changes[path], earlier[path] = content, task.others_work.get(path, before)

    added = {path for path in changes if not (pulled.get(path) or path in baseline.files or path in baseline.ignored)}
    from_git = checked_out_since(repository, baseline, hasher, added)
    if ABSENT in changes.values():
        from_git |= {path for path in not_checked_out(repository) if changes.get(path) == ABSENT}
    changes = {path: content for path, content in changes.items() if path not in from_git}
    before_changes = {path: earlier[path] for path in changes}
    return Work(files.tree_id(), changes, frozenset(added), len(files), difference, before_changes, origins)


def _is_left_out(repository: Repository, membership: Membership, path: str) -> bool:
    """Whether a pulled file is missing from the tree by rule, rather than deleted."""
    return path.startswith(membership.own_prefixes) or os.path.lexists(repository.folder / path)


def _modified(repository: Repository) -> Iterator[str]:
    options = ("--porcelain=v1", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all")
    status = Git(repository.folder, "status", *options, "--", ".", blanked=local_filters(repository.folder))
    for entry in status.names():
        yield entry[3 + len(repository.prefix) :]
