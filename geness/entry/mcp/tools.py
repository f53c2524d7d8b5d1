"""The MCP tools, derived from the porcelain's click commands, so that a new option there is a new input here."""

import inspect
import json
from collections.abc import Iterator, Mapping
from typing import Any

import click
from attrs import frozen

from geness.entry.cli import COMMANDS, geness
from geness.hosts.common import LET_OUT
from geness.model.codes import Code
from geness.model.result import Refusal, refusal
from geness.model.wording import listed, shortened, suggestion

_READERS = ("status", "log", "show", "why")
_CONTENT = {"type": "string", "description": "The text itself, in place of `file`."}
_PYTHON_TYPES = {"string": (str,), "boolean": (bool,), "integer": (int,), "number": (int, float), "array": (list,)}


@frozen
class Tool:
    words: tuple[str, ...]
    command: click.Command

    @property
    def name(self) -> str:
        return "_".join(self.words).replace("-", "_")

    @property
    def description(self) -> str:
        return inspect.cleandoc(self.command.help or "").replace("\b\n", "")

    @property
    def only_reads(self) -> bool:
        return self.name in _READERS

    @property
    def schema(self) -> dict[str, Any]:
        inputs = self._inputs
        properties = {name: _schema_of(parameter) for name, parameter in inputs.items()}
        if "file" in inputs:
            properties["content"] = _CONTENT
        required = [name for name, parameter in inputs.items() if parameter.required and name != "file"]
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    def command_line(self, arguments: Mapping[str, Any]) -> tuple[list[str], str]:
        """Returns the command line for a call of this tool, and the text for its stdin.

        Only the JSON types are checked here. The command judges the values.
        """
        given = {name: value for name, value in arguments.items() if value is not None}
        properties = self.schema["properties"]
        for name, value in given.items():
            if name not in properties:
                raise _invalid(name, f"`{self.name}` has no such input. {suggestion(name, properties)}")
            _check_type(name, value, properties[name])
        if "content" in given and "file" in given:
            raise _invalid("content", "Give either `file` or `content`.")
        if "content" in given:
            given["file"] = "-"
        options: list[str] = []
        positional: list[str] = []
        skipped = None
        for name, parameter in self._inputs.items():
            values = given[name] if isinstance(given.get(name), list) else [given[name]] if name in given else []
            if isinstance(parameter, click.Option):
                options += _option_words(parameter, values)
            elif values and skipped:
                raise _invalid(skipped, f"`{name}` needs `{skipped}` too.")
            else:
                positional += map(str, values)
                skipped = skipped or (None if values else name)
        return [*self.words, *options, "--", *positional], given.get("content", "")

    @property
    def _inputs(self) -> dict[str, click.Parameter]:
        return {
            _input_name(parameter): parameter
            for parameter in self.command.params
            if parameter.name != "output" and not getattr(parameter, "hidden", False)
        }


def all_tools() -> dict[str, Tool]:
    """Returns the tools by name.

    The server runs outside the sandbox, so it offers only the commands that a host's rules let out of the sandbox.
    """
    context = click.Context(geness)
    names = [name for name, layer in COMMANDS.items() if layer == "porcelain" and name in LET_OUT]
    return {tool.name: tool for name in names for tool in tools_of((name,), geness.get_command(context, name))}


def tools_of(words: tuple[str, ...], command: click.Command | None) -> Iterator[Tool]:
    if isinstance(command, click.Group):
        for name, subcommand in command.commands.items():
            yield from tools_of((*words, name), subcommand)
    elif command:
        yield Tool(words, command)


def find_tool(tools: Mapping[str, Tool], name: str) -> Tool:
    if name in ("approve", "reject"):
        raise _invalid(name, "No tool answers a card. Only the user does, in a form, in chat or in a terminal.")
    if name not in tools:
        raise _invalid(name, f"There is no such tool. These are: {listed(tools, len(tools))}.")
    return tools[name]


def _input_name(parameter: click.Parameter) -> str:
    spelt = max(parameter.opts, key=len)
    return spelt[2:].replace("-", "_") if spelt.startswith("--") else str(parameter.name)


def _schema_of(parameter: click.Parameter) -> dict[str, Any]:
    kind = parameter.type
    schema: dict[str, Any] = {"type": "string"}
    if getattr(parameter, "is_flag", False):
        schema = {"type": "boolean"}
    elif isinstance(kind, click.Choice):
        schema["enum"] = [kind.normalize_choice(choice, None) for choice in kind.choices]
    elif isinstance(kind, click.types.IntParamType | click.types.FloatParamType):
        schema = {"type": "integer" if isinstance(kind, click.types.IntParamType) else "number"}
        for end, key in (("min", "Minimum"), ("max", "Maximum")):
            if (bound := getattr(kind, end, None)) is not None:
                schema[f"exclusive{key}" if getattr(kind, f"{end}_open") else key.lower()] = bound
    if parameter.multiple or parameter.nargs != 1:
        schema = {"type": "array", "items": schema}
    shown = parameter.metavar or str(parameter.name).upper()
    return schema | {"description": getattr(parameter, "help", None) or f"The command's {shown}."}


def _check_type(name: str, value: Any, schema: Mapping[str, Any]) -> None:
    if type(value) not in _PYTHON_TYPES[schema["type"]]:
        raise _invalid(name, f"It must be of the type {schema['type']}, not {shortened(json.dumps(value), 60)}.")
    if isinstance(value, str) and "\0" in value:
        raise _invalid(name, "It has a NUL character. Remove that.")
    for item in value if isinstance(value, list) else ():
        _check_type(name, item, schema["items"])


def _option_words(option: click.Option, values: list[Any]) -> list[str]:
    spelt = max(option.opts, key=len)
    if not values:
        return []
    if option.is_flag:
        return [spelt] if values[0] else option.secondary_opts[:1]
    if option.nargs > 1:
        return [spelt, *map(str, values)]
    return [word for value in values for word in ([f"{spelt}={value}"] if spelt[1] == "-" else [spelt, str(value)])]


def _invalid(subject: str, message: str) -> Refusal:
    return refusal(Code.INVALID_INPUT, shortened(subject, 100), message)
