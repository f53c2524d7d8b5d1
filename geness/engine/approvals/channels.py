"""The channels by which an answer is known to come from the user."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress

from geness.engine.workspace.context import Workspace
from geness.hosts.caller import host_variables
from geness.hosts.mcp_clients import may_be_attended
from geness.model.codes import Code
from geness.model.result import Next, Refusal, refusal
from geness.model.speech import retold, tr
from geness.model.wording import folded, phrase
from geness.worktree.runner import CHECK_VARIABLE


def users_channel(workspace: Workspace, *, scripted: bool) -> str:
    if variables := host_variables(workspace.environment):
        raise _refused(
            phrase("This command came from a coding agent's session ({variable} is set).", variable=variables[0])
        )
    if workspace.environment.get(CHECK_VARIABLE):
        raise _refused(phrase("This command came from a check."))
    if scripted:
        if not workspace.config.scripted_approvals:
            raise _refused(phrase("--scripted needs `scripted_approvals = true` in config.toml in GENESS_HOME."))
        return "script"
    if not (sys.stdin and sys.stdin.isatty()):
        raise _refused(phrase("There is no terminal to ask in."))
    return "terminal"


def is_users_terminal(workspace: Workspace) -> bool:
    """Whether the command runs in the user's own terminal, and so may ask at once instead of only raising a card.

    It is false for a command whose output is piped.
    """
    with suppress(Refusal):
        return sys.stdout.isatty() and bool(users_channel(workspace, scripted=False))
    return False


def takes_forms(environment: Mapping[str, str]) -> bool:
    """Whether a filled form, from the client of an MCP server with this environment, counts as the user's."""
    return may_be_attended(environment) and not environment.get(CHECK_VARIABLE)


def confirm_in_terminal(card: str, question: str) -> bool:
    """Shows the card, asks the question, and returns whether the user said yes.

    It writes to the terminal itself, so that no redirection can hide the card.
    """
    screen = (sys.stderr if sys.stderr.isatty() else sys.stdin).fileno()
    with open(os.dup(screen), "w", encoding="utf-8") as output:
        lines = folded(card, (os.get_terminal_size(screen).columns or 80) - 1)
        output.write("\n".join([*lines, "", f"{retold(question)} [y/N] "]))
    return sys.stdin.buffer.readline().decode(errors="replace").strip().lower() in (
        "y",
        "yes",
        *tr("y, yes").split(", "),
    )


def _refused(cause: str) -> Refusal:
    ask = Next("user", "geness approve", phrase("Answer in a terminal of your own."))
    return refusal(
        Code.USER_REQUIRED, "approval", phrase("Only the user can answer a card. {own_cause}", own_cause=cause), ask
    )
