"""The public surface. A line of the snapshot may be added, but not changed or removed: scripts rely on each."""

import types
import typing
from enum import Enum

import attrs
import click
from harness import SCHEMA

from geness.entry.cli import COMMANDS, geness
from geness.entry.mcp.tools import all_tools, tools_of
from geness.model.audit import Audit
from geness.model.codes import Code, exit_status
from geness.model.config import Config, Project
from geness.model.contract import Contract
from geness.model.defaults import Defaults
from geness.model.ledger import Entry
from geness.model.plan import Plan
from geness.model.record import Record
from geness.model.recovery import Blocker
from geness.model.request import Kind
from geness.model.task import Receipt, Task
from geness.porcelain import impl, setup, status

# The commands whose data depends on their options.
SHAPES = {"impl": [impl.Progress], "setup": [setup.Setup, setup.Integrated], "status": [status.Status, status.Board]}


def commands():
    found = (tools_of((name,), geness.get_command(click.Context(geness), name)) for name in sorted(COMMANDS))
    return {" ".join(tool.words): tool.command for tools in found for tool in tools}


def fields(path, kind):
    """A line for each leaf, in JSON's terms."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Task:
        yield f"{path}: task"
    elif attrs.has(kind):
        hints = typing.get_type_hints(kind)
        for field in attrs.fields(kind):
            yield from fields(f"{path}.{field.metadata.get('key', field.name)}", hints[field.name])
    elif origin in (typing.Union, types.UnionType):
        for inner in arguments:
            yield from fields(path, inner)
    elif origin in (tuple, list, dict):
        yield from fields(f"{path}{'{}' if origin is dict else '[]'}", arguments[origin is dict])
    elif origin is typing.Literal or issubclass(kind, Enum):
        yield from (f'{path}: "{value}"' for value in arguments or kind)
    else:
        names = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
        yield f"{path}: {names[kind]}"


def usage(parameter):
    kind = parameter.type
    value = "|".join(kind.choices) if isinstance(kind, click.Choice) else kind.name
    name = " ".join((*parameter.opts, *parameter.secondary_opts))
    return " ".join(
        [
            name if isinstance(parameter, click.Option) else f"<{name}>",
            "flag" if getattr(parameter, "is_flag", False) else value,
            *(["required"] if parameter.required else []),
            *(["repeated"] if parameter.multiple or parameter.nargs != 1 else []),
        ]
    )


def test_commands_arguments_and_flags(snapshot):
    lines = [f"geness {usage(item)}" for item in geness.params]
    lines += [f"geness {name} {usage(item)}" for name, command in commands().items() for item in command.params]
    assert "\n".join(lines) == snapshot


def test_data_fields(snapshot):
    lines = [*fields("any: data.request.kind", Kind), *fields("any: data.blocker", Blocker)]
    for name, command in commands().items():
        (declared,) = typing.get_args(
            typing.get_type_hints(command.callback.__wrapped__, localns={"Audit": Audit})["return"]
        )
        shapes = SHAPES[name] if declared is object else [declared] if declared not in (None, type(None)) else []
        lines += [line for shape in shapes for line in fields(f"{name}: data", shape)]
    assert "\n".join(dict.fromkeys(lines)) == snapshot


def test_the_result_object(snapshot):
    parts = {"result": SCHEMA, **SCHEMA["$defs"]}
    lines = (
        f"{name}.{key} {' '.join(about.get('enum', ()))}".strip()
        for name, part in parts.items()
        for key, about in part.get("properties", {}).items()
    )
    assert "\n".join(lines) == snapshot


def test_reason_codes_and_their_exit_statuses(snapshot):
    assert "\n".join(f"{code} {exit_status(code)}" for code in sorted(Code)) == snapshot


def test_mcp_tools(snapshot):
    lines = (
        f"{name}.{key}: {about['type']}{' required' * (key in tool.schema['required'])}"
        for name, tool in sorted(all_tools().items())
        for key, about in tool.schema["properties"].items()
    )
    assert "\n".join(lines) == snapshot


def test_keys_of_the_files_that_people_write(snapshot):
    kinds = (Contract, Plan, Entry, Receipt, Config, Project, Defaults, Record)
    assert "\n".join(line for kind in kinds for line in fields(kind.__name__.lower(), kind)) == snapshot
