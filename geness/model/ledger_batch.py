"""Which entries of a batch may join the ledger."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from geness.model import limits
from geness.model.formats.text import mistake
from geness.model.result import Reason, require_none
from geness.model.spec.ledger import OPEN_KINDS, USER_KINDS, Entry


def new_entries(ledger: Sequence[Entry], batch: Sequence[Entry], source: str) -> list[Entry]:
    """Returns the entries of a batch that are not recorded yet. One bad entry refuses the whole batch."""
    known = {entry.id: entry for entry in ledger}
    names = {*known, *(entry.id for entry in batch)}
    added: list[Entry] = []
    mistakes: list[Reason] = []
    for written in batch:
        entry = _inheriting(written, known)
        if known.get(entry.id) == entry:
            continue
        problems = [*_own_problems(entry), *_link_problems(entry, known, names)]
        mistakes += [mistake(source, f"entry {entry.id}", problem) for problem in problems]
        known.setdefault(entry.id, entry)
        added.append(entry)
    require_none(mistakes[:20])
    if len(known) > limits.LEDGER_ENTRIES:
        what = f"would take the ledger past {limits.LEDGER_ENTRIES:,} entries"
        raise limits.exceeded(source, what, "Split the work into several tasks.")
    return added


def _inheriting(entry: Entry, known: Mapping[str, Entry]) -> Entry:
    """Returns the entry, with any `resolves` or `topic` that it lacks taken from the entry that it corrects.

    So a corrected answer or fact still settles what the old one settled, and nobody is asked twice.
    """
    for old in (known[name] for name in entry.supersedes if name in known):
        if old.source == entry.source:
            entry = evolve(entry, resolves=entry.resolves or old.resolves, topic=entry.topic or old.topic)
    return entry


def _own_problems(entry: Entry) -> Iterator[str]:
    if not entry.text.strip():
        yield "`text` is empty. Say what was asked, answered or found."
    if entry.kind in USER_KINDS and not entry.is_users:
        yield f'this {entry.kind} needs `"source": "user"`. What you found yourself is a `fact`.'
    if entry.is_users and entry.kind not in USER_KINDS:
        yield "only an `answer` or a `deferral` comes from the user. Change `kind` or `source`."
    if entry.quote and not entry.is_users:
        yield "`quote` holds the user's own words. Remove it, or move it to their answer."
    if (entry.kind == "audit") != (entry.lane is not None):
        yield "an entry of kind `audit`, and no other, has a `lane`: closer, contrarian or gap_hunter."
    if entry.meant_for == "code" and entry.kind != "question":
        yield 'only a question can be `"for": "code"`. Remove `for`.'


def _link_problems(entry: Entry, known: Mapping[str, Entry], names: set[str]) -> Iterator[str]:
    if entry.id in known:
        yield "another entry has this id. Give this one a new id, and name the old one in `supersedes`."
    for name in entry.resolves:
        if name not in names or name == entry.id:
            yield f"`resolves` names {name}, which is no other entry. Record that one too, or correct the id."
    for name in entry.supersedes:
        if name not in known:
            yield f"`supersedes` names {name}, which is no earlier entry. Correct the id."
        elif not _may_supersede(entry, known[name]):
            yield f"it cannot supersede {name}, which is the user's to settle. Record the user's answer."


def _may_supersede(entry: Entry, old: Entry) -> bool:
    if entry.is_users or old.is_users:
        return entry.is_users
    if old.kind not in (*OPEN_KINDS, "restatement") or old.meant_for == "code":
        return True
    # What awaits the user may be reworded, but not made to vanish.
    stays_open = entry.kind == old.kind or entry.kind in OPEN_KINDS
    return stays_open and entry.meant_for == "user"
