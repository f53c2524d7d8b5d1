import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.guarantees.offer import Past
from geness.engine.memory.recall import relevant_lessons
from geness.engine.task.begin import begin, check_no_active_task
from geness.engine.task.documents import write_documents
from geness.engine.task.history import read_request
from geness.engine.task.tasks import append_entries, create_task
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_file, words
from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.formats.readers import read_entries
from geness.model.formats.text import Text, with_newlines
from geness.model.guarantees.recall import Earlier
from geness.model.memory.retrieval import Told
from geness.model.result import Next, Result, refusal, unchanged
from geness.plumbing.acquire_lease import acquire_lease
from geness.plumbing.check_brief import check_brief


@frozen
class Started:
    spec: str
    plan: str
    quick: bool
    lessons: tuple[Told, ...] | None
    earlier_decisions: tuple[Earlier, ...] = ()


@frozen
class Recorded:
    recorded: tuple[str, ...]
    open: tuple[str, ...]
    closed: bool


def start(workspace: Workspace, request: str, *, quick: bool = False) -> Result[Started]:
    request = workspace.portable(request)
    task = workspace.active_task()
    is_repeat = task is not None and (read_request(workspace, task).text, task.quick) == (request, quick)
    if task and is_repeat:
        workspace.select(task.id)
        acquire_lease(workspace).require()
    else:
        check_no_active_task(workspace).require()
        task = create_task(workspace, request, quick=quick)
    write_documents(workspace)
    notices = (unchanged(task.id, "The active task has this very request."),) if is_repeat else ()
    known = relevant_lessons(workspace, request), Past(workspace).decisions_for()
    return Result(Started(f"{task.folder}/spec.md", f"{task.folder}/plan.md", quick, *known), notices=notices)


def record(workspace: Workspace, given: Text) -> Result[Recorded]:
    entries = read_entries(given)
    if workspace.task().state in lifecycle.APPROVED:
        message = "The contract is approved, so the interview is closed. Reopen the task to record more."
        raise refusal(Code.WRONG_STATE, workspace.task().state, message, Next("agent", "geness reopen"))
    begin(workspace, lifecycle.DRAFTING, "recording the interview")
    added = append_entries(workspace, entries, given.source)
    brief = check_brief(workspace)
    repeated = () if added else (unchanged(given.source, "These entries are recorded already."),)
    recorded = Recorded(tuple(entry.id for entry in added), brief.data.open, brief.data.closed)
    return Result(recorded, notices=(*repeated, *brief.reasons))


@command("brief start", changes=True)
@click.argument("request", required=False)
@click.option("--file", metavar="FILE", help="Read the request from a file.")
@click.option("--quick", is_flag=True, help="The request leaves nothing to decide: no interview.")
def start_cli(workspace: Workspace, request: str | None, file: str | None, quick: bool) -> Result[Started]:
    """Start a task from a request, and draft its spec.md."""
    text = words(request, "REQUEST") if file is None else with_newlines(read_file(file).content).strip()
    if not text or (request and file):
        raise refusal(Code.INVALID_INPUT, "REQUEST", "Say what you want, either as REQUEST or in --file FILE.")
    return start(workspace, text, quick=quick)


@command("brief record", changes=True)
@click.argument("file")
def record_cli(workspace: Workspace, file: str) -> Result[Recorded]:
    """Append entries to the interview's ledger.

    FILE is a JSON array, or JSON Lines. It is stored whole or not at all.

    \b
      [{"id": "Q1", "kind": "question", "topic": "failure_cases",
        "text": "What should an empty title give?"},
       {"id": "A1", "kind": "answer", "topic": "failure_cases",
        "source": "user", "resolves": ["Q1"], "text": "Raise ValueError."}]

    \b
    kind        question, answer, deferral, fact, assumption, contradiction,
                restatement or audit (a self-review)
    source      user (every answer and deferral, and nothing else), code or
                research
    topic       goal, scope, constraints, outputs, failure_cases or verification
    lane        of an audit: closer, contrarian or gap_hunter
    resolves    the entries that this one settles
    supersedes  an earlier entry that this one replaces
    quote       the user's own words
    ref         where a fact was found, such as src/slug.py:12
    for         "code" marks a question that a fact may settle
    """
    return record(workspace, read_file(file))


cli = click.Group("brief", [start_cli, record_cli], help="Start a task, and record its interview.")
