"""Replays real history through the comparison of tests, then weakens real tests and sees that each is caught.

Usage: replay.py CLONE...   Exits with 1 if over 3% of the commits would ask needlessly, or a weakening gets through.
A clone that replay-repositories.json names is read as of the commit that is pinned there.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from weaken import KINDS, weakenings

from geness.model.languages.registry import language_of
from geness.model.testguard.changes import Comparison
from geness.model.testguard.files import Before, Edit, compare
from geness.model.testguard.roles import Role, is_read_beside_tests, role_of

BAR = 0.03
LABELS = Path(__file__).with_name("replay-labels.json")
PINS = json.loads(Path(__file__).with_name("replay-repositories.json").read_text())
BESIDE_THE_LIBRARY = r"(?:docs?|examples?|bench\w*|fuzz|site|scripts)/|setup\.py"


class Clone:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.resolve().name.removesuffix(".git")
        self.pin = (PINS["tuned"] | PINS["held_out"]).get(self.name, {})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._blobs = subprocess.Popen(["git", "-C", path, "cat-file", "--batch"], **pipes)
        self.head = self.pin.get("commit", "HEAD")

    def git(self, *arguments: str) -> bytes | None:
        ran = subprocess.run(["git", "-C", self.path, *arguments], capture_output=True)
        return None if ran.returncode else ran.stdout

    def names(self, *arguments: str) -> list[str]:
        return (self.git(*arguments) or b"").decode().split("\0")[:-1]

    def read(self, commit: str, path: str) -> bytes | None:
        self._blobs.stdin.write(f"{commit}:{path}\n".encode())
        self._blobs.stdin.flush()
        *_, kind, size = self._blobs.stdout.readline().split()
        content = self._blobs.stdout.read(int(size) + 1)[:-1] if size.isdigit() else None
        return content if kind == b"blob" else None

    def as_of(self, commit: str) -> Before:
        return Before(self.names("ls-tree", "-rz", "--name-only", commit), partial(self.read, commit))

    def source_commits(self, most: int, left_out: str) -> Iterator[tuple[str, Comparison]]:
        for commit in (self.git("rev-list", "--min-parents=1", "--no-merges", self.head) or b"").decode().split():
            paths = self.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"{commit}^", commit)
            if any(is_source(path) and not re.match(left_out, path) for path in paths):
                edits = {p: Edit(self.read(f"{commit}^", p), self.read(commit, p)) for p in paths if is_read(p)}
                yield commit[:10], compare(edits, self.as_of(f"{commit}^"))
                if not (most := most - 1):
                    return


def is_read(path: str) -> bool:
    return bool(role_of(path)) or is_read_beside_tests(path)


def is_source(path: str) -> bool:
    return bool(language_of(path)) and role_of(path) in (None, Role.INLINE)


def replay(clones: list[Clone], most: int, left_out: str, *, show: bool) -> bool:
    labels = json.loads(LABELS.read_text())
    rows = {clone.name: Counter[str]() for clone in clones}
    for clone in clones:
        for commit, compared in clone.source_commits(most or clone.pin.get("commits", 150), left_out):
            rows[clone.name]["commits"] += 1
            if compared.changes:
                label = next((name for name in ("needless", "needed") if commit in labels[name]), "unlabelled")
                rows[clone.name].update(["ask", label])
            for change in compared.changes if show else ():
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
                    caught[kind] += bool(compared.changes)
                    if not compared.changes:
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
