"""A task's diffs. Bytes are shown only where they have the hash that Geness recorded."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial

from attrs import evolve

from geness.engine.workspace.context import Workspace
from geness.features.report.diffs import diff, is_secret_file
from geness.features.report.review import Diff, FileReview
from geness.model import scope
from geness.model.boundary.manifest import ABSENT
from geness.model.boundary.tree import Baseline
from geness.model.situation import Situation
from geness.model.speech import retold, tr
from geness.model.wording import phrase
from geness.store import baselines
from geness.worktree.originals import Originals
from geness.worktree.versions import Version, in_git, is_blob_id, on_disk

_MOST_FILES = 300
_LINES_OF_A_FILE, _LINES_IN_ALL = 1_500, 20_000
_WITHHELD = phrase("Its text is withheld: the file is forbidden, or of a kind that holds secrets.")


def file_reviews(workspace: Workspace, situation: Situation, baseline: Baseline | None) -> Iterator[FileReview]:
    task, work, execution = situation.task, situation.work, situation.contract.execution
    after = {**task.adopted, **work.changes}
    before = (
        {path: baseline.files.get(path) or baseline.ignored.get(path, ABSENT) for path in after} if baseline else {}
    )
    before |= work.before or {path: content for path, content in task.verified_before.items() if path in work.changes}
    withheld = {path for path in after if is_secret_file(path) or (baseline and path in baseline.ignored)}
    withheld |= {path for path in after if scope.matches(execution.forbidden_scope, path)}
    compared = [path for path in sorted(after) if path in before and path not in withheld][:_MOST_FILES]
    found = _bytes(workspace, situation, baseline, {path: (before[path], after[path]) for path in compared})
    room = _LINES_IN_ALL
    for path in sorted(after):
        old, new = found.get((path, before.get(path, ABSENT))), found.get((path, after[path]))
        if path in withheld:
            shown = Diff(gap=retold(_WITHHELD))
        elif path in before and path not in compared:
            shown = Diff(gap=tr("Only the first {count} files are compared.", count=_MOST_FILES))
        elif old is None or new is None or path not in before:
            which = tr("as the task left it") if new is None and path in before else tr("as it was before the task")
            shown = Diff(
                gap=tr("The file {which} can no longer be read, here or in git, so there is no diff.", which=which)
            )
        else:
            shown = diff(old, new, min(room, _LINES_OF_A_FILE))
            room -= len(shown.lines)
        change = "deleted" if after[path] == ABSENT else "added" if before.get(path) == ABSENT else "changed"
        is_stray = task.contract_receipt and not execution.covers(path)
        flag = tr("adopted") if path not in work.changes else tr("outside the scope") if is_stray else ""
        yield FileReview(path, change, shown, flag)


def files_between(
    sides: Mapping[str, tuple[str, str]],
    read: Callable[[str], tuple[bytes | None, bytes | None]],
    forbidden: Sequence[str],
) -> Iterator[FileReview]:
    """Yields the review of each file that only git knows of, with its diff.

    `sides` has each file's old and new content, ABSENT where there is no file. `read` gives the bytes of both.
    """
    room = _LINES_IN_ALL
    for number, (path, (before, after)) in enumerate(sorted(sides.items())):
        if is_secret_file(path) or scope.matches(forbidden, path):
            shown = Diff(gap=retold(_WITHHELD))
        elif number >= _MOST_FILES:
            shown = Diff(gap=tr("Only the first {count} files are compared.", count=_MOST_FILES))
        else:
            old, new = read(path)
            if old is None or new is None:
                shown = Diff(
                    gap=tr("No commit here has the versions that run.md names, as after a rebase or a squash.")
                )
            else:
                shown = diff(old, new, min(room, _LINES_OF_A_FILE))
                room -= len(shown.lines)
        yield FileReview(path, "deleted" if after == ABSENT else "added" if before == ABSENT else "changed", shown)


def _bytes(
    workspace: Workspace, situation: Situation, baseline: Baseline | None, sides: Mapping[str, tuple[str, str]]
) -> dict[Version, bytes | None]:
    root, kept = workspace.root, partial(baselines.kept_bytes, workspace.runtime.task_folder(situation.task.id))
    found: dict[Version, bytes | None] = {}
    if baseline:
        before = {path: old for path, (old, _) in sides.items() if not is_blob_id(old)}
        originals = Originals(root, baseline, evolve(situation.work, changes=before, before=before), kept)
        originals.fetch(before)
        found = {version: originals.get(version[0]) for version in before.items()}
    for path, content in ((path, content) for path, both in sides.items() for content in both):
        if content == ABSENT:
            found[path, content] = b""
        elif found.get((path, content)) is None:
            present = on_disk(root, path, content)
            found[path, content] = kept(content) if present is None else present
    # A commit's date is another clock's word.
    since = datetime.fromisoformat(situation.task.created_at) - timedelta(days=2)
    missing = [version for version, content in found.items() if content is None]
    return found | in_git(root, missing, since.isoformat(timespec="seconds"))
