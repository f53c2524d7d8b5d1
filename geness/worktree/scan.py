"""One look at the tree: git lists the names, repository by repository, and Geness hashes them."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext, suppress
from itertools import groupby
from pathlib import Path

from geness.model import scope
from geness.model.boundary.manifest import Manifest, manifest_of
from geness.model.boundary.tree import Baseline
from geness.model.result import Refusal
from geness.model.spec.contract import Execution
from geness.worktree import ignore_rules
from geness.worktree.git import Git, Repository, open_repository
from geness.worktree.hashing import Hasher
from geness.worktree.membership import Membership
from geness.worktree.nested import may_have_repositories, repositories_in
from geness.worktree.targets import is_linked_worktree

_AS_THEY_ARE = "--exclude-standard"


class Scan:
    """The files of the tree at one moment, with their content hashes.

    Without a baseline, the tree is what git tracks or does not ignore now.
    """

    def __init__(
        self,
        hasher: Hasher,
        membership: Membership,
        execution: Execution,
        baseline: Baseline | None = None,
        # Whether a rule file's present content is somebody else's legitimate work.
        is_accepted: Callable[[str], bool] = lambda _: False,
        *,
        notes_all_ignored: bool = False,
    ) -> None:
        # The tree is `base` (the baseline, else the files that the project's own repository tracks) with `difference`.
        self.base = baseline.files if baseline else Manifest([], b"")
        self.difference: dict[str, str] = {}
        self.untracked: list[str] = []
        self.ignored: dict[str, str] = {}
        self.ignored_folders: list[str] = []
        self.ignored_repositories: list[str] = []
        self.rules: dict[str, str] = {}
        # By the prefix of their paths.
        self.repositories: dict[str, Repository] = {}
        self.has_empty_submodule = False
        self._hasher = hasher
        self._membership = membership
        self._execution = execution
        self._baseline = baseline
        self._is_accepted = is_accepted
        self._notes_all_ignored = notes_all_ignored

    def of(self, repository: Repository) -> "Scan":
        self._add_repository(repository, "")
        if self._baseline:
            # A repository that was part of the tree stays so, even if it is ignored since.
            for at in sorted(self._baseline.commits):
                is_generated = at in self._baseline.ignored_repositories and self._membership.is_output(at)
                if at not in self.repositories and not is_generated and (repository.folder / at / ".git").exists():
                    self._add_repository(open_repository(repository.folder / at), at)
            if self._baseline.ignored_folders is not None:
                # The scope may name an ignored folder that the work is to make.
                named = (name for pattern in self._execution.allowed_scope for name in scope.segments(pattern)[:1])
                new = (name for name in named if not self.base.has_folder(name))
                self.ignored_folders = [*self._baseline.ignored_folders, *new]
        # The list grows with the ignored folders of each repository that is found.
        for folder in self.ignored_folders:
            self._add_ignored_repositories(repository.folder, folder)
        return self

    def _add_ignored_repositories(self, root: Path, folder: str) -> None:
        for path in repositories_in(root, self._membership, folder):
            # One that git cannot open, as when another user owns it, has no files to list.
            with suppress(Refusal):
                if f"{path}/" not in self.repositories and (inner := open_repository(root / path)).prefix == "":
                    self._add_repository(inner, f"{path}/")
                    self.ignored_repositories.append(f"{path}/")

    @property
    def tree(self) -> Manifest:
        return self.base.changed_by(self.difference)

    def _add_files(self, paths: Iterable[str], folders: list[str] | None = None) -> None:
        self.difference |= self._hasher.contents((path for path in paths if path not in self.base), folders)

    def _add_repository(self, repository: Repository, at: str) -> None:
        self.repositories[at] = repository
        folder, own = repository.folder, self._membership.own_prefixes
        wants_ignored = self._notes_all_ignored or self._execution.forbidden_scope
        # git walks the folders while the tracked files are hashed.
        listing_others = _list_others(repository, _AS_THEY_ARE)
        listing_ignored = wants_ignored and Git(folder, "ls-files", "-z", "-oi", "--directory", _AS_THEY_ARE)
        listing_tracked = Git(folder, "ls-files", "-z")
        folders: list[str] = []
        if self._baseline and not at:
            self.difference = self.base.difference_to(self._hasher.packed(self.base.paths, folders))
        tracked = _above(at, listing_tracked.names())
        staged = sorted(set(tracked).difference(self.base.paths)) if self._baseline else []
        if not self._baseline:
            # A path with a conflict is listed once for each side.
            paths = [path for path, _ in groupby(sorted(tracked)) if not path.startswith(own)]
            if at:
                self._add_files(paths, folders)
            else:
                self.base = manifest_of(paths, self._hasher.packed(paths, folders))

        others = _above(at, listing_others.names())
        rule_files = [path for path in (*tracked, *others) if path[-10:] == ".gitignore"]
        rules = ignore_rules.read_rules(repository, filter(ignore_rules.is_rule_file, _below(at, rule_files)))
        self.rules |= {at + path: text for path, text in rules.items()}
        new = self._new_paths(repository, at, rules, others, staged)
        self.untracked += new
        self._add_files((path.rstrip("/") for path in new), folders)
        if listing_ignored:
            self._add_ignored(_above(at, listing_ignored.names()))
        for path in dict.fromkeys(folders):
            self._add_folder(repository, at, path)

    def _new_paths(
        self, repository: Repository, at: str, rules: Mapping[str, str], others: list[str], staged: list[str]
    ) -> list[str]:
        """Returns the untracked and the newly staged paths that are not ignored.

        Ignored means ignored by the baseline's rules, or by an edit to them that the task may make.
        """
        leaves_out = self._membership.leaves_out
        staged = [path for path in staged if not leaves_out(path)]

        def unignored(applied: Mapping[str, str]) -> list[str]:
            as_they_are = applied == rules
            with nullcontext(_AS_THEY_ARE) if as_they_are else ignore_rules.as_option(repository, applied) as option:
                found = others if as_they_are else _above(at, _list_others(repository, option).names())
                found = [path for path in found if not leaves_out(path)]
                hidden = _ignored_among(repository, option, _below(at, found), any(staged))
            return [path for path in (*found, *staged) if path[len(at) :] not in hidden]

        if self._baseline is None:
            return unignored(rules)
        old, effective = self._rules_then_and_now(self._baseline, at, rules)
        new = unignored(effective)
        if effective != old:
            unignored_before = set(unignored(old))
            new = [path for path in new if path in unignored_before or self._execution.covers(path)]
            # An edit to the rules may hide files, but not itself.
            edited = (at + path for path in effective if effective[path] != old.get(path))
            new += sorted(set(filter(self._execution.covers, edited)).difference(new))
        return new

    def _rules_then_and_now(
        self, baseline: Baseline, at: str, present: Mapping[str, str]
    ) -> tuple[dict[str, str], dict[str, str]]:
        old = {path[len(at) :]: text for path, text in baseline.ignore_rules.items() if path.startswith(at)}
        # Rules that git does not reach in this repository, such as a submodule's, do not count as removed.
        folder = self.repositories[at].folder
        old = {path: text for path, text in old.items() if not _is_in_inner_repository(folder, path)}
        # A repository that came later is under the user's rules as they were.
        if at not in baseline.commits and ignore_rules.GLOBAL in baseline.ignore_rules:
            old[ignore_rules.GLOBAL] = baseline.ignore_rules[ignore_rules.GLOBAL]
        effective = dict(old)
        for path in filter(ignore_rules.is_rule_file, {*old, *present}):
            if old.get(path) == present.get(path):
                continue
            # The rules of a tool's own folder cannot hide anything that would be part of the tree.
            if self._membership.leaves_out(at + path):
                old[path] = effective[path] = present.get(path, "")
            elif self._execution.covers(at + path) or self._is_accepted(at + path):
                effective[path] = present.get(path, "")
        return _without_empty(old), _without_empty(effective)

    def _add_ignored(self, paths: list[str]) -> None:
        files = (path for path in paths if not path.endswith("/") and not self._membership.leaves_out(path))
        if self._notes_all_ignored:
            self.ignored |= self._hasher.contents(files)
            folders = (path[:-1] for path in paths if path.endswith("/"))
            self.ignored_folders += (path for path in folders if may_have_repositories(self._membership, path))
        else:
            forbidden = self._execution.forbidden_scope
            self._add_files(path for path in files if scope.matches(forbidden, path))

    def _add_folder(self, outer: Repository, at: str, path: str) -> None:
        folder = outer.folder / path[len(at) :]
        if not os.path.lexists(folder / ".git"):
            # git does not look inside a submodule that is not checked out.
            self.has_empty_submodule = True
            inside = (f"{path}/{file.relative_to(folder)}" for file in folder.rglob("*"))
            self._add_files(file for file in inside if not self._membership.leaves_out(file))
            return
        inner = open_repository(folder)
        # Another worktree of this repository is a workspace of its own.
        if not (is_linked_worktree(folder) and inner.common_dir == outer.common_dir):
            self._add_repository(inner, f"{path}/")


def _list_others(repository: Repository, rules: str) -> Git:
    # The negation also lists each .gitignore that hides itself.
    return Git(repository.folder, "ls-files", "-z", "--others", rules, "--exclude=!.gitignore")


def _ignored_among(repository: Repository, rules: str, others: list[str], any_staged: bool) -> set[str]:
    """Returns the paths that git listed although they are ignored: rule files, and what `git add --force` staged."""
    listings = [Git(repository.folder, "ls-files", "-z", "-ci", rules)] if any_staged else []
    if rule_files := list(filter(ignore_rules.is_rule_file, others)):
        listings.append(Git(repository.folder, "ls-files", "-z", "-oi", rules, "--", *rule_files))
    return {name for listing in listings for name in listing.names()}


def _without_empty(rules: Mapping[str, str]) -> dict[str, str]:
    return {path: text for path, text in rules.items() if text}


def _above(prefix: str, names: list[str]) -> list[str]:
    return [prefix + name for name in names] if prefix else names


def _below(prefix: str, paths: Iterable[str]) -> list[str]:
    return [path[len(prefix) :] for path in paths]


def _is_in_inner_repository(folder: os.PathLike[str], rule_path: str) -> bool:
    names = rule_path.split("/")[:-1]
    return any(os.path.lexists(os.path.join(folder, *names[:end], ".git")) for end in range(1, len(names) + 1))
