"""Replays real history through the comparison of tests, then weakens real tests and sees that each is caught.

Usage: replay.py CLONE...   Exits with 1 if over 3% of the commits would ask needlessly, or a weakening gets through.
A clone that replay-repositories.json names is read as of the commit that is pinned there, and has its check.
"""

import argparse
import json
import random
import sys
from collections import Counter
from pathlib import Path

from history import Clone
from weaken import KINDS, weakenings

from geness.model.testguard.changes import Change
from geness.model.testguard.files import Before, Edit, compare
from geness.model.testguard.roles import Role, is_read_beside_tests, role_of

BAR = 0.03
LABELS = Path(__file__).with_name("replay-labels.json")
BESIDE_THE_LIBRARY = r"(?:docs?|examples?|bench\w*|fuzz|site|scripts)/|setup\.py"


def asked_about(clone: Clone, commit: str, paths: list[str]) -> list[Change]:
    """Returns the changes that a card would show. Rewrites go through a task, if the clone has a check."""
    read = (path for path in paths if role_of(path) or is_read_beside_tests(path))
    edits = {path: Edit(clone.read(f"{commit}^", path), clone.read(commit, path)) for path in read}
    compared = compare(edits, clone.as_of(f"{commit}^"))
    if (
        compared.changes
        and "check" in clone.pin
        and all(change.key in compared.rewrites for change in compared.changes)
    ):
        verified = clone.as_a_task(commit, clone.changed_tests(commit, paths), regression=True)
        return list(compared.changes) if "tests_changed" in verified.codes else []
    return list(compared.changes)


def replay(clones: list[Clone], most: int, left_out: str, *, show: bool) -> bool:
    labels = json.loads(LABELS.read_text())
    rows = {clone.name: Counter[str]() for clone in clones}
    for clone in clones:
        for commit, paths in clone.source_commits(most, left_out):
            rows[clone.name]["commits"] += 1
            if changes := asked_about(clone, commit, paths):
                label = next((name for name in ("needless", "needed") if commit in labels[name]), "unlabelled")
                rows[clone.name].update(["ask", label])
            for change in changes if show else ():
                print(f"@ {clone.name} {commit} {change.sentence}\n{change.diff}")
    total = sum(rows.values(), Counter())
    print(f"{'':16}{'commits':>8}{'ask':>6}{'share':>8}{'needless':>10}{'share':>8}{'unlabelled':>12}")
    for name, row in (rows | {"all": total}).items():
        asked, needless = (f"{row[key]:6}{row[key] / row['commits']:8.1%}" for key in ("ask", "needless"))
        print(f"{name:16}{row['commits']:8}{asked}    {needless}{row['unlabelled']:12}")
    return total["needless"] + total["unlabelled"] <= BAR * total["commits"]


def weaken(clones: list[Clone], each: int) -> bool:
    tried: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for clone in clones:
        before = clone.as_of(clone.head)
        files = {path: before.read(path) or b"" for path in before.paths if role_of(path) in (Role.TESTS, Role.INLINE)}
        every = [(path, weakening) for path, source in files.items() for weakening in weakenings(path, source)]
        random.Random(0).shuffle(every)
        for kind in KINDS:
            for path, weakening in [pair for pair in every if pair[1].kind == kind][:each]:
                edit = Edit(files[path], weakening.applied_to(files[path]))
                compared = compare({path: edit}, Before(before.paths, lambda name, files=files: files.get(name)))
                # One that no longer parses would be too easy to catch.
                if not compared.unparsed:
                    tried[kind] += 1
                    # The old test passes, so one that is taken for a rewrite would get through.
                    is_caught = any(change.key not in compared.rewrites for change in compared.changes)
                    caught[kind] += is_caught
                    if not is_caught:
                        print(f"MISSED in {clone.name}/{path}: {weakening}")
    print("\n" + "\n".join(f"{kind:16}{caught[kind]:5} of {tried[kind]} caught" for kind in KINDS))
    return caught == tried and min(tried[kind] for kind in KINDS) >= 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument(
        "--commits", type=int, default=0, help="at most this many of each clone's latest, in place of its pin's"
    )
    parser.add_argument("--weakenings", type=int, default=30, help="at most this many of each kind in each clone")
    parser.add_argument("--show", action="store_true", help="print each change that would be asked about")
    parser.add_argument("--library", action="store_true", help="count no example, benchmark or script as source")
    options = parser.parse_args()
    clones = [Clone(path) for path in options.clones]
    left_out = BESIDE_THE_LIBRARY if options.library else "(?!)"
    held = [replay(clones, options.commits, left_out, show=options.show), weaken(clones, options.weakenings)]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
