"""Writes docs/commands.md from the commands themselves. A test fails while that page is out of date."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from geness.entry.cli import SECTIONS, geness

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
COMMON = ("task", "folder", "output")


def reference() -> str:
    context = click.Context(geness, info_name="geness")
    parts = [
        "# Commands",
        "`scripts/reference.py` writes this page from the code. Every command gives [one result](results.md), and\n"
        "takes these options after its name:",
        options(geness.get_command(context, "status"), context, common=True),
    ]
    for heading, (_, names) in SECTIONS.items():
        parts.append(f"## {heading}")
        for name in names.split():
            parts += described(geness.get_command(context, name), context)
    return "\n\n".join(filter(None, parts)) + "\n"


def described(command: click.Command, parent: click.Context) -> Iterator[str]:
    context = click.Context(command, parent, command.name)
    if isinstance(command, click.Group):
        for inner in command.commands.values():
            yield from described(inner, context)
        return
    yield f"### `{' '.join([context.command_path, *command.collect_usage_pieces(context)[1:]])}`"
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        yield f"```text{paragraph[1:]}\n```" if paragraph.startswith("\b") else paragraph
    yield options(command, context, common=False)


def options(command: click.Command, context: click.Context, *, common: bool) -> str:
    chosen = (item for item in command.params if isinstance(item, click.Option) and (item.name in COMMON) == common)
    records = (option.get_help_record(context) for option in chosen)
    rows = [f"`{flag}`\0{meaning}".replace("|", "\\|").replace("\0", " | ") for flag, meaning in filter(None, records)]
    return "\n".join(f"| {row} |" for row in ["Option | Meaning", "--- | ---", *rows]) if rows else ""


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
