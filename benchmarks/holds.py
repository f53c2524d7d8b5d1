"""Replays real history through the search for shortcuts and the hollow proof, and counts the commits that they stop.

Usage: holds.py CLONE...   Exits with 1 if they stop over 2%. holds-repositories.json pins each clone and has its check.
It needs go, pytest with pytz and mock, and Mocha on PATH, with fill-range on NODE_PATH.
"""

import argparse
import json
import re
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from replay import Clone, is_source
from trial import git, verify_change

from geness.model.languages.registry import language_of
from geness.model.shortcuts.search import Search, Versions, is_searched
from geness.model.spec.contract import Contract, Criterion, Mechanical
from geness.model.testguard.roles import is_collected

BAR = 0.02
PINS = json.loads(Path(__file__).with_name("holds-repositories.json").read_text())
COLUMNS = ("commits", "shortcut", "tried", "red", "unproven before", "hollow", "weaker", "never_failed", "stopped")


def source_commits(clone: Clone) -> Iterator[tuple[str, list[str]]]:
    pin, found = PINS[clone.name], 0
    for commit in (clone.git("rev-list", "--min-parents=1", "--no-merges", pin["commit"]) or b"").decode().split():
        paths = clone.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"{commit}^", commit)
        if any(map(is_source, paths)) and (found := found + 1) <= pin["commits"]:
            yield commit, paths
        elif found > pin["commits"]:
            return


def shortcuts(clone: Clone, commit: str, paths: list[str]) -> list[str]:
    """Under a contract that names no value, and keeps the project's linters green."""
    lint = Mechanical(PINS[clone.name]["lint"], regression=True)
    contract = Contract(acceptance_criteria=(Criterion("lint", mechanical=lint),))
    edits = {p: Versions(clone.read(f"{commit}^", p), clone.read(commit, p)) for p in paths if is_searched(p)}
    search = Search(contract, edits, list(clone.as_of(commit).paths), partial(clone.read, commit))
    return [sign.sentence for sign in search.signs() if sign.holds]


def changed_tests(clone: Clone, commit: str, paths: list[str]) -> list[str]:
    def tests_in(revision: str, path: str) -> bytes:
        language, content = language_of(path), clone.read(revision, path) or b""
        return content if is_collected(path) else language.split_tests(content)[1] if language else b""

    code = [path for path in paths if language_of(path)]
    return [path for path in code if tests_in(commit, path) not in (b"", tests_in(f"{commit}^", path))]


def proof(clone: Clone, commit: str, tests: list[str]) -> tuple[str, str]:
    """Returns how the commit's own tests fared as a task's check, and what `verify` said."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / clone.name
        git(Path(folder), "clone", "--shared", "--no-checkout", str(clone.path.resolve()), clone.name)
        git(root, "checkout", "-B", "work", f"{commit}^")
        command = PINS[clone.name]["check"].replace("{tests}", shlex.join(tests))
        check = {"mechanical": {"command": command, "preflight": False, "timeout_seconds": 120}}
        change = partial(git, root, "restore", f"--source={commit}", "--worktree", "--", ".", ":!.geness")
        verified = verify_change(root, "Replay a commit", [check], change, test_changes=["**"])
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
        for commit, paths in source_commits(clone):
            signs, tests = shortcuts(clone, commit, paths), changed_tests(clone, commit, paths)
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
