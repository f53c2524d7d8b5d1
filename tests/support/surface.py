"""What scripts rely on, one promise to a line. Run as a script, this stores it for the present release."""

import sys
import types
import typing
from enum import Enum
from pathlib import Path

import attrs
import click
from harness import SCHEMA
from python_surface import offered_by

import geness
from geness.entry import cli
from geness.entry.mcp.tools import all_tools, tools_of
from geness.features.audit.findings import Audit
from geness.model.checks.recovery import Blocker
from geness.model.codes import Code, exit_status
from geness.model.config import Config, Project
from geness.model.record import Record
from geness.model.request import Kind
from geness.model.spec.contract import Contract
from geness.model.spec.defaults import Defaults
from geness.model.spec.ledger import Entry
from geness.model.spec.plan import Plan
from geness.model.task import Receipt, Task
from geness.porcelain import impl, setup, status

RELEASED = Path(__file__).parents[2] / "fixtures/surface"
# The commands whose data depends on their options.
_SHAPES = {"impl": [impl.Progress], "setup": [setup.Setup, setup.Integrated], "status": [status.Status, status.Board]}


def arguments_and_flags():
    for name, command in {"": cli.geness, **_commands()}.items():
        places = [item for item in command.params if isinstance(item, click.Argument)]
        for item in command.params:
            spellings = [f"<{places.index(item) + 1}:{item.name}>"] if item in places else item.opts
            for spelt in (*spellings, *item.secondary_opts):
                yield from (" ".join(filter(None, ["geness", name, spelt, fact])) for fact in _usage(item))


def data_fields():
    yield from (*_fields("any: data.request.kind", Kind), *_fields("any: data.blocker", Blocker))
    for name, command in _commands().items():
        hints = typing.get_type_hints(command.callback.__wrapped__, localns={"Audit": Audit})
        (declared,) = typing.get_args(hints["return"])
        shapes = _SHAPES[name] if declared is object else [declared] if declared not in (None, type(None)) else []
        yield from (line for shape in shapes for line in _fields(f"{name}: data", shape))


def result_object():
    for name, part in {"result": SCHEMA, **SCHEMA["$defs"]}.items():
        for key, about in part.get("properties", {}).items():
            yield from (f"{name}.{key} {value}".strip() for value in ("", *about.get("enum", ())))


def reason_codes():
    return (f"{code} {exit_status(code)}" for code in sorted(Code))


def mcp_tools():
    for name, tool in sorted(all_tools().items()):
        for key, about in tool.schema["properties"].items():
            yield f"{name} {key} {about['type']}"
            yield f"{name} {key} {'required' if key in tool.schema['required'] else 'optional'}"


def file_keys():
    kinds = (Contract, Plan, Entry, Receipt, Config, Project, Defaults, Record)
    return (line for kind in kinds for line in _fields(kind.__name__.lower(), kind))


PARTS = {
    part.__name__: part
    for part in (arguments_and_flags, data_fields, result_object, reason_codes, mcp_tools, file_keys)
}


def store(folder, modules):
    folder.mkdir()
    python = (line for module in modules for line in offered_by(module))
    for name, lines in {**{name: part() for name, part in PARTS.items()}, "python": python}.items():
        (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in dict.fromkeys(lines)))


def _commands():
    context = click.Context(cli.geness)
    found = (tools_of((name,), cli.geness.get_command(context, name)) for name in sorted(cli.COMMANDS))
    return {" ".join(tool.words): tool.command for tools in found for tool in tools}


def _usage(parameter):
    kind = parameter.type
    if getattr(parameter, "is_flag", False):
        yield "flag"
    else:
        yield from (f'"{choice}"' for choice in kind.choices) if isinstance(kind, click.Choice) else [kind.name]
    yield "required" if parameter.required else "optional"
    yield from ["repeated"] if parameter.multiple or parameter.nargs != 1 else []


def _fields(path, kind):
    """A line for each leaf, in JSON's terms."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Task:
        yield f"{path}: task"
    elif attrs.has(kind):
        hints = typing.get_type_hints(kind)
        for field in attrs.fields(kind):
            yield from _fields(f"{path}.{field.metadata.get('key', field.name)}", hints[field.name])
    elif origin in (typing.Union, types.UnionType):
        for inner in arguments:
            yield from _fields(path, inner)
    elif origin in (tuple, list, dict):
        yield from _fields(f"{path}{'{}' if origin is dict else '[]'}", arguments[origin is dict])
    elif origin is typing.Literal or issubclass(kind, Enum):
        yield from (f'{path}: "{value}"' for value in arguments or kind)
    else:
        names = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
        yield f"{path}: {names[kind]}"


if __name__ == "__main__":
    if (release := RELEASED / geness.__version__).exists():
        sys.exit(f"The surface of {release.name} is stored already. Raise the version first.")
    store(release, ["geness.api"])
