"""How an audit reads in a terminal."""

from collections.abc import Iterator
from typing import Any

from geness.entry.layout import bold, dim, paragraph, tinted
from geness.model.checks.keeping import fates_in_words
from geness.model.strength.outcome import tally_of
from geness.model.task import revision_in_words
from geness.model.wording import counted, shortened, visible

_FAILS_ON_BASE = {True: "  (fails on the base's code)", False: "  (not seen to fail)", None: ""}


def audited(data: Any, criteria: Any) -> Iterator[str]:
    """Yields the lines that show an audit. `criteria` draws each criterion's line, as it does for other commands."""
    extent = f"{counted(len(data['audited']), 'task')} and {counted(len(data['changed']), 'changed file')}"
    yield from paragraph(f"{extent} at {data['head'][:12]}, against {visible(data['base'])} from {data['fork'][:12]}")
    for task in data["audited"]:
        yield from ("", f"{bold(visible(task['slug']))} {dim(task['id'])}  {tinted(task['state'])}")
        yield from paragraph(visible(shortened(task["goal"], 300)), "  ")
        for item in task["revisions"]:
            yield from paragraph(visible(revision_in_words(item["kind"], item["note"])), "  + ")
        for row in task["criteria"]:
            yield from criteria({"criteria": [row]}, None)
            if row["command"]:
                yield dim(f"      $ {visible(shortened(row['command'], 200))}{_FAILS_ON_BASE[row['fails_on_base']]}")
        if task["wrong_versions"]:
            yield from paragraph(tally_of(task["caught"], task["wrong_versions"]), "  ")
    if fates := [row["status"] for row in data["guarantees"]]:
        yield from ("", *paragraph(f"Guarantees of the base that it reaches: {fates_in_words(fates)}."))
