"""The command line. Each command's module is imported only when it is used."""

import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from itertools import takewhile

import click

from geness import __version__
from geness.engine.command.respond import Report
from geness.entry.completion import completion_option
from geness.entry.envelope import envelope
from geness.entry.progress import StderrProgress
from geness.model.codes import Code
from geness.model.formats.syntax import dump_json
from geness.model.result import Next, refusal
from geness.model.wording import looks_like_an_option, phrase

SECTIONS = {
    "Take a task from request to completion": (
        "porcelain",
        "setup brief import contract approve reject plan impl verify done",
    ),
    "Leave the straight path, and come back": ("porcelain", "resume pause block reopen revise cancel adopt"),
    "Look, diagnose and try": ("porcelain", "status log show why guarantees lesson doctor gc demo"),
    "Review the work": ("porcelain", "report audit"),
    "Serve other programs": ("entry", "mcp"),
    "Plumbing, for scripts and tools": (
        "plumbing",
        "hash-json hash-contract hash-plan hash-tree check-brief check-contract check-plan check-scope check-write "
        "check-completion acquire-lease renew-lease release-lease write-checkpoint read-checkpoint run-check "
        "write-documents check-commit evaluate-memory query-memory",
    ),
}
COMMANDS = {name: layer for layer, names in SECTIONS.values() for name in names.split()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name.replace("-", "_")
        found: click.Command = importlib.import_module(f"geness.{COMMANDS[cmd_name]}.{module}").cli
        return found

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from geness.model.wording import suggestion

            ctx.fail(f"There is no command `{args[0]}`. {suggestion(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, (_, names) in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names.split()))
            with formatter.section(heading):
                formatter.write_dl([(f"{command.name:10}", command.get_short_help_str(100)) for command in commands])


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="geness %(version)s")
@completion_option
def geness() -> None:
    """Keep a coding agent inside an approved contract, and call work done only on evidence.

    New here? Run `geness demo`. Lost? `geness status` says what is next.
    """


def prepare_process() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Unwinding, as for Ctrl-C, ends a running check and rolls back an open transaction.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, signal.default_int_handler)


def run(arguments: Sequence[str]) -> int:
    progress, arguments = StderrProgress(), arguments or ["--help"]
    try:
        answered: int | tuple[Report, str | None] = geness.main(
            list(arguments), "geness", standalone_mode=False, obj=progress
        )
        if isinstance(answered, int):
            return answered
        report, output = answered
    except (Exception, KeyboardInterrupt) as error:
        report = failure(arguments, error)
        output = next((word[2:] for word in reversed(arguments) if word in ("--json", "--text")), None)
    progress.clear()
    result = envelope(report)
    try:
        if output == "text" or (output is None and sys.stdout.isatty()):
            from geness.entry.text import render_for_user

            click.echo(render_for_user(result), color=False if os.environ.get("NO_COLOR") else None)
        else:
            click.echo(dump_json(result))
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            click.echo(f"The command ran, but its result could not be written: {error.strerror}.", err=True)
            return 3
    return report.exit_status


def failure(arguments: Sequence[str], error: BaseException) -> Report:
    name = arguments[0] if arguments[0] in COMMANDS else ""
    group = geness.get_command(click.Context(geness), name) if name in ("brief", "lesson") else None
    choices = [f"{name} {word}" for word in group.commands] if isinstance(group, click.Group) else []
    name = next((choice for choice in choices if choice.split() == list(arguments[:2])), name)
    if isinstance(error, click.ClickException):
        is_bare = isinstance(error, click.exceptions.NoArgsIsHelpError)
        message = f"Say which: `{'` or `'.join(choices)}`." if is_bare else error.format_message()
        if not name and arguments[0].startswith("-"):
            message += " Options go after the command's name."
        elif name:
            message += _hint_of_hyphens(name, arguments)
        refused = refusal(
            Code.INVALID_INPUT, "usage", message, Next("agent", f"geness {name} --help".replace("  ", " "))
        )
    elif isinstance(error, click.Abort | KeyboardInterrupt):
        message = phrase("The command was interrupted. What it had not recorded does not count.")
        refused = refusal(Code.INTERRUPTED, name, message, Next("agent", "geness status"))
    elif isinstance(error, OSError):
        refused = refusal(
            Code.IO_FAILED, str(error.filename or "."), f"{error}. Run Geness from a folder that it can read."
        )
    elif os.environ.get("GENESS_DEBUG"):
        raise error
    else:
        message = f"This is a bug in Geness: {error!r}. Run it again with GENESS_DEBUG=1, and report what that prints."
        refused = refusal(Code.INTERNAL_ERROR, name, message)
    return Report(name, refused.result)


def _hint_of_hyphens(name: str, arguments: Sequence[str]) -> str:
    """Says how to give an argument that begins with a hyphen, if such a word was taken for an option."""
    first, _, second = name.partition(" ")
    command = geness.get_command(click.Context(geness), first)
    command = command.commands.get(second) if isinstance(command, click.Group) else command
    parameters = command.params if command else []
    argument = next((item for item in parameters if isinstance(item, click.Argument)), None)
    is_flag = {word: item.is_flag for item in parameters if isinstance(item, click.Option) for word in item.opts}
    words = takewhile(lambda word: word != "--", arguments)
    for word in words:
        if is_flag.get(word) is False:
            next(words, None)
        elif argument and looks_like_an_option(word) and word.partition("=")[0] not in is_flag:
            example = f"geness {name} [OPTIONS] -- {argument.human_readable_name.strip('[].')}"
            return f" To give an argument that begins with a hyphen, put `--` before it: `{example}`."
    return ""
