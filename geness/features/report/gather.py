"""Reads what a report tells. It changes nothing, and what it returns is fit to publish."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from geness.engine.guarantees.catalog import read_catalog
from geness.engine.guarantees.last_results import last_results
from geness.engine.task.observe import as_recorded, observe
from geness.engine.task.trees import compare_tree
from geness.engine.workspace.context import Workspace
from geness.features.report import account
from geness.features.report.cleaning import cleaned
from geness.features.report.destination import is_report
from geness.features.report.files import file_reviews
from geness.features.report.living_spec import living_spec
from geness.features.report.points import listing
from geness.features.report.review import Board, Item, Review
from geness.hosts.caller import TERMINAL
from geness.model import lifecycle, scope
from geness.model.boundary.manifest import paths_between
from geness.model.boundary.tree import Baseline
from geness.model.lifecycle import State
from geness.model.redaction import MARK
from geness.model.situation import Situation
from geness.model.speech import retold, tr
from geness.model.task import Task
from geness.model.wording import phrase
from geness.store.baselines import load_baseline
from geness.store.evidence import load_output
from geness.worktree.originals import LARGEST_READ
from geness.worktree.versions import on_disk

# A shorter name given in GENESS_SESSION is an ordinary word as well.
_SHORTEST_SESSION = 8
DRIFT = phrase("Changed since completion")


def read_review(workspace: Workspace) -> Review:
    task = workspace.task()
    # An ended task is told as it ended, whatever has happened to its spec.md since.
    situation = as_recorded(workspace, task) if task.state in lifecycle.ENDED else observe(workspace)
    folder = workspace.runtime.task_folder(task.id)
    baseline = load_baseline(folder, task.baseline_digest)
    drift = listing(
        retold(DRIFT),
        tr("The evidence and the diffs are about the files as they were then."),
        map(Item, _changed_since(workspace, task) if task.state is State.COMPLETED else ()),
    )
    dirty = listing(
        tr("Changed before the task"),
        tr("These had uncommitted changes when it began, which it does not answer for."),
        (Item(path) for path in (baseline.dirty if baseline else ()) if not scope.is_reserved(path)),
    )
    review = account.review(
        situation,
        files=list(file_reviews(workspace, situation, baseline)),
        events=workspace.runtime.events(task.id),
        output_of=partial(load_output, folder),
        first=[*drift, *dirty],
        gaps=list(_gaps(task, baseline)),
    )
    return cleaned(review, _portable(workspace, [situation]))


def read_board(workspace: Workspace) -> Board:
    """Returns the board of all the project's tasks on this machine, newest first.

    Only the active one is compared with the tree.
    """
    tasks, active = workspace.runtime.project_tasks()[::-1], workspace.active_task()
    situations = [
        observe(workspace) if active and task.id == active.id else as_recorded(workspace, task) for task in tasks
    ]
    folders = {spec.parent.name for spec in (workspace.root / scope.TASKS_FOLDER).glob("*/spec.md")}
    unrecorded = sorted(name for name in folders if all(not name.endswith(f"--{task.id}") for task in tasks))
    lanes = account.lanes([account.summary(situation) for situation in situations])
    catalog = read_catalog(workspace)
    spec, skipped = (
        living_spec(catalog, last_results(workspace)),
        tuple(Item(folder, retold(cause)) for folder, cause in catalog.damaged.items()),
    )
    board = Board(workspace.project.display_name, lanes, tuple(unrecorded), spec, skipped)
    return cleaned(board, _portable(workspace, situations))


def _changed_since(workspace: Workspace, task: Task) -> list[str]:
    then = workspace.runtime.tree(task.id, task.verified_tree)
    if then is not None and (now := compare_tree(workspace, task, task.contract)):
        return [path for path in paths_between(then, now.difference) if not is_report(workspace.root / path)]
    root = workspace.root
    return [
        path
        for path, content in sorted({**task.adopted, **task.verified_changes}.items())
        if on_disk(root, path, content) is None
        and not ((root / path).is_file() and (root / path).stat().st_size > LARGEST_READ)
    ]


def _gaps(task: Task, baseline: Baseline | None) -> Iterator[str]:
    if task.state is State.CANCELLED:
        yield tr("The task was cancelled. Work that was done after its last `verify` is not recorded.")
    if baseline is None and task.state in lifecycle.ENDED:
        yield (
            tr(
                "The task's baseline is gone, as after `geness gc`. Verdicts and excerpts remain, and diffs where "
                "the files or git still have both sides. Only the task's own files were examined for later changes,"
                " and those that had uncommitted changes before it are no longer known."
            )
        )


def _portable(workspace: Workspace, situations: Sequence[Situation]) -> Callable[[str], str]:
    sessions = {workspace.caller}
    for situation in situations:
        sessions |= {situation.lease.holder or "", situation.task.paused_by or ""}
        sessions |= {request.about[0] for request in situation.requests if request.kind == "takeover"}
    known = sorted((name for name in sessions - {TERMINAL} if len(name) >= _SHORTEST_SESSION), key=len, reverse=True)

    def portable(text: str) -> str:
        for session in known:
            text = text.replace(session, MARK)
        return workspace.portable(text)

    return portable
