"""Asking git. Geness only reads: it never writes to `.git`."""

import os
import re
import subprocess
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from geness.model.codes import Code
from geness.model.result import refusal
from geness.model.wording import as_argument, phrase
from geness.worktree.targets import OPERATION_REFS, operation_in, trusted_program

# An older git lacks options that Geness gives, and misses ignored files in new folders.
OLDEST_GIT = (2, 33)
_BAD_USAGE = 129
# Inherited from a commit hook, these would point git at another repository or index.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_GLOB_PATHSPECS",
        "GIT_ICASE_PATHSPECS",
        "GIT_INDEX_FILE",
        "GIT_NAMESPACE",
        "GIT_NOGLOB_PATHSPECS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_WORK_TREE",
    }
)


class Repository(NamedTuple):
    """A git repository as seen from `folder`, which lies `prefix` below its top level."""

    folder: Path
    top_level: Path
    prefix: str
    git_dir: Path
    common_dir: Path
    head: str | None
    branch: str | None
    global_excludes: str
    # The other parents of the commit that is being made. Only the commit hook looks ahead to them.
    merging: tuple[str, ...] = ()

    @property
    def may_have_stashes(self) -> bool:
        return any((self.common_dir / name).exists() for name in ("logs/refs/stash", "reftable"))

    def operation_under_way(self) -> str | None:
        if (found := operation_in(str(self.git_dir))) or not (self.common_dir / "reftable").exists():
            return found
        asked = {name: Git(self.folder, "rev-parse", "-q", "--verify", ref) for ref, name in OPERATION_REFS.items()}
        return next(iter([name for name, answer in asked.items() if answer.lines(ok=(0, 1))]), None)


class Git:
    """One git command. It starts at once, so that several can run side by side."""

    def __init__(
        self,
        folder: Path,
        *arguments: str,
        stdin: str | None = None,
        blanked: Collection[str] = (),
        index: str | None = None,
    ) -> None:
        self._folder, self._name = folder, arguments[0]
        self._stdin = None if stdin is None else os.fsencode(stdin)
        settings = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}
        # A partial clone would fetch what it lacks, through whatever program its configuration names.
        settings |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GENESS_BLANK": ""}
        settings |= {"GIT_INDEX_FILE": index} if index else {}
        options = (f"--config-env={key}=GENESS_BLANK" for key in blanked)
        try:
            self._process = subprocess.Popen(
                # A file system monitor is a program that the repository's own configuration names.
                [_git_program(), "-C", folder, "-c", "core.fsmonitor=", *options, *arguments],
                stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=without_repository(os.environ) | settings,
            )
        except FileNotFoundError:
            raise refusal(Code.GIT_FAILED, "git", phrase("Geness needs git, and PATH has none. Install git.")) from None

    def output(self, ok: Collection[int] = (0,)) -> bytes:
        output, complaint = self._process.communicate(self._stdin)
        if self._process.returncode not in ok:
            if self._name != "version":
                require_recent_git(self._folder)
            said = complaint.decode(errors="replace").strip()
            way_out = "Mend the repository and try again."
            if "not a git repository" in said:
                way_out = "Run `git init` first."
            elif "promisor remote" in said:
                way_out = fetch_advice(self._folder) or way_out
            raise refusal(Code.GIT_FAILED, "git", f"`git {self._name}` failed: {said}\n{way_out}")
        return output

    def output_if_successful(self) -> bytes | None:
        output, _ = self._process.communicate(self._stdin)
        if self._process.returncode == _BAD_USAGE:
            require_recent_git(self._folder)
        return None if self._process.returncode else output

    def lines(self, ok: Collection[int] = (0,)) -> list[str]:
        return os.fsdecode(self.output(ok)).split("\n")[:-1]

    def names(self, ok: Collection[int] = (0,)) -> list[str]:
        """Returns the fields in the output of a command that was given `-z`."""
        return os.fsdecode(self.output(ok)).split("\0")[:-1]


def require_recent_git(folder: Path) -> str:
    """Returns git's version, or refuses one that is too old. It costs a process, so ask only after a failure."""
    said = Git(folder, "version").output().decode(errors="replace").strip()
    found = re.search(r"(\d{1,9})\.(\d{1,9})[\d.]*", said)
    if found and (int(found[1]), int(found[2])) < OLDEST_GIT:
        message = phrase(
            "Geness needs git {oldest} or later, and {path} is {version}. Upgrade it, or put a newer git on PATH.",
            oldest=".".join(map(str, OLDEST_GIT)),
            path=_git_program(),
            version=found[0].rstrip("."),
        )
        raise refusal(Code.GIT_FAILED, "git", message)
    return said


