"""One report of all the tasks that a branch adds, with the branch's own diff."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from geness.engine.workspace.context import Workspace
from geness.features.audit.branch import Branch
from geness.features.audit.files import BranchFiles
from geness.features.audit.tasks import read_tasks
from geness.features.report.cleaning import cleaned
from geness.features.report.files import files_between
from geness.features.report.gather import DRIFT, read_review
from geness.features.report.recorded import recorded_review
from geness.features.report.review import FileReview, Item, Point, Review, Summary
from geness.model.boundary.manifest import ABSENT
from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.result import Next, refusal
from geness.model.scope import TASKS_FOLDER, matches
from geness.model.speech import retold, tr
from geness.model.wording import counted, phrase
from geness.store.records import task_folders


def read_branch(workspace: Workspace, ref: str) -> Review:
    branch = Branch(workspace.repository, ref, command="report")
    committed, documents = read_tasks(branch)
    folders = {folder.name: folder for folder in task_folders(workspace.root)}
    own = {task.folder.rpartition("/")[2]: task for task in workspace.runtime.tasks(workspace.id)}
    in_git = {*branch.names_in(branch.fork, TASKS_FOLDER), *branch.names_in(branch.head, TASKS_FOLDER)}
    uncommitted = [name for name in own if name in folders and name not in in_git]
    reviews = []
    for name in (*(task.name for task in committed if task.name in folders), *uncommitted):
        if name in own:
            workspace.select(own[name].id)
        reviews.append(
            read_review(workspace) if name in own else recorded_review(workspace, folders[name], with_diffs=False)
        )
    if not reviews:
        message = phrase("HEAD adds no task to `{ref}`. Give the branch that this one is to be merged into.", ref=ref)
        raise refusal(Code.NO_TASK, ref, message, Next("agent", "geness status --all"))
    files = BranchFiles(workspace, branch, committed)
    reasons = (*documents.reasons, *files.scope_findings().reasons)
    holds = [
        Item("" if f"`{item.subject}`" in item.message else item.subject, retold(item.message)) for item in reasons
    ]
    holds += (Item(f"{TASKS_FOLDER}/{name}", tr("This task is not committed yet.")) for name in uncommitted)
    patterns = [pattern for task in committed for pattern in task.contract.execution.forbidden_scope]
    forbidden = [path for path in files.changed if matches(patterns, path) and not files.claims.covering(path)]
    changes = cleaned(tuple(_files(files, reviews, forbidden)), workspace.portable)
    title = tr(
        "{own_count} on {branch}, against {ref}",
        own_count=counted(len(reviews), "task"),
        branch=workspace.repository.branch or branch.head[:12],
        ref=ref,
    )
    return _joined(cleaned(title, workspace.portable), reviews, changes, cleaned(tuple(holds), workspace.portable))


def _files(files: BranchFiles, reviews: Sequence[Review], forbidden: Sequence[str]) -> Iterator[FileReview]:
    branch, flags = files.branch, {file.path: file.flag for review in reviews for file in review.files}
    sides = {path: (branch.edits[path].old or ABSENT, branch.edits[path].new or ABSENT) for path in files.changed}
    for file in files_between(
        sides, lambda path: (branch.old_bytes(path) or b"", branch.new_bytes(path) or b""), forbidden
    ):
        yield evolve(file, flag=flags.get(file.path, "" if file.path.startswith(".geness/") else tr("no task's work")))


def _joined(title: str, reviews: Sequence[Review], files: tuple[FileReview, ...], holds: tuple[Item, ...]) -> Review:
    labelled = {f"T{number}": review for number, review in enumerate(reviews, 1)}
    summaries = [review.summary for review in reviews]
    joined = Review(
        _summary(
            title, summaries, _points({label: review.summary.points for label, review in labelled.items()}), holds
        ),
        goal="",
        holds=holds,
        terms=_points({label: review.terms for label, review in labelled.items()}),
        decisions=(),
        criteria=(),
        steps=(),
        files=files,
        timeline=(),
        gaps=tuple(dict.fromkeys(gap for review in reviews for gap in review.gaps)),
        digests=(),
        strength=" ".join(f"{label}: {review.strength}" for label, review in labelled.items() if review.strength),
        tasks=tuple(
            Item(label, f"{item.title.rstrip('.')}. {item.verdict}: {item.tally}. `{item.id}`")
            for label, item in zip(labelled, summaries, strict=True)
        ),
        source=reviews[0].source
        if len({review.source for review in reviews}) == 1
        else phrase("its own records and the repository's records"),
    )
    for label, review in labelled.items():
        joined = _with_task(joined, label, review)
    return evolve(joined, timeline=tuple(sorted(joined.timeline, key=lambda item: item.at)))


def _with_task(joined: Review, label: str, review: Review) -> Review:
    """Returns the branch's report with one task's review added under its label.

    Links are positions in lists, so each moves by what the report has already.
    """
    places = {file.path: at for at, file in enumerate(joined.files)}
    criteria = (
        evolve(item, id=f"{label} {item.id}", decisions=tuple(at + len(joined.decisions) for at in item.decisions))
        for item in review.criteria
    )
    steps = (
        evolve(
            item,
            id=f"{label} {item.id}",
            criteria=tuple(at + len(joined.criteria) for at in item.criteria),
            files=tuple(places[path] for at in item.files if (path := review.files[at].path) in places),
        )
        for item in review.steps
    )
    return evolve(
        joined,
        holds=(*joined.holds, *(Item(f"{label} {item.name}".strip(), item.text) for item in review.holds)),
        decisions=(*joined.decisions, *(evolve(item, id=f"{label} {item.id}") for item in review.decisions)),
        criteria=(*joined.criteria, *criteria),
        steps=(*joined.steps, *steps),
        timeline=(*joined.timeline, *(evolve(item, text=f"{label}: {item.text}") for item in review.timeline)),
        digests=(*joined.digests, *(Item(f"{label} {item.name}", item.text) for item in review.digests)),
    )


def _summary(title: str, every: Sequence[Summary], points: tuple[Point, ...], holds: Sequence[Item]) -> Summary:
    counting = [item for item in every if item.state is not State.CANCELLED]
    is_completed = bool(counting) and not holds and all(item.state is State.COMPLETED for item in counting)
    unverified = sum(item.unverified for item in counting)
    return Summary(
        id=", ".join(item.id for item in every),
        request=title,
        state=State.COMPLETED if is_completed else State.VERIFYING,
        branch="",
        began=min(item.began for item in every),
        verdict=tr("Not completed")
        if not is_completed
        else tr("Recorded as completed")
        if unverified
        else tr("Completed"),
        tone="good" if is_completed and not unverified else "doubt",
        passed=sum(item.passed for item in counting),
        required=sum(item.required for item in counting),
        attempts=sum(item.attempts for item in counting),
        points=points,
        unverified=unverified,
    )


def _points(by_task: dict[str, tuple[Point, ...]]) -> tuple[Point, ...]:
    """Returns the points of all tasks, merged so that each kind appears once.

    "Changed since completion" is left out: that is mostly the next task's work, and the rest is among the holds.
    """
    merged: dict[tuple[str, str], list[Item]] = {}
    for label, points in by_task.items():
        for point in (point for point in points if point.title != retold(DRIFT)):
            items = [Item(f"{label} {item.name}".strip(), item.text) for item in point.items] or [Item(label)]
            merged.setdefault((point.title, point.why), []).extend(items)
    return tuple(Point(title, why, tuple(items)) for (title, why), items in merged.items())
