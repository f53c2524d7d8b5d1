from typing import TYPE_CHECKING

import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.model.codes import Code
from geness.model.result import Next, Result, refusal
from geness.model.speech import speaking

if TYPE_CHECKING:
    from geness.features.report.review import Review


@frozen
class Published:
    format: str
    # One of the two: the file as it was named, or the report itself.
    output: str | None
    markdown: str | None


def report(workspace: Workspace, file: str | None, *, every: bool, base: str | None = None) -> Result[Published]:
    # `geness --help` imports every command.
    from geness.features.report.destination import format_of, write_report
    from geness.features.report.gather import read_board
    from geness.features.report.page import board_page, review_page
    from geness.features.report.pull_request import board_markdown, review_markdown

    kind = "markdown" if file is None else format_of(file)
    if every + bool(workspace.selector) + (base is not None) > 1:
        message = (
            "`--all` is about every task, `--base` about a branch's and `--task` about one. Give only one of them."
        )
        raise refusal(Code.INVALID_INPUT, "usage", message, Next("agent", "geness report --all"))
    with speaking(workspace.translation):
        if every:
            content = (board_page if kind == "html" else board_markdown)(read_board(workspace))
        else:
            content = (review_page if kind == "html" else review_markdown)(_review(workspace, base))
    if file is None:
        return Result(Published(kind, None, content))
    return Result(Published(kind, file, None), notices=write_report(workspace, file, content))


def _review(workspace: Workspace, base: str | None) -> "Review":
    from geness.features.report.gather import read_review
    from geness.features.report.recorded import named_record, recorded_review
    from geness.features.report.whole_branch import read_branch

    if base is not None:
        return read_branch(workspace, base)
    if folder := named_record(workspace):
        workspace.is_about_a_record = True
        return recorded_review(workspace, folder)
    return read_review(workspace)


@command("report")
@click.option("--output", "-o", "file", metavar="FILE", help="Write a page (.html) or Markdown (.md).")
@click.option("--all", "every", is_flag=True, help="The board of the project's tasks, and its living spec.")
@click.option("--base", metavar="REF", help="One report of all the tasks that this branch adds to REF.")
def cli(workspace: Workspace, file: str | None, every: bool, base: str | None) -> Result[Published]:
    """Write the task up for a reviewer.

    With no FILE, `--text` prints Markdown for a pull request. While a task is unfinished, FILE must be
    outside the project, ignored by git, or in the task's folder. `--task` also names a task that came
    through git, which is marked as a record that this machine did not verify.
    """
    return report(workspace, file, every=every, base=base)
