"""Times `check-commit` for a 20-file commit in a large repository, and exits with 1 if it is over its bar.

Run it with the interpreter of the install to measure: .venv/bin/python benchmarks/commit.py
"""

import argparse
import sys
import tempfile
from json import loads
from pathlib import Path

from run import GENESS, Project

BAR = 25
FILES = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000, help="size of the repository")
    parser.add_argument("--rounds", type=int, default=41, help="interleaved runs of each pair")
    options = parser.parse_args()
    python, check = [sys.executable, "-c", "pass"], [GENESS, "check-commit", "--text"]
    print(f"{'':52}{'Geness':>10}{'against':>10}{'ratio':>8}{'bar':>6}")
    held = []
    with tempfile.TemporaryDirectory() as base:
        project = Project(Path(base), options.files)
        # Outside the scope, so that they pass only once they are compared with the baseline.
        older = [f"older{number}.py" for number in range(FILES)]
        in_scope = [f"pkg0/mod0/file{number}.py" for number in range(FILES)]
        for path in older:
            (project.root / path).write_text("older = True\n")
        project.verify_a_task()
        for path in (*in_scope, "stray.py"):
            (project.root / path).write_text("fixed = True\n")
        project.run("git", "add", "stray.py")
        project.run(*check, status=1)
        for name, paths in (("in scope", in_scope), ("older than the task", older)):
            project.run("git", "reset", "--quiet")
            project.run("git", "add", *paths)
            if len(loads(project.run(GENESS, "check-commit"))["data"]["staged"]) != FILES:
                sys.exit("The guard does not see the commit.")
            held.append(project.compare(f"check-commit, {name} / python -c pass", check, python, BAR, options.rounds))
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
