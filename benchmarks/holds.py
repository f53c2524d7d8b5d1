"""Replays real history through the search for shortcuts and the hollow proof, and counts the commits that they stop.

Usage: holds.py CLONE...   Exits with 1 if they stop over 2%. replay-repositories.json has each clone's check.
It needs go and Mocha on PATH, and what the pinned projects test with: in this Python, and on NODE_PATH.
"""

import argparse
import re
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from history import Clone

from geness.model.shortcuts.reading import Versions
from geness.model.shortcuts.search import Search, is_searched
from geness.model.spec.contract import Contract, Criterion, Mechanical

BAR = 0.02
COLUMNS = ("commits", "shortcut", "tried", "red", "unproven before", "hollow", "weaker", "never_failed", "stopped")


def shortcuts(clone: Clone, commit: str, paths: list[str]) -> list[str]:
    """Under contracts that keep the linters green. Words can excuse a sign or bring one out, so both ways count."""
    lint = Criterion("lint", mechanical=Mechanical(clone.pin["lint"], regression=True))
    edits = {p: Versions(clone.read(f"{commit}^", p), clone.read(commit, p)) for p in paths if is_searched(p)}
    goals = ("", (clone.git("log", "-1", "--format=%B", commit) or b"").decode(errors="replace"))
    tree = list(clone.as_of(commit).paths), partial(clone.read, commit)
    searches = (Search(Contract(goal=goal, acceptance_criteria=(lint,)), edits, *tree, paths) for goal in goals)
    return list(dict.fromkeys(sign.sentence for search in searches for sign in search.signs() if sign.holds))


def proof(clone: Clone, commit: str, tests: list[str]) -> tuple[str, str]:
    """Returns how the commit's own tests fared as a task's check, and what `verify` said."""
    verified = clone.as_a_task(commit, tests, test_changes=["**"])
    if verified.codes & {"criterion_failed", "criterion_indeterminate"}:
        return "red", verified.said
    if "never_failed" in verified.codes:
        return "never_failed" if re.search("hollow", verified.said) else "unproven before", verified.said
    return "weaker" if "weaker" in verified.document else "hollow", verified.said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--no-runs", action="store_true", help="only search for shortcuts")
    options = parser.parse_args()
    rows = {}
    for clone in map(Clone, options.clones):
        row = rows[clone.name] = Counter[str]()
        for commit, paths in clone.source_commits():
            signs, tests = shortcuts(clone, commit, paths), clone.changed_tests(commit, paths)
            outcome, said = proof(clone, commit, tests) if tests and not options.no_runs else ("", "")
            is_stopped = bool(signs) or outcome == "never_failed"
            row.update(
                {"commits": 1, "shortcut": bool(signs), "tried": bool(outcome), outcome: 1, "stopped": is_stopped}
            )
            if signs or outcome:
                print(clone.name, commit[:10], outcome, *signs[:3], " ".join(said.split())[:200], flush=True)
    total = sum(rows.values(), Counter())
    print(f"\n{'':16}" + "".join(f"{name:>{len(name) + 2}}" for name in COLUMNS))
    for name, row in (rows | {"all": total}).items():
        print(f"{name:16}" + "".join(f"{row[column]:{len(column) + 2}}" for column in COLUMNS))
    print(f"Stopped: {total['stopped'] / total['commits']:.1%}")
    sys.exit(total["stopped"] > BAR * total["commits"])


if __name__ == "__main__":
    main()
