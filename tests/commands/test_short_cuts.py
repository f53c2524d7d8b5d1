"""The tests' own short cuts show a command what it would have seen without them."""

import json
import time

import pytest
from faults import query
from harness import Repo
from prepared import running_task
from sweep import steady


def stored_facts(repo):
    (guard,), (database,) = repo.home.glob("guards/*"), repo.stored("state.sqlite")
    root, body = guard.read_text().split("\n", 1)
    fields, folder = json.loads(body), repo.path.stat()
    assert (root, fields["inode"], fields["database"]) == (str(repo.path), folder.st_ino, str(database))
    assert database.read_bytes().startswith(fields["sources"][0].encode("latin-1"))
    assert query(database, "SELECT path, inode FROM workspaces") == [
        (bytes(repo.path), f"{folder.st_dev}:{folder.st_ino}")
    ]
    assert query(database, "SELECT renewed_at FROM leases") == [(pytest.approx(fields["renewal"][0]),)]
    assert fields["renewal"][0] <= time.monotonic()
    return sorted(steady(path.relative_to(repo.base).as_posix()) for path in repo.home.glob("*/*/*"))


def test_a_copied_project_is_like_one_that_was_built_in_place(tmp_path):
    built = Repo.create(tmp_path / "built")
    built.start()
    (tmp_path / "copied").mkdir()
    copied = running_task(tmp_path / "copied")
    assert stored_facts(copied) == stored_facts(built)
    assert copied.clear("doctor").notices == built.clear("doctor").notices
    assert copied.git("diff-files") == ""


def test_a_copy_names_no_other_folder(running):
    contents = b"".join(path.read_bytes() for path in running.base.rglob("*") if path.is_file())
    assert contents.count(b"/repo") == contents.count(bytes(running.path))


@pytest.mark.parametrize("words", ["status", "show --text", "hash-json -", "no-such-command", "--version"])
def test_a_fork_answers_as_the_installed_program_does(running, words):
    def answer():
        ran = running.run(*words.split(), stdin='{"한": 1}'.encode())
        return ran.returncode, ran.stdout, ran.stderr

    forked = answer()
    running.starts_afresh = True
    assert answer() == forked


def test_a_fork_remembers_no_program_that_the_server_found(running):
    assert running.geness("status", env={"PATH": ""}).decision == "ERROR"
