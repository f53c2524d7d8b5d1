from collections.abc import Sequence

import click
from attrs import frozen

from geness.model.codes import Code
from geness.model.memory.paths import named_in
from geness.model.memory.retrieval import Told, fewest_words_unasked, ranked
from geness.model.memory.words import query_words
from geness.model.result import Refusal, Result
from geness.plumbing.command import command
from geness.plumbing.inputs import words
from geness.plumbing.memory import open_memory, settle_if_writable
from geness.plumbing.workspace import Workspace
from geness.store.memory import State

_MOST_MENTIONED = 20


@frozen
class Found:
    memory: State
    # None where memory is unavailable, which is not the same as having nothing to say.
    lessons: tuple[Told, ...] | None


def query_memory(workspace: Workspace, text: str, paths: Sequence[str] = (), *, unasked: bool = False) -> Result[Found]:
    asked, mentioned = query_words(text), named_in(text)[:_MOST_MENTIONED]
    fewest = fewest_words_unasked(len(asked)) if unasked else 0
    try:
        settle_if_writable(workspace)
        with open_memory(workspace) as memory:
            state = memory.state()
            matches = memory.ask(lambda index: index.matches(asked, [*paths, *mentioned], count_words=unasked))
    except Refusal as refused:
        if refused.result.reasons[0].code is not Code.MEMORY_UNAVAILABLE:
            raise
        return Result(Found("UNAVAILABLE", None), refused.result.reasons, next=refused.result.next)
    return Result(Found(state, ranked(matches, within=paths, mentioned=mentioned, fewest_words=fewest)))


class _TakingAnyText(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A word that begins with a hyphen is text, unless it is one of the options."""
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
