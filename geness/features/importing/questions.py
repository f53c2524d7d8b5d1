"""The questions that an imported spec leaves for the user. Each topic has one, so the answers cover every topic."""

import re
from collections.abc import Callable, Iterator

from geness.features.importing.source import Passage, Source
from geness.model import scope
from geness.model.spec.contract import Contract
from geness.model.spec.ledger import Entry, Topic
from geness.model.wording import counted, listed


def open_entries(source: Source, contract: Contract, cite: Callable[[Passage], str]) -> Iterator[Entry]:
    for topic, text in _topic_questions(source, contract).items():
        yield Entry(f"Q-{topic}", "question", text, topic)
    if not source.chores:
        yield Entry("Q-steps", "question", f"The {source.noun} lists no tasks. Is one step enough, or which are there?")
    if ticked := sum(chore.is_ticked for chore in source.chores):
        text = (
            f"Is the work of the ticked tasks ({ticked} of {len(source.chores)}) there already? A tick is no evidence, "
            "so they are open steps. Drop them, or keep them and mark checks that pass today `regression`."
        )
        yield Entry("Q-ticked", "question", text)
    if optional := [chore.id for chore in source.chores if chore.is_optional]:
        text = (
            f"Which of the optional tasks are wanted ({listed(optional, 20)})? A plan has no optional step, so each "
            "must be finished unless it is deleted from plan.md."
        )
        yield Entry("Q-optional", "question", text)
    if unclear := [f"task {chore.id} cites {listed(chore.unclear)}" for chore in source.chores if chore.unclear]:
        text = (
            f"Which criteria do these tasks mean? The {source.noun} has no such number, or has it in both its files: "
            f"{'; '.join(unclear)}."
        )
        yield Entry("Q-cited", "question", text)
    for number, found in enumerate(source.questions, 1):
        yield Entry(f"Q-open-{number}", "question", found.text, ref=cite(found))
    for number, found in enumerate(source.assumptions, 1):
        yield Entry(f"Q-assumed-{number}", "assumption", found.text, source="research", ref=cite(found))


def _topic_questions(source: Source, contract: Contract) -> dict[Topic, str]:
    criteria, paths = len(contract.acceptance_criteria), named_paths(source)
    rules = f"{counted(len(contract.constraints), 'constraint')} and {counted(len(contract.non_goals), 'non-goal')}"
    edge_cases = next((found for found in source.left if "edge case" in found.text.casefold()), None)
    return {
        "goal": f"Is this the goal, or what should be true when the task is done? {contract.goal}",
        "scope": f"Which files and folders may change? The {source.noun} sets no scope."
        + (f" Its tasks name {listed(paths, 12)}." if paths else ""),
        "constraints": f'Which rules must the work keep? The draft has {rules}. Does what is "Not imported" bind too?',
        "outputs": f"Is every drafted criterion wanted in this task ({criteria} in all), and is any missing?"
        if criteria
        else f"What must the result do? The {source.noun} states no requirement.",
        "failure_cases": f"Which edge cases in {edge_cases.file}, line {edge_cases.line}, should become criteria?"
        if edge_cases
        else "What should happen on bad input or a failure, beyond what the criteria say?",
        "verification": f"Which commands prove the criteria? Which need a person? The {source.noun} gives no check.",
    }


def named_paths(source: Source) -> list[str]:
    """Returns the folders of the files that the tasks mention. They are only a suggestion for the scope."""
    words = (word for chore in source.chores for word in re.split(r"[\s`'\"(),;]+", chore.passage.text))
    files = (
        found for word in words if (found := re.fullmatch(r"((?:[\w.@-]+/)+)(?:[\w.-]+\.[A-Za-z]\w{0,5})?[.:]?", word))
    )
    folders = {"/".join(scope.segments(found[1])) for found in files if not scope.pattern_problem(found[1])} - {""}
    outermost: list[str] = []
    # In this order, all that is below a folder comes right after it.
    for folder in sorted(folders, key=scope.segments):
        outermost += [] if scope.is_under(outermost[-1:], folder) else [folder]
    return sorted(outermost)
