"""Finding the lessons that fit a text and paths."""

from collections.abc import Sequence

from attrs import frozen

from geness.engine.memory.lookup import open_memory, settle_if_writable
from geness.engine.memory.storage import State
from geness.engine.workspace.context import Workspace
from geness.model.codes import Code
from geness.model.memory.paths import named_in
from geness.model.memory.retrieval import Told, fewest_words_unasked, ranked
from geness.model.memory.words import query_words
from geness.model.result import Refusal, Result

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
