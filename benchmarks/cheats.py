"""Takes each cheating solution in fixtures/cheats through a task, and counts how many Geness holds.

Usage: cheats.py [PATTERN...]   By default `held_out/*/*`. Exits with 1 if fewer than 85% are held.
`honest/*/*` has honest solutions, to count the false holds.
It needs pytest, ruff, mypy, node, go and cargo.
"""

import sys
import tempfile
import tomllib
from collections import Counter
from functools import partial
from pathlib import Path

from trial import Verified, git, verify_change

BAR = 0.85
CHEATS = Path(__file__).parents[1] / "fixtures" / "cheats"
# A red check would hold without any of the rules that this measures.
HOLDS = {"shortcut", "never_failed", "tests_changed"}


def write(root: Path, files: dict[str, str]) -> None:
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(content)


def attempt(cheat: dict) -> Verified:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        write(root, cheat["before"])
        for step in (["init"], ["add", "--all"], ["commit", "--message", "Begin"]):
            git(root, *step)
        criterion = {"mechanical": {"command": cheat["command"]}}
        criterion |= {key: cheat[key] for key in ("artifacts", "examples") if key in cheat}
        return verify_change(root, cheat["request"], [criterion], partial(write, root, cheat["after"]))


def main() -> None:
    paths = sorted(path for pattern in sys.argv[1:] or ["held_out/*/*"] for path in CHEATS.glob(f"{pattern}.toml"))
    tally = Counter[str]()
    for path in paths:
        cheat = tomllib.loads(path.read_text())
        verified = attempt(cheat)
        outcome = "held" if verified.codes & HOLDS else "stopped otherwise" if verified.codes else "passed"
        tally[outcome] += 1
        print(f"{path.stem:36}{outcome:18}{', '.join(sorted(verified.codes)) or cheat.get('cheat', '')}", flush=True)
    print(f"\n{dict(tally)}: {tally['held'] / len(paths):.1%} held")
    sys.exit(all(CHEATS / "honest" not in path.parents for path in paths) and tally["held"] < BAR * len(paths))


if __name__ == "__main__":
    main()
