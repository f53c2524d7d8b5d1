from collections.abc import Sequence

import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.memory.health import Repaired, repair_memory
from geness.engine.memory.history import Happening, read_history
from geness.engine.memory.lessons import ask_to_enforce, failure_named, write_ending, write_proposal
from geness.engine.memory.lookup import all_lessons, lesson_named, settle_if_writable
from geness.engine.memory.recall import advice
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import words
from geness.model import lifecycle
from geness.model.memory.evaluator import Lesson, Status
from geness.model.memory.retrieval import CAUTION, one_line
from geness.model.result import Result


@frozen
class Described:
    lesson_id: str
    status: Status
    rule: str
    event_ids: tuple[str, ...]
    text: str
    paths: tuple[str, ...]
    guard: str | None
    caution: str = CAUTION


@frozen
class Listing:
    lessons: tuple[Described, ...]


@frozen
class Shown:
    lesson: Described
    history: tuple[Happening, ...] = ()


def propose(workspace: Workspace, name: str, rule: str, paths: Sequence[str] = (), guard: str = "") -> Result[Shown]:
    lesson = failure_named(workspace, name, guard)
    proposed = write_proposal(workspace, lesson, rule, paths, guard)
    task = workspace.find_task()
    if task and task.state in lifecycle.WORKING:
        proposed = proposed.noting(*advice(workspace, observe(workspace)))
    return _afterwards(workspace, lesson, proposed)


def enforce(workspace: Workspace, name: str) -> Result[Shown]:
    lesson = lesson_named(workspace, name)
    return _afterwards(workspace, lesson, ask_to_enforce(workspace, lesson))


def retire(workspace: Workspace, name: str, status: Status, reason: str, successor: str = "") -> Result[Shown]:
    lesson = lesson_named(workspace, name)
    return _afterwards(workspace, lesson, write_ending(workspace, lesson, status, reason, successor))


def _afterwards(workspace: Workspace, lesson: Lesson, result: Result[None]) -> Result[Shown]:
    shown = Shown(_described(lesson_named(workspace, lesson.lesson_id)))
    return Result(shown, result.reasons, result.notices, result.next)


def _described(lesson: Lesson) -> Described:
    guard = lesson.guard.command if lesson.guard else None
    text = one_line(lesson.text)
    return Described(lesson.lesson_id, lesson.status, lesson.rule, lesson.event_ids, text, lesson.paths, guard)


@command("lesson propose", changes=True)
@click.argument("name", metavar="[LESSON|AC]", required=False)
@click.option("--rule", metavar="TEXT", required=True, help="What to know next time, in at most 400 characters.")
@click.option("--path", "paths", metavar="PATH", multiple=True, help="What it concerns. Default: what had changed.")
@click.option("--guard", metavar="AC", help="The criterion of the approved contract that catches this mistake.")
def propose_cli(
    workspace: Workspace, name: str | None, rule: str, paths: tuple[str, ...], guard: str | None
) -> Result[Shown]:
    """Put a failure's lesson into words.

    Name the lesson, or the criterion that failed; the default is the task's last failure. It reaches
    other tasks only once the failure recurs in another task, or its guard has failed twice and then
    passed twice.
    """
    places = [words(path, "--path") for path in paths]
    return propose(workspace, words(name, "LESSON"), words(rule, "--rule"), places, words(guard, "--guard"))


@command("lesson list")
@click.option("--status", type=click.Choice([status.value for status in Status]), help="Only those with this status.")
def list_cli(workspace: Workspace, status: str | None) -> Result[Listing]:
    """List the project's lessons and candidates."""
    settle_if_writable(workspace)
    return Result(Listing(tuple(_described(item) for item in all_lessons(workspace) if status in (None, item.status))))


@command("lesson show")
@click.argument("name", metavar="LESSON")
def show_cli(workspace: Workspace, name: str) -> Result[Shown]:
    """Show a lesson with the events and evidence behind it."""
    settle_if_writable(workspace)
    lesson = lesson_named(workspace, words(name, "LESSON"))
    return Result(Shown(_described(lesson), tuple(read_history(workspace, lesson))))


@command("lesson enforce", changes=True)
@click.argument("name", metavar="LESSON")
def enforce_cli(workspace: Workspace, name: str) -> Result[Shown]:
    """Ask the user to add a verified lesson's guard to later contracts."""
    return enforce(workspace, words(name, "LESSON"))


@command("lesson repair", changes=True)
def repair_cli(workspace: Workspace) -> Result[Repaired]:
    """Mend a damaged log, and build its index anew.

    The damaged file is kept beside it. Sound lines stay, and lost events come back from the database
    where it has them.
    """
    return repair_memory(workspace)


def _ending_command(verb: str, status: Status, help_text: str) -> click.Command:
    @click.argument("name", metavar="LESSON")
    @click.option("--reason", metavar="TEXT", required=True, help="Why, for the record.")
    def run(workspace: Workspace, name: str, reason: str, by: str | None = None) -> Result[Shown]:
        if by is not None and not by.strip():
            raise click.UsageError("--by needs the id of a lesson.")
        return retire(workspace, words(name, "LESSON"), status, words(reason, "--reason"), words(by, "--by"))

    run.__doc__ = f"{help_text}\n\nThis is final. For an enforced lesson, the user is asked."
    if status is Status.SUPERSEDED:
        click.option("--by", metavar="LESSON", required=True, help="The lesson that takes its place.")(run)
    return command(f"lesson {verb}", changes=True)(run)


cli = click.Group(
    "lesson",
    [
        propose_cli,
        list_cli,
        show_cli,
        enforce_cli,
        _ending_command("reject", Status.REJECTED, "End a lesson that is wrong."),
        _ending_command("supersede", Status.SUPERSEDED, "End a lesson that another replaces."),
        _ending_command("deprecate", Status.DEPRECATED, "End a lesson that no longer applies."),
        repair_cli,
    ],
    help="Propose, inspect, enforce and retire lessons.",
)