def without_repository(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _REPOSITORY_VARIABLES}


def open_repository(folder: Path) -> Repository:
    places = ("--show-toplevel", "--show-prefix", "--absolute-git-dir", "--git-common-dir")
    asked = Git(folder, "rev-parse", *places, "--revs-only", "HEAD", "--symbolic-full-name", "HEAD")
    excludes = Git(folder, "config", "--path", "core.excludesFile")
    # An old git passes over an option that it does not know.
    if len(answers := asked.lines()) < len(places) or not os.path.isabs(answers[2]):
        require_recent_git(folder)
    top_level, prefix, git_dir, common_dir, *at_head = answers
    if not (os.path.isabs(git_dir) and os.path.isdir(folder / common_dir)):
        message = "git cannot name a repository whose path has a line break. Rename the folder."
        raise refusal(Code.GIT_FAILED, "git", message)
    # HEAD has no full name before the first commit, or beside a tag of that name.
    ref = next(iter(at_head[1:] or Git(folder, "symbolic-ref", "-q", "HEAD").lines(ok=(0, 1))), "HEAD")
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return Repository(
        folder,
        Path(top_level),
        prefix,
        Path(git_dir),
        (folder / common_dir).resolve(),
        next(iter(at_head), None),
        # git's own short form changes when a tag takes the branch's name.
        None if ref == "HEAD" else ref.removeprefix("refs/heads/"),
        next(iter(excludes.lines(ok=(0, 1))), f"{settings}/git/ignore"),
    )


def has_commit(folder: Path, commit: str) -> bool:
    return bool(commit) and Git(folder, "cat-file", "-e", f"{commit}^{{commit}}").output_if_successful() is not None


def filter_of(folder: Path, path: str) -> str | None:
    name = Git(folder, "check-attr", "-z", "filter", "--", path).names()[-1]
    return None if name in ("unspecified", "unset") else name


def lacks_filter(folder: Path, path: str) -> bool:
    """Whether the attributes name a filter for the path that nothing configures."""
    name = filter_of(folder, path)
    keys = Git(folder, "config", "--name-only", "--get-regexp", r"^filter\.").lines(ok=(0, 1)) if name else []
    return name is not None and not any(key.startswith(f"filter.{name}.") for key in keys)


def is_in_ignored_folder(folder: Path, path: str) -> bool:
    above = path.rpartition("/")[0]
    asked = above and Git(folder, "--no-literal-pathspecs", "check-ignore", "-z", "--stdin", stdin=f"./{above}/\0")
    return bool(asked and asked.output_if_successful())


def hooks_folder(repository: Repository) -> Path:
    """Returns the folder of git's hooks: `core.hooksPath`, or else the one that all worktrees share."""
    return repository.top_level / Git(repository.top_level, "rev-parse", "--git-path", "hooks").lines()[0]


def fetch_advice(folder: Path) -> str | None:
    """Returns advice on how to fetch what a partial clone lacks, since Geness fetches nothing. None for a full one."""
    for key in Git(folder, "config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$").lines(ok=(0, 1)):
        remote = as_argument(key.removeprefix("remote.").removesuffix(".promisor"))
        return f"This is a partial clone. Get the rest with `git fetch --refetch --no-filter {remote}`."
    return None


def is_enabled(folder: Path, setting: str, *, default: bool) -> bool:
    return Git(folder, "config", "--type=bool", f"--default={str(default).lower()}", setting).lines() == ["true"]


def local_filters(folder: Path) -> list[str]:
    """Returns the configuration keys of the repository's own filters, to be blanked where git would run them.

    An agent can make a repository whose filter is any program.
    """
    listing = Git(folder, "config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\.").names(ok=(0, 1))
    local = {
        key.rpartition(".")[0]
        for where, key in zip(listing[::2], listing[1::2], strict=True)
        if where in ("local", "worktree")
    }
    return [f"{name}.{key}" for name in sorted(local) for key in ("clean", "process", "required")]


@cache
def _git_program() -> str:
    return trusted_program("git") or "git"
