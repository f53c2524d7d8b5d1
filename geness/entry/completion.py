"""`geness --completion SHELL`: the script that turns on Tab completion, for both names of the program."""

import click

_PROGRAMS = ("geness", "gee")
# The one that click looks for, whichever name the program was called by.
_VARIABLE = "_GENESS_COMPLETE"
# click's script needs zsh's completion system, which a plain .zshrc has not started.
_PREAMBLES = {"bash": "", "zsh": "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }", "fish": ""}


def _print_script(context: click.Context, _: click.Parameter, shell: str | None) -> None:
    if shell is None or context.resilient_parsing:
        return
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    dialect = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    scripts = [dialect(context.command, {}, program, _VARIABLE).source() for program in _PROGRAMS]
    click.echo("\n".join(filter(None, [_PREAMBLES[shell], *scripts])))
    context.exit()


completion_option = click.option(
    "--completion",
    type=click.Choice(list(_PREAMBLES)),
    is_eager=True,
    expose_value=False,
    callback=_print_script,
    help='Print the script for Tab completion. In your shell\'s start-up file: eval "$(geness --completion SHELL)"',
)
