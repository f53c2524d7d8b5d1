"""What HEAD adds to a base. Only the two ends count, so a rebase or a squash changes nothing."""

from collections.abc import Iterator
from functools import cached_property
from shlex import quote
from typing import NamedTuple

from geness.model.boundary.manifest import ABSENT
from geness.model.codes import Code
from geness.model.result import Next, Refusal, refusal
from geness.model.scope import TASKS_FOLDER
from geness.model.wording import as_argument
from geness.worktree.git import Git, Repository, fetch_advice, has_commit
from geness.worktree.hashing import content_of
from geness.worktree.originals import lfs_digest
from geness.worktree.upstream import KINDS, SUBMODULE, BlobChange, changes_between, merged_bytes, read_blob

_MOST_VERSIONS = 30


class Edit(NamedTuple):
    # The prefix of the submodule that has it, or "".
    within: str
    # Each blob is None where there is no such file.
    old: str | None
    new: str | None
    old_kind: str

    @property
    def what_happened(self) -> str:
        return "added" if self.old is None else "deleted" if self.new is None else "changed"


class Branch:
    """The commits and the file changes that HEAD adds to a base. Paths are below the repository's `folder`."""

    def __init__(self, repository: Repository, ref: str, command: str = "audit") -> None:
        self._root, self._ref, self._command = repository.folder, ref, command
        self._repository = repository
        self.base = self._commit_named(ref)
        self.head = repository.head or self.base
        fork = self._fork_with(self.base) if repository.head else None
        if fork is None:
            raise self._unrelated()
        self.fork = fork
        self._require_objects()
        self.edits = dict(self._edits("", fork, self.head))

    def commits_behind(self) -> int:
        return int(Git(self._root, "rev-list", "--count", f"{self.head}..{self.base}", "--").lines()[0])

    def changed_elsewhere(self) -> list[str]:
        """Returns the changed paths of a monorepo that are outside this project, from the top level."""
        top, prefix = self._repository.top_level, self._repository.prefix
        changes = changes_between(top, self.fork, self.head) if prefix else ()
        return [change.path for change in changes if not change.path.startswith(prefix)]

    def uncommitted(self) -> list[str]:
        options = ("--porcelain=v1", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=untracked")
        # Unlike other commands, an audit runs within its caller's sandbox, so the clone's own filters may run.
        status = Git(self._root, "status", *options, "--", ".")
        return [entry[3 + len(self._repository.prefix) :] for entry in status.names()]

    def names_in(self, commit: str, folder: str) -> list[str]:
        listing = Git(self._root, "ls-tree", "-z", "--name-only", commit, "--", f"{folder}/")
        return [path.rpartition("/")[2] for path in listing.names()]

    def read(self, commit: str, path: str) -> bytes | None:
        return Git(self._root, "cat-file", "blob", f"{commit}:./{path}").output_if_successful()

    def old_bytes(self, path: str) -> bytes | None:
        edit = self.edits.get(path)
        return self._blob(edit.within, edit.old) if edit else self._unedited(path)

    def new_bytes(self, path: str) -> bytes | None:
        edit = self.edits.get(path)
        return self._blob(edit.within, edit.new) if edit else self._unedited(path)

    def earlier_versions(self, path: str) -> Iterator[tuple[str, bytes]]:
        """Yields a task's document as the branch's own commits had it, where they have not been squashed."""
        for commit in self._commits_by_document.get(path, [])[:_MOST_VERSIONS]:
            if (content := self.read(commit, path)) is not None:
                yield commit, content

    def had_at(self, commit: str, path: str) -> bool:
        """Whether the file is as it was at that commit, as far as the clone has the commit."""
        return has_commit(self._root, commit) and self.read(commit, path) == self.new_bytes(path)

    def base_left_alone(self, commit: str, path: str) -> bool:
        """Whether the base is known not to have changed the file since that commit forked from it."""
        then = self._fork_with(commit, self.fork) if has_commit(self._root, commit) else None
        return then is not None and self.read(then, path) == self.read(self.fork, path)

    def unrebased(self, path: str) -> Iterator[tuple[bytes, bytes | None]]:
        """Yields each older version of the base's file, with the branch's change put back on it.

        The second of the pair is None for a conflict.
        """
        present = self.new_bytes(path)
        newest = self._blob_id(self.fork, path)
        for commit in self._commits_that_changed(path, self.fork):
            if blob := self._blob_id(commit, path):
                undoing = BlobChange(path, "100644", newest, blob)
                yield read_blob(self._root, blob), merged_bytes(self._root, undoing, present)

    @cached_property
    def _commits_by_document(self) -> dict[str, list[str]]:
        """The branch's commits that changed each file of a task's folder, the newest first."""
        commits = Git(self._root, "rev-list", f"{self.fork}..{self.head}", "--", TASKS_FOLDER).lines()
        options = ("--stdin", "-r", "-c", "-z", "--root", "--name-only", "--no-renames")
        changes = Git(
            self._root, "diff-tree", *options, "--", TASKS_FOLDER, stdin="".join(f"{one}\n" for one in commits)
        )
        found: dict[str, list[str]] = {}
        commit = ""
        for name in changes.names():
            if "/" in name:
                found.setdefault(name.removeprefix(self._repository.prefix), []).append(commit)
            else:
                commit = name
        return found

    def _commit_named(self, ref: str) -> str:
        found = Git(self._root, "rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if (commit := (found.output_if_successful() or b"").decode().strip()).isalnum():
            return commit
        remotes = Git(self._root, "remote").lines()
        remote = next((name for name in remotes if ref.startswith(f"{name}/")), next(iter(remotes), None))
        if remote is None or not ref or ref.startswith("-"):
            raise refusal(Code.INVALID_INPUT, ref, f"`{ref}` names no commit here. Give a branch, a tag or a commit.")
        name = ref.removeprefix(f"{remote}/")
        again = Next("agent", f"geness {self._command} --base={quote(f'{remote}/{name}')}")
        if has_commit(self._root, f"refs/remotes/{remote}/{name}"):
            raise refusal(Code.INVALID_INPUT, ref, f"This clone has no `{ref}`, but it has `{remote}/{name}`.", again)
        source = as_argument(remote, f"{name}:refs/remotes/{remote}/{name}")
        fetch = f"git fetch {'--unshallow ' if self._is_shallow() else ''}{source}"
        message = f"This clone has no `{ref}`. If it is a branch, fetch it with `{fetch}`."
        raise refusal(Code.INVALID_INPUT, ref, message, again)

    def _require_objects(self) -> None:
        if advice := fetch_advice(self._root):
            for revisions in (["--no-walk", self.fork], [f"{self.fork}..{self.head}"]):
                listing = Git(self._root, "rev-list", "--objects", "--missing=print", *revisions, "--")
                if (found := listing.output_if_successful()) is None or b"\n?" in found:
                    raise refusal(
                        Code.GIT_FAILED, self._ref, f"Files of the branch or of its base are not here. {advice}"
                    )

    def _unrelated(self) -> Refusal:
        if not self._is_shallow():
            message = f"`{self._ref}` shares no history with HEAD. Give the branch that this one is to be merged into."
            return refusal(Code.INVALID_INPUT, self._ref, message)
        message = (
            f"This clone is shallow, and ends before the branch forks from `{self._ref}`. "
            "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`."
        )
        return refusal(Code.GIT_FAILED, self._ref, message)

    def _is_shallow(self) -> bool:
        return Git(self._root, "rev-parse", "--is-shallow-repository").lines() == ["true"]

    def _fork_with(self, commit: str, other: str = "HEAD") -> str | None:
        return next(iter(Git(self._root, "merge-base", commit, other).lines(ok=(0, 1))), None)

    def _edits(self, within: str, old: str | None, new: str) -> Iterator[tuple[str, Edit]]:
        """Yields each file that differs between two commits, with its edit.

        A submodule's new commit stands for the files that it changes.
        """
        folder = self._root / within
        old_modes = {change.path: change.mode for change in changes_between(folder, new, old)} if old else {}
        for change in changes_between(folder, old, new):
            path, old_mode = within + change.path, old_modes.get(change.path, "")
            if change.mode != SUBMODULE or change.new is None:
                # What a removed submodule held is not in this repository.
                before = "" if old_mode == SUBMODULE else change.old
                yield path, Edit(within, before, change.new, KINDS.get(old_mode, "f"))
                continue
            since, inner = change.old if old_mode == SUBMODULE else None, self._root / path
            if not ((inner / ".git").exists() and all(has_commit(inner, c) for c in (since, change.new) if c)):
                message = (
                    f"The branch moves the submodule `{path}`, whose commits are not here. "
                    "Run `git submodule update --init --recursive`, and fetch its whole history."
                )
                raise refusal(Code.GIT_FAILED, path, message)
            yield from self._edits(f"{path}/", since, change.new)

    def _blob(self, within: str, blob: str | None) -> bytes | None:
        return read_blob(self._root / within, blob) if blob else None

    def _blob_id(self, commit: str, path: str) -> str | None:
        return next(iter(Git(self._root, "rev-parse", "-q", "--verify", f"{commit}:./{path}").lines(ok=(0, 1))), None)

    def _unedited(self, path: str) -> bytes | None:
        # Asked from its own folder, git also finds it in a submodule.
        file = self._root / path
        return Git(file.parent, "cat-file", "blob", f"HEAD:./{file.name}").output_if_successful()

    def _commits_that_changed(self, path: str, revisions: str) -> list[str]:
        return Git(self._root, "rev-list", f"--max-count={_MOST_VERSIONS}", revisions, "--", path).lines()


def is_content(blob: bytes | None, content: str) -> bool:
    """Whether the blob has this content hash.

    It overlooks what differs between checkouts of one commit: line endings, Git LFS and the executable bit.
    """
    if blob is None or content == ABSENT:
        return blob is None and content == ABSENT
    forms = (blob, blob.replace(b"\n", b"\r\n"))
    return lfs_digest(blob) == content[1:] or any(content_of(content[0], form) == content for form in forms)
