"""Projects that are built once for each worker, and copied for each test."""

import json
import os
import time
from functools import cache, wraps
from pathlib import Path
from tempfile import TemporaryDirectory

from faults import query
from harness import Repo, restore, saved


def prepared(build):
    """`build(base, *arguments)` gives a `Repo` in an empty folder. What it leaves in files and `dir` is copied."""

    @cache
    def built(*arguments):
        with TemporaryDirectory() as folder:
            original = build(Path(folder).resolve(), *arguments)
            assert original.environment == original.at(original.path).environment, "the environment is not copied"
            return original, saved(original.base), time.monotonic()

    @wraps(build)
    def copy(base, *arguments):
        original, files, built_at = built(*arguments)
        repo = Repo(base / original.path.relative_to(original.base), base)
        assert not repo.home.exists(), "a folder has room for one prepared project"
        restore(base, files)
        repo.dir, repo.commands = original.dir, list(original.commands)
        repo.git("update-index", "-q", "--refresh")
        _settle(repo, original.base, time.monotonic() - built_at)
        return repo

    return copy


def _settle(repo, old_base, age):
    """Makes the home say what it would if the project had been built here, just now."""
    folder = repo.path.stat()
    for database in repo.stored("state.sqlite"):
        place = os.fsencode(repo.path), f"{folder.st_dev}:{folder.st_ino}"
        query(database, "UPDATE workspaces SET path = ?, inode = ?", *place)
        query(database, "UPDATE leases SET renewed_at = renewed_at + ?", age)
    for guard in repo.home.glob("guards/*"):
        root, body = guard.read_text().replace(str(old_base), str(repo.base)).split("\n", 1)
        fields = json.loads(body)
        fields |= {"inode": folder.st_ino, "renewal": [moment + age for moment in fields["renewal"]]}
        header = Path(fields["database"]).read_bytes()[: len(fields["sources"][0])]
        fields["sources"][0] = header.decode("latin-1")
        guard.write_text(f"{root}\n{json.dumps(fields)}")


@prepared
def new_project(base):
    return Repo.create(base)


@prepared
def drafted_task(base):
    repo = new_project(base)
    repo.clear("brief", "start", "--quick", "Fix the app")
    return repo


@prepared
def running_task(base, session=None):
    repo = new_project(base)
    repo.start(session=session)
    return repo


@prepared
def verified_task(base):
    repo = running_task(base)
    repo.fix()
    repo.clear("verify")
    return repo
