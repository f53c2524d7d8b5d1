"""The tree as a task sees it: its baseline, and the work done since."""

from attrs import Factory

from geness.model import scope
from geness.model.boundary.manifest import ABSENT, Contents, Manifest
from geness.model.spec.contract import Contract
from geness.model.task import Task
from geness.model.values import frozen
from geness.model.wording import phrase

CACHE_NAMES = frozenset(
    {
        "__pycache__",
        ".coverage",
        ".DS_Store",
        ".eslintcache",
        ".hypothesis",
        ".import_linter_cache",
        ".ipynb_checkpoints",
        ".mypy_cache",
        ".nox",
        ".nyc_output",
        ".pytest_cache",
        ".ruff_cache",
        ".tox",
        "node_modules",
        "Thumbs.db",
    }
)
DEPENDENCY_FOLDERS = frozenset("vendor deps third_party bower_components Pods .bundle .yarn .pixi .tox .nox".split())
# Package managers and build tools also clone repositories into these.
_TOOL_FOLDERS = frozenset(
    """
    .build .cache .cargo .dart_tool .direnv .git .gradle .next .stack-work .terraform .terragrunt-cache .venv
    _build _deps build Carthage DerivedData dist dist-newstyle obj out site-packages target venv
    """.split()
)
CACHE_SUFFIXES = (".egg-info", ".swp")


@frozen
class Baseline:
    """The tree when the task began."""

    files: Manifest
    # The commit of each repository, by the prefix of its paths: "" for the project's own.
    commits: dict[str, str]
    untracked: list[str]
    # Where the files differed from the commit, so that git does not have their bytes.
    dirty: list[str]
    # Ignored files outside ignored folders, for a contract that comes to forbid one.
    ignored: dict[str, str]
    ignore_rules: dict[str, str]
    # Whether the commit had files that were not checked out.
    is_partial: bool
    # Where to look for ignored repositories. None for a task that began before they were part of the tree.
    ignored_folders: list[str] | None = None
    # Those of `commits` that the repository around them ignores.
    ignored_repositories: list[str] = Factory(list)


@frozen
class Work:
    """The tree as it is now, seen from one task."""

    tree: str
    # What the task answers for: nobody else's work, and not adopted.
    changes: Contents
    added: frozenset[str] = frozenset()
    files: int = 0
    # Against the stored baseline, whoever made it.
    difference: dict[str, str] = Factory(dict)
    # What each of the changes was before, and for content that was pulled, its blob id or its bytes.
    before: dict[str, str] = Factory(dict)
    origins: dict[str, str | bytes] = Factory(dict)

    def what_happened(self, path: str) -> str:
        is_gone = self.changes.get(path) == ABSENT
        return phrase("added") if path in self.added else phrase("deleted") if is_gone else phrase("changed")


def is_cache(name: str) -> bool:
    return name in CACHE_NAMES or name.endswith(CACHE_SUFFIXES)


def is_dependency_or_build(name: str) -> bool:
    is_build = name.startswith(("build-", "cmake-build-", "bazel-"))
    return is_build or name in DEPENDENCY_FOLDERS or name in _TOOL_FOLDERS or is_cache(name)


def is_anothers(task: Task, path: str, content: str) -> bool:
    accepted = (task.adopted.get(path), task.others_work.get(path))
    return content in accepted or scope.is_under(task.set_aside, path)


def violations(work: Work, contract: Contract) -> list[str]:
    return [path for path in work.changes if not contract.execution.covers(path)]
