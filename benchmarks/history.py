"""A real repository's history, and one of its commits taken through a task."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from trial import Verified, git, verify_change

from geness.model.languages.registry import language_of
from geness.model.testguard.files import Before
from geness.model.testguard.roles import Role, is_collected, role_of

PINS = json.loads(Path(__file__).with_name("replay-repositories.json").read_text())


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

    def source_commits(self, most: int = 0, left_out: str = "(?!)") -> Iterator[tuple[str, list[str]]]:
        """Yields the latest commits that change source, each with its changed paths."""
        most = most or self.pin.get("commits", 150)
        for commit in (self.git("rev-list", "--min-parents=1", "--no-merges", self.head) or b"").decode().split():
            paths = self.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"{commit}^", commit)
            if any(is_source(path) and not re.match(left_out, path) for path in paths):
                yield commit[:10], paths
                if not (most := most - 1):
                    return

    def changed_tests(self, commit: str, paths: list[str]) -> list[str]:
        def tests_in(revision: str, path: str) -> bytes:
            language, content = language_of(path), self.read(revision, path) or b""
            return content if is_collected(path) else language.split_tests(content)[1] if language else b""

        code = [path for path in paths if language_of(path)]
        return [path for path in code if tests_in(commit, path) not in (b"", tests_in(f"{commit}^", path))]

    def as_a_task(self, commit: str, tests: list[str], *, regression: bool = False, **execution: object) -> Verified:
        """Verifies the commit's change, with the pinned check on these test files."""
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder).resolve() / self.name
            git(Path(folder), "clone", "--shared", "--no-checkout", str(self.path.resolve()), self.name)
            git(root, "checkout", "-B", "work", f"{commit}^")
            (root / ".git/info/exclude").write_text("node_modules\ngo.mod\n")
            if packages := os.environ.get("NODE_PATH"):
                # An `import` does not look there.
                (root / "node_modules").symlink_to(packages)
            if self.pin["check"].startswith("go ") and self.read(commit, "go.mod") is None:
                (root / "go.mod").write_text(f"module {self.pin['url'].removeprefix('https://')}\n")
            command = self.pin["check"].replace("{tests}", shlex.join(tests))
            check = {"command": command, "preflight": False, "timeout_seconds": 120, "regression": regression}
            change = partial(git, root, "restore", f"--source={commit}", "--worktree", "--", ".", ":!.geness")
            return verify_change(root, "Replay a commit", [{"mechanical": check}], change, **execution)


def is_source(path: str) -> bool:
    return bool(language_of(path)) and role_of(path) in (None, Role.INLINE)
