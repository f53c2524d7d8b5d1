import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.model.codes import Code
from geness.model.result import Next, Result, refusal


@frozen
class Published:
    format: str
    # One of the two: the file as it was named, or the report itself.
    output: str | None
    markdown: str | None


def report(workspace: Workspace, file: str | None, *, every: bool) -> Result[Published]:
    # `geness --help` imports every command.
    from geness.features.report.destination import format_of, write_report
    from geness.features.report.gather import read_board, read_review
    from geness.features.report.page import board_page, review_page
    from geness.features.report.pull_request import board_markdown, review_markdown

    kind = "markdown" if file is None else format_of(file)
    if every and workspace.selector:
        message = "`--all` is about every task and `--task` about one. Leave one of them out."
        raise refusal(Code.INVALID_INPUT, "usage", message, Next("agent", "geness report --all"))
    if every:
        content = (board_page if kind == "html" else board_markdown)(read_board(workspace))
    else:
        content = (review_page if kind == "html" else review_markdown)(read_review(workspace))
    if file is None:
        return Result(Published(kind, None, content))
    return Result(Published(kind, file, None), notices=write_report(workspace, file, content))


@command("report")
@click.option("--output", "-o", "file", metavar="FILE", help="Write a page (.html) or Markdown (.md).")
@click.option("--all", "every", is_flag=True, help="The board of the project's tasks.")
def cli(workspace: Workspace, file: str | None, every: bool) -> Result[Published]:
    """Write the task up for a reviewer.

    With no FILE, `--text` prints Markdown for a pull request. While a task is unfinished, FILE must be
    outside the project, ignored by git, or in the task's folder.
    """
    return report(workspace, file, every=every)
