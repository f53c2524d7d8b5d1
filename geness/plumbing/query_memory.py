import click

from geness.engine.command.decorator import command
from geness.engine.memory.search import Found, query_memory
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import words
from geness.model.result import Result


class _TakingAnyText(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parses the arguments, and takes a word that begins with a hyphen as text unless it is one of the options."""
        options = {"--", *(name for parameter in self.get_params(ctx) for name in parameter.opts)}
        as_text = [f" {word}" if word.startswith("-") and word.split("=")[0] not in options else word for word in args]
        return super().parse_args(ctx, as_text)


@command("query-memory")
@click.argument("text", nargs=-1)
@click.option("--path", "paths", metavar="PATH", multiple=True, help="Only lessons that touch this. Repeatable.")
def _cli(workspace: Workspace, text: tuple[str, ...], paths: tuple[str, ...]) -> Result[Found]:
    """Find the three lessons that best fit a text and paths.

    Only verified and enforced lessons are found. TEXT is English or Korean, and has no syntax.
    """
    if not text and not paths:
        raise click.UsageError("Give a TEXT to search for, or --path PATH.")
    return query_memory(workspace, words(" ".join(text), "TEXT"), [words(path, "--path") for path in paths])


cli = _TakingAnyText(_cli.name, params=_cli.params, callback=_cli.callback, help=_cli.help)
