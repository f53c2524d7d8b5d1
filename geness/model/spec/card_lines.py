"""A contract or a plan as the lines of a card, whole or as the difference from an earlier one."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from geness.model.spec.contract import Contract, Criterion, Decision, Retry
from geness.model.spec.digest import projection
from geness.model.spec.ledger import REQUEST_ID, Entry
from geness.model.spec.plan import Step
from geness.model.speech import retold, tr
from geness.model.wording import phrase, shortened

# Heading, then item, then the item's lines.
Outline = Mapping[str, Mapping[str, Sequence[str]]]

_LISTS = {
    "non_goals": phrase("Not doing"),
    "constraints": phrase("Constraints"),
    "execution.allowed_scope": phrase("May change"),
    "execution.forbidden_scope": phrase("Must not change"),
    "execution.generated": phrase("Generated, and so not compared"),
    "execution.test_changes": phrase("Existing tests that may change"),
}


class Caution(NamedTuple):
    """A warning. A card gathers these at its end, where a small screen keeps them."""

    text: str


Line = str | Caution


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def contract_outline(contract: Contract, ledger: Sequence[Entry]) -> Outline:
    # Built from the projection, so that no field which is not at its default can be left off the card.
    fields = dict(_flattened(projection(contract)))
    for shown_apart in ("goal", "decisions", "acceptance_criteria", "supersedes"):
        fields.pop(shown_apart, None)
    if contract.execution.retry == Retry():
        del fields["execution.retry.max_successors"]
    lists = {heading: {item: [item] for item in fields.pop(key, ())} for key, heading in _LISTS.items()}
    entries = {entry.id: entry for entry in ledger}
    return {
        phrase("Goal"): {"goal": [contract.goal]},
        "Not doing": lists.pop("Not doing"),
        "Constraints": lists.pop("Constraints"),
        phrase("Decisions"): {item.id: list(_decision_lines(item, entries)) for item in contract.decisions},
        phrase("Criteria"): {item.id: list(criterion_lines(item)) for item in contract.acceptance_criteria},
        **lists,
        phrase("Also set"): {key: [_setting(key, value)] for key, value in fields.items()},
    }


def plan_outline(steps: Sequence[Step]) -> Outline:
    return {phrase("Plan"): {step.id: list(_step_lines(step)) for step in steps}}


def whole(outline: Outline) -> Iterator[str]:
    for heading, items in outline.items():
        if items:
            yield retold(heading)
            yield from (f"  {line}" for lines in items.values() for line in lines)


def difference(old: Outline, new: Outline) -> Iterator[str]:
    for heading, items in new.items():
        before = old[heading]
        lines = [line for key in {**before, **items} for line in _changes(before.get(key, ()), items.get(key, ()))]
        if not lines and list(before) != list(items):
            lines = [("  " + tr("(the same, in another order)"))]
        if lines:
            yield from (retold(heading), *lines)


def criterion_lines(criterion: Criterion) -> Iterator[str]:
    fields = dict(_flattened(projection(criterion)))
    optional = "" if fields.pop("required") else " " + tr("(optional)")
    yield f"{fields.pop('id')}{optional}: {fields.pop('outcome', '')}"
    if sources := fields.pop("source_refs", None):
        yield "  " + tr("covers {names}", names=", ".join(sources))
    if paths := fields.pop("paths", None):
        yield ("  " + tr("only if the work changes {names}", names=", ".join(paths)))
    if command := fields.pop("mechanical.command", None):
        yield from _command_lines("$", command)
    for test in fields.pop("mechanical.known_failures", ()):
        yield ("  " + tr("may still fail, if it fails without the work too: {test}", test=test))
    if ports := fields.pop("mechanical.needs.ports", None):
        one, several = (
            phrase("may connect to port {ports} on this machine"),
            phrase("may connect to ports {ports} on this machine"),
        )
        yield "  " + tr(several if ports[1:] else one, ports=", ".join(map(str, ports)))
    if folders := fields.pop("mechanical.needs.write", None):
        yield ("  " + tr("may write {names}", names=", ".join(folders)))
    if fields.pop("mechanical.needs.network", None):
        yield ("  " + tr("may use the network, and every server on this machine"))
    if not fields.pop("lasting", True):
        yield ("  " + tr("about this change alone: later tasks need not keep it (lasting = false)"))
    fields.pop("examples", None)
    for key, value in fields.items():
        method, _, name = key.partition(".")
        yield f"  {retold(method)}: {value}" if name == "procedure" else f"  {_setting(name or key, value)}"
    for example in criterion.examples:
        yield from _command_lines(tr("example:") + " $", example.run)
        printed = example.prints.strip()
        lines = (
            [tr("prints | {line}", line=line) for line in printed.split("\n")] if printed else [tr("prints nothing")]
        )
        yield from indented(indented(lines))


def _command_lines(prompt: str, command: str) -> Iterator[str]:
    for number, line in enumerate(command.rstrip("\n").split("\n")):
        yield f"  {'>' if number else prompt} {line}"


def _decision_lines(decision: Decision, entries: Mapping[str, Entry]) -> Iterator[str]:
    yield f"{decision.id}: {decision.statement}"
    for entry in (entries[name] for name in decision.source_refs if name in entries):
        kind = phrase("request") if entry.id == REQUEST_ID else entry.kind
        said = (
            tr("you said")
            if entry.quote
            else tr("recorded as your {own_kind}", own_kind=kind)
            if entry.is_users
            else retold(kind)
        )
        # A bare "yes" says nothing without what it answered.
        question = next((shortened(entries[name].text, 120) for name in entry.resolves), "")
        words = shortened(entry.quote or entry.text, 400)
        quoted = tr('"{words}" to "{question}"', words=words, question=question) if question else f'"{words}"'
        yield f"  {entry.id}, {said}: {quoted}"


def _step_lines(step: Step) -> Iterator[str]:
    fields = projection(step)
    yield f"{fields.pop('id')}: {fields.pop('outcome', '')}"
    if fields:
        yield "  " + "; ".join(f"{key}: {', '.join(value)}" for key, value in fields.items())


def _changes(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    from difflib import SequenceMatcher

    if old == new:
        return
    if old[:1] == new[:1]:
        yield f"  {old[0]}"
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(a=old, b=new).get_opcodes():
        if change != "equal":
            yield from (f"- {line}" for line in old[old_start:old_end])
            yield from (f"+ {line}" for line in new[new_start:new_end])


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _setting(key: str, value: Any) -> str:
    return f"{key.removeprefix('execution.')} = {json.dumps(value, ensure_ascii=False)}"
