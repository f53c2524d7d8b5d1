"""Changes to existing tests, and which of them the user has yet to agree to."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from geness.model import scope
from geness.model.wording import phrase

# How each kind of change reads after the name of what changed.
KINDS = {
    "changed": phrase("was changed"),
    "deleted": phrase("was deleted"),
    "skipped": phrase("is now skipped, or expected to fail"),
    "uncollected": phrase("is no longer collected as a test"),
    "redefined": phrase("is replaced by a later definition"),
    "rebound": phrase("was changed or rebound, and old tests use it"),
    "automatic": phrase("runs with old tests, and is new, changed or gone"),
    "focused": phrase("has a focus, which keeps other tests from running"),
    "snapshot": phrase("holds what tests expect or read, and was changed or deleted"),
    "configuration": phrase("configures the test runner, and is new or changed"),
    "script": phrase("is run by a check, and was changed"),
    "unreadable": phrase("was changed, and cannot be compared"),
    "doctest": phrase("has a doctest that was changed or deleted"),
    "vanished": phrase("ran before the work, and no longer runs"),
    "unlisted": phrase("has lost its list of the tests that ran before the work, so some of them may no longer run"),
}


class Change(NamedTuple):
    path: str
    # The test, or what else in the file it is about, with `::` after each class or group. Empty for the whole file.
    name: str
    kind: str
    diff: str
    # Of what it is now, so that adopting it covers just that. For a moved file, a space and its new path follow.
    content: str = ""
    # The old tests that it reaches, where it is not a test itself.
    reaches: Sequence[str] = ()

    @property
    def subject(self) -> str:
        return "::".join(filter(None, [self.path, self.name]))

    @property
    def key(self) -> str:
        return hashlib.sha256(repr((self.subject, self.kind, self.content)).encode()).hexdigest()[:24]

    @property
    def moved_to(self) -> str:
        return self.content.partition(" ")[2]

    @property
    def sentence(self) -> str:
        fields = {"subject": self.subject, "own_what": KINDS[self.kind]}
        if self.moved_to:
            return phrase("`{subject}`, now in `{path}`, {own_what}.", path=self.moved_to, **fields)
        return phrase("`{subject}` {own_what}.", **fields)


class Rewrite(Change):
    """A change that shows no sign of asking less. It is free once its old version is seen to pass."""


class Comparison(NamedTuple):
    changes: Sequence[Change] = ()
    # Path and cause, of each file that fell back to the line rule.
    unparsed: Sequence[Sequence[str]] = ()
    # The old and the new name of each test that was renamed or moved.
    renamed: Sequence[Sequence[str]] = ()
    # The paths that have new tests or assertions, or are a new check script.
    extended: Sequence[str] = ()

    @property
    def rewrites(self) -> list[str]:
        """The keys of the changes that look like rewrites."""
        return [change.key for change in self.changes if isinstance(change, Rewrite)]


def unagreed(changes: Iterable[Change], test_changes: Sequence[str], adopted: Collection[str]) -> list[Change]:
    return [change for change in changes if change.key not in adopted and not _is_agreed(change, test_changes)]


def vanishing(name: str) -> Change:
    file, _, test = name.partition("::")
    return Change(file, test.removeprefix("::"), "vanished", "")


def vanished(before: Iterable[str], now: Iterable[str], comparison: Comparison) -> list[str]:
    """Returns the tests that stopped running for no known cause.

    `before` and `now` are the tests of two JUnit reports, named `file::class::name`.
    """
    then, later = (Counter(re.sub(r"(?s)\[.*\]$", "", name) for name in names) for names in (before, now))
    newcomers = " ".join(later - then)
    followed = [_leaf(old) for old, new in comparison.renamed if _names(newcomers, _leaf(new))]
    # These hold, or were agreed to, on their own account.
    changed = [_leaf(name) for change in comparison.changes for name in change.reaches or [change.name] if name]
    return [name for name in then - later if name and not any(_names(name, leaf) for leaf in (*followed, *changed))]


def _is_agreed(change: Change, test_changes: Sequence[str]) -> bool:
    agreed = []
    for pattern in test_changes:
        path, _, test = pattern.partition("::")
        if any(scope.matches([path], candidate) for candidate in _paths(change)):
            agreed.append(test.partition("[")[0] if test.endswith("]") else test)

    def is_named(name: str) -> bool:
        return any(not test or f"::{test}::" in f"::{name}::" or test == name.replace("::", " ") for test in agreed)

    return is_named(change.name) or (bool(change.reaches) and all(map(is_named, change.reaches)))


def _paths(change: Change) -> Iterator[str]:
    yield from filter(None, [change.path, change.moved_to])
    if change.kind == "vanished":
        # pytest's report has a dotted module in place of a file.
        parts = change.name.partition("::")[0].split(".")
        yield from ("/".join(parts[:end]) + ".py" for end in range(1, len(parts) + 1))


def _leaf(name: str) -> str:
    return name.rpartition("::")[2]


def _names(text: str, leaf: str) -> bool:
    return leaf in text and bool(re.search(rf"(?<!\w){re.escape(leaf)}(?!\w)", text))
