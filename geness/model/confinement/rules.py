"""What a host's sandbox settings say, in terms that name no host, and which of it counts."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

# The value is a path.
WRITE = "write"
# The value is a pattern for paths. READ opens what lies below a DENY_READ.
READ, DENY_WRITE, DENY_READ = "read", "deny_write", "deny_read"
# The value is the name of a variable.
HIDE = "hide"
# It has no value.
NETWORK = "network"
_OPENINGS = (WRITE, READ, NETWORK)


class Rule(NamedTuple):
    kind: str
    value: str = ""

    @property
    def opens(self) -> bool:
        return self.kind in _OPENINGS


class Source(NamedTuple):
    """A settings file, and its rules."""

    path: str
    rules: Sequence[Rule]


def values_of(rules: Iterable[Rule], kind: str) -> list[str]:
    return sorted({rule.value for rule in rules if rule.kind == kind})


def denials(rules: Iterable[Rule]) -> list[Rule]:
    return [rule for rule in rules if not rule.opens]


def rules_in_force(safe: Iterable[Rule], exposed: Iterable[Rule], at_start: Collection[Rule]) -> set[Rule]:
    """Returns the rules that count: the `safe` ones, and what the agent cannot have widened of the `exposed` ones.

    `exposed` come from files that the agent could have written, and `at_start` is what those said as the task began. A
    change to such a file can only narrow: an opening counts if it was there then and is now, and a denial if either.
    """
    return {*safe, *(rule for rule in exposed if not rule.opens or rule in at_start), *denials(at_start)}


def common_rules(of_callers: Sequence[set[Rule]]) -> set[Rule]:
    """Returns every denial, and the openings that all callers have.

    So where one host started another, a check gets only what both allow.
    """
    return {rule for rules in of_callers for rule in rules if not rule.opens or all(rule in it for it in of_callers)}


def without_hidden(environment: Mapping[str, str], rules: Iterable[Rule]) -> dict[str, str]:
    hidden = values_of(rules, HIDE)
    return {name: value for name, value in environment.items() if name not in hidden}


def has_wildcard(pattern: str) -> bool:
    return bool(re.search(r"[*?[]", pattern))


def as_pattern(path: str) -> str:
    """Returns the pattern that matches just this path."""
    return re.sub(r"[*?[]", r"[\g<0>]", path)


def setting_at(settings: object, dotted_key: str) -> object:
    for key in dotted_key.split("."):
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def items_at(settings: object, dotted_key: str) -> list[object]:
    return list(found) if isinstance(found := setting_at(settings, dotted_key), list) else []


def texts_at(settings: object, dotted_key: str) -> list[str]:
    return [item for item in items_at(settings, dotted_key) if is_text(item) and isinstance(item, str)]


def is_text(value: object) -> bool:
    """Whether it can be a path or a name."""
    return isinstance(value, str) and bool(value) and not re.search("[\0\ud800-\udfff]", value)
