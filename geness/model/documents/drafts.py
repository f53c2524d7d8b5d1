"""spec.md and plan.md: their drafts, and the receipt block that Geness owns in each."""

import re
from collections.abc import Sequence

import attrs
import tomli_w

from geness.model.documents import markdown
from geness.model.formats.blocks import fenced
from geness.model.formats.readers import toml_of, toml_value
from geness.model.spec.contract import Contract
from geness.model.spec.defaults import DEFAULTS_FILE
from geness.model.spec.digest import projection
from geness.model.spec.receipt import Receipt
from geness.model.task import Task
from geness.model.wording import shortened

_CONTRACT = """\
# What will be true when the task is done.
{goal}
non_goals = []          # what the task leaves alone
{constraints:23} # rules that the work keeps, such as "No new dependency"
# profile = "auto"      # which agent does what: auto, cross-model, claude-only or codex-only
# supersedes = []       # guarantees of earlier tasks that the user gives up, such as "1a2b3c4d/AC-1"

# One for each choice that the user made. A criterion must cover it.
# [[decisions]]
# id = "D-1"
# statement = "An empty title raises ValueError."
# source_refs = ["A1"]  # entries of interview.md, at least one from the user; "R" is the request

# [context]
# relevant_paths = []   # where to start reading
# verified_facts = []   # what the code does today

{own_commands}# One for each thing to prove, with at least one of the four methods.
[[acceptance_criteria]]
id = "AC-1"
outcome = ""            # what a pass shows
# required = true       # an optional criterion is run, but may fail
# lasting = true        # later tasks must keep it; false for a check that is about this change alone
# source_refs = ["D-1"] # the decisions that it covers
# mechanical = {{ command = "pytest -q" }}  # Geness runs it with bash, in the project root
#   also: timeout_seconds = 600, junit = "report.xml", preflight = false,
#   regression = true (it should pass before the work too), known_failures = ["file::test"] (red already),
#   needs = {{ ports = [5432], write = ["~/.m2"], network = true }} (beyond the sandbox), unconfined = true,
#   expect = {{ exit_code = 0, output_contains = [], output_lacks = [] }}
# examples = [{{ run = "./slug 'A b'", prints = "a-b" }}]  # Geness runs each, and compares its whole output
# acting = {{ procedure = "..." }}  # observed by a fresh agent, else by the user
# manual = {{ procedure = "..." }}  # attested by the user
# artifacts = []        # files that must exist afterwards
{standing_criteria}
[execution]
{allowed_scope:23} # all that may change: files, folders, or patterns with *, ? and **
{forbidden_scope:23} # beats allowed_scope
{generated:23} # build output that git does not ignore; tool caches need no entry
# test_changes = []     # existing tests that may change: "folder", "file" or "file::test"
# test_policy = ""      # how the work is to be tested
# plan_approval = "user"  # "policy" approves a plan with no effects without asking again
# retry = {{ max_successors = 5 }}  # attempts after the first failure
"""

_PLAN = """\
# [[steps]]
# id = "S-1"
# outcome = ""          # what the step achieves
# ac_refs = ["AC-1"]    # every required criterion needs a step
# paths = []            # what it changes, inside the contract's scope
# depends_on = []       # steps that come first
# effects = []          # any of external_write, destructive, security
"""


def title(request: str) -> str:
    return markdown.inline(shortened(request.strip().split("\n")[0].lstrip("# "), 80))


def spec(task: Task, request: str) -> str:
    """Returns the draft of spec.md. For a task that lost its spec.md, it has the contract that was last approved."""
    goal = " ".join(request.split()) if task.quick and len(request) <= 300 else ""
    body = toml_of(task.contract) if task.contract_receipt else _draft(goal, task.defaults, task.own_commands)
    return markdown.document(
        f"# {title(request)}",
        "The block below is the contract. The text around it, and its comments, may change freely.",
        fenced("toml geness:contract", body).rstrip(),
    )


def _draft(goal: str, defaults: Contract, own_commands: Sequence[tuple[str, str]]) -> str:
    execution = defaults.execution
    tables = (
        f"\n# From {DEFAULTS_FILE}. The user is warned if it is dropped or altered.\n[[acceptance_criteria]]\n"
        + "".join(f"{_setting(key, value)}\n" for key, value in projection(criterion).items())
        for criterion in defaults.acceptance_criteria
    )
    return _CONTRACT.format(
        goal=_setting("goal", goal),
        constraints=_setting("constraints", defaults.constraints),
        own_commands=commands_comment(own_commands),
        standing_criteria="".join(tables),
        allowed_scope=_setting("allowed_scope", execution.allowed_scope),
        forbidden_scope=_setting("forbidden_scope", execution.forbidden_scope),
        generated=("" if execution.generated else "# ") + _setting("generated", execution.generated),
    )


def commands_comment(own_commands: Sequence[tuple[str, str]]) -> str:
    """Returns the comment that offers the project's own commands as checks. It is empty where there are none."""
    # Lint and types pass before the work too, while the tests are to prove it.
    checks = (
        (purpose, {"command": command} | ({} if purpose == "tests" else {"regression": True}))
        for purpose, command in own_commands
    )
    lines = "".join(f"#   {purpose:5}  mechanical = {toml_value(check)}\n" for purpose, check in checks)
    return f"# This project's own commands, going by its manifests:\n{lines}\n" if lines else ""


def _setting(key: str, value: object) -> str:
    return f"{key} = {toml_value(value)}"


def plan(task: Task, request: str) -> str:
    return markdown.document(
        f"# Plan: {title(request)}",
        "The block below is the plan. With no steps in it, the plan is one step, S-1: all of [spec.md](spec.md).",
        fenced("toml geness:plan", _PLAN if task.plan.is_derived else toml_of(task.plan)).rstrip(),
    )


def receipt_body(receipt: Receipt) -> str:
    return "# Geness's copy of its record of the approval. Editing it approves nothing.\n" + tomli_w.dumps(
        attrs.asdict(receipt)
    )


def without_hints(body: str, task: Task) -> str:
    """Returns a block without the draft's own comments and empty settings. The user's comments stay."""
    draft = _draft("", task.defaults, task.own_commands).splitlines() + _PLAN.splitlines()
    hints = {line.partition("# ")[2] for line in draft if "# " in line}
    unused = {line.strip() for line in draft if line.startswith("#") or re.match(r"\w+ = \[\]", line)}
    lines = []
    for line in (line for line in body.splitlines() if line.strip() not in unused):
        setting, mark, comment = line.rpartition(" # ")
        lines.append(setting.rstrip() if mark and comment in hints else line)
    if lines == body.splitlines():
        return body
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n") or "# No steps."
