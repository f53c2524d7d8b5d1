"""Readers for the formats that users write: contracts, plans, ledger batches, settings and standing defaults."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeVar

import attrs

from geness.model import limits
from geness.model.config import Config, Project
from geness.model.formats.blocks import blocks_named, is_markdown, the_block
from geness.model.formats.syntax import dump_toml, hides_nothing, load_json, load_toml
from geness.model.formats.text import Text, invalid, mistake, with_newlines
from geness.model.formats.typed import structure, unversioned
from geness.model.result import require_none
from geness.model.spec.contract import Contract
from geness.model.spec.ledger import Entry
from geness.model.spec.plan import Plan
from geness.model.spec.receipt import Receipt
from geness.model.wording import phrase

T = TypeVar("T")
_LONGEST_LISTS = {"acceptance_criteria": limits.CRITERIA, "steps": limits.STEPS}


# A command looks at the same documents several times.
@lru_cache(maxsize=2)
def read_contract(text: Text) -> Contract:
    contract = _read_block(text, "contract", Contract)
    names = [item.id for item in contract.decisions] + [item.id for item in contract.acceptance_criteria]
    _refuse_duplicate_ids(names, text.source)
    return contract


@lru_cache(maxsize=2)
def read_plan(text: Text) -> Plan:
    plan = _read_block(text, "plan", Plan)
    _refuse_duplicate_ids([step.id for step in plan.steps], text.source)
    return plan


def read_receipt(text: Text) -> Receipt | None:
    """Returns the receipt in spec.md or plan.md, if it has one.

    It is only Geness's copy, for readers that cannot ask the runtime, such as `audit`.
    """
    if not blocks_named(text, "receipt"):
        return None
    block = the_block(text, "receipt")
    table = load_toml(block.body, text.source, block.line)
    kinds = {field.name: field.type for field in attrs.fields(Receipt)}
    if any(type(table.get(name)) is not kind for name, kind in kinds.items()):
        raise invalid(text.source, f"line {block.line}", phrase("this is not a receipt as Geness wrote it."))
    return Receipt(**{name: table[name] for name in kinds})


def block_body(text: Text, name: str, value: Contract | Plan) -> str:
    """Returns the TOML for a task document's block, from a FILE that was read as `value`.

    The file's comments are kept, unless it has hidden characters.
    """
    syntax = _syntax_of(text)
    body = the_block(text, name).body if syntax == "md" else text.content
    return body if syntax != "json" and hides_nothing(body) else toml_of(value)


def toml_of(value: Contract | Plan) -> str:
    from geness.model.spec.digest import projection

    return dump_toml(projection(value), multiline_strings=True)


def toml_value(value: Any) -> str:
    """Returns a value as TOML on one line, where tomli-w would give each item of a list its own."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {toml_value(item)}' for key, item in value.items())} }}"
    return dump_toml({"value": value}).removeprefix("value = ").rstrip("\n")


def read_entries(text: Text) -> list[Entry]:
    """Reads ledger entries from a JSON array, one JSON object, or JSON Lines."""
    source = text.source
    lines = [(at, line) for at, line in enumerate(with_newlines(text.content).split("\n"), 1) if line.strip()]
    if not lines:
        raise invalid(source, "", phrase("it has no entries. Give a JSON array, or one JSON object on each line."))
    if re.fullmatch(r"\s*\{.*\}[\s,]*", lines[0][1]):
        _refuse_long_list(lines, "entries", limits.LEDGER_ENTRIES, source)
        rows = [(f"line {at}", load_json(line, source, at)) for at, line in lines]
    else:
        value = load_json(text.content, source)
        rows = [(f"entry {at}", row) for at, row in enumerate(value if isinstance(value, list) else [value], 1)]
        _refuse_long_list(rows, "entries", limits.LEDGER_ENTRIES, source)
    entries = [structure(_with_lists(row), Entry, source, within=place) for place, row in rows]
    _refuse_duplicate_ids([entry.id for entry in entries], source)
    return entries


def read_config(text: Text) -> Config:
    table = unversioned(load_toml(text.content, text.source), text.source)
    return structure(table, Config, text.source, text.content)


def read_defaults(text: Text) -> Contract:
    """Reads the project's standing defaults as a contract.

    What the contract gate would hold in every task is refused here, once.
    """
    from geness.model.spec.contract_gate import contract_reasons
    from geness.model.spec.defaults import ID_PREFIX, Defaults

    source = text.source
    table = unversioned(load_toml(text.content, source), source)
    defaults = structure(table, Defaults, source, with_newlines(text.content)).as_contract
    criteria = defaults.acceptance_criteria
    # A draft has a criterion of its own.
    _refuse_long_list(criteria, "criteria", limits.CRITERIA - 1, source)
    _refuse_duplicate_ids([item.id.removeprefix(ID_PREFIX) for item in criteria], source)
    for item in criteria:
        if item.source_refs:
            problem = phrase("`source_refs` name one task's decisions, so a default has none. Remove them.")
            raise invalid(source, f"`{item.id.removeprefix(ID_PREFIX)}`", problem)
    left_to_the_task = ("goal", "acceptance_criteria", "execution.allowed_scope")
    require_none(
        mistake(source, f"`{reason.subject.removeprefix(ID_PREFIX)}`", reason.message)
        for reason in contract_reasons(defaults, ())
        if reason.subject not in left_to_the_task
    )
    return defaults


def read_project(text: Text) -> Project:
    table = unversioned(load_json(text.content, text.source), text.source)
    project = structure(table, Project, text.source, text.content)
    # The id names a folder in the home.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", project.project_id):
        raise invalid(
            text.source, "key `project_id`", phrase("this is not an id that Geness gave. Restore it from git.")
        )
    return project


def _syntax_of(text: Text) -> str:
    suffix = text.source.rpartition(".")[2].lower()
    if suffix in ("md", "toml", "json"):
        return suffix
    if is_markdown(text):
        return "md"
    return "json" if text.content.lstrip().startswith("{") else "toml"


def _read_block(text: Text, name: str, kind: type[T]) -> T:
    # It would be a well-typed, empty value, and as a FILE it would wipe the user's block.
    if not text.content.strip():
        raise invalid(text.source, "", phrase("it is empty. Write the {name} in it.", name=name))
    syntax = _syntax_of(text)
    content, first_line = text.content, 1
    if syntax == "md":
        block = the_block(text, name)
        content, first_line = block.body, block.line
    load = load_json if syntax == "json" else load_toml
    table = unversioned(load(content, text.source, first_line), text.source)
    for key, most in _LONGEST_LISTS.items():
        if isinstance(table, dict) and isinstance(table.get(key), list):
            _refuse_long_list(table[key], key, most, text.source)
    return structure(table, kind, text.source, with_newlines(content), first_line)


def _with_lists(row: Any) -> Any:
    """Returns an entry's row with a lone id in `resolves` or `supersedes` made a list, and its nulls dropped."""
    if not isinstance(row, dict):
        return row
    return {
        key: [value] if key in ("resolves", "supersedes") and isinstance(value, str) else value
        for key, value in row.items()
        if value is not None
    }


def _refuse_long_list(items: Sequence[object], what: str, most: int, source: str) -> None:
    if len(items) > most:
        raise limits.exceeded(
            source,
            phrase("has more than {count} {own_what}", count=f"{most:,}", own_what=what),
            phrase("Split the work into several tasks."),
        )


def _refuse_duplicate_ids(names: Sequence[str], source: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise invalid(
                source,
                phrase("id `{name}`", name=name),
                phrase("it is used {count} times. Give each item its own id.", count=count),
            )
