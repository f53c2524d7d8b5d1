"""Large trees, long histories and bulky output."""

import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from json import loads

from project import CONTRACT, FIRST_FILE, GENESS, Project, compare, judged, project_of

GIGABYTE = 1024**3
COMMITTED = 20


def large_tree(size: int, rounds: int) -> Iterator[bool]:
    with project_of(size) as large, project_of(size // 10) as smaller:
        git, hash_tree, files = large.git_status, large.work(GENESS, "hash-tree"), f"{size:,} files"
        yield compare(f"hash-tree, {files}, no task / git status", hash_tree, git, 2.5, rounds // 2)
        older = [f"older{number}.py" for number in range(COMMITTED)]
        for project in (large, smaller):
            for path in older:
                project.write(path, "older = True\n")
            project.verify_a_task()
        yield compare(f"write hook, {files} / python -c pass", large.write_hook(), large.python, 2.5, rounds)
        yield compare(f"hash-tree, {files}, in a task / git status", hash_tree, git, 2.5, rounds // 2)
        yield from _growth(large, smaller, rounds // 4)
        yield from _commits(large, older, rounds // 2)
        large.run(GENESS, "verify")
        large.run(GENESS, "done")

        def verify_and_done() -> float:
            large.start_a_task()
            # The check is a `grep` of one line, and is left in.
            return large.timed(GENESS, "verify") + large.timed(GENESS, "done")

        yield compare(f"verify and done, {files} / git status", verify_and_done, git, 20, rounds // 8)


def _growth(large: Project, smaller: Project, rounds: int) -> Iterator[bool]:
    times = "with ten times the files"
    yield compare(f"status, {times}", large.work(GENESS, "status"), smaller.work(GENESS, "status"), 10, rounds)
    peaks = [project.peak_megabytes(GENESS, "status") for project in (large, smaller)]
    homes = [sum(file.stat().st_size for file in project.home.rglob("*")) / 1024**2 for project in (large, smaller)]
    for name, (ours, theirs) in (("peak memory", peaks), ("size of the home", homes)):
        yield judged(f"{name}, {times}", ours / theirs, "x", 10, f"{ours:7.1f} MB{theirs:7.1f} MB")


def _commits(project: Project, older: list[str], rounds: int) -> Iterator[bool]:
    """Files that are older than the task lie outside the scope, and pass only by comparison with the baseline."""
    in_scope = [f"pkg0/mod0/file{number}.py" for number in range(COMMITTED)]
    for path in (*in_scope, "stray.py"):
        project.write(path, "fixed = True\n")
    project.run("git", "add", "stray.py")
    project.run(GENESS, "check-commit", status=1)
    project.run("git", "rm", "--quiet", "--force", "stray.py")
    for name, paths in (("in scope", in_scope), ("older than the task", older)):
        project.run("git", "add", *paths)
        if len(loads(project.run(GENESS, "check-commit"))["data"]["staged"]) != COMMITTED:
            sys.exit("The guard does not see the commit.")
        check = project.work(GENESS, "check-commit", "--text")
        yield compare(f"check-commit, {COMMITTED} files {name} / python -c pass", check, project.python, 25, rounds)
        project.run("git", "reset", "--quiet")


DECIDED = """\
source_refs = ["D-1"]
[[decisions]]
id = "D-1"
statement = "The first file says in a variable of its own whether it is fixed."
source_refs = ["R"]
"""


def long_history(_: int, rounds: int) -> Iterator[bool]:
    with project_of(100) as young, project_of(100) as old:
        old.verify_a_task()
        _multiply(old, loads(old.run(GENESS, "done"))["task"], tasks=1000, events=60)
        for project in (young, old):
            project.verify_a_task()
        after = "after 1,000 tasks and 60,000 events / after none"
        yield compare(f"hook, {after}", old.write_hook(), young.write_hook(), 1.2, rounds)
        yield compare(f"status, {after}", old.work(GENESS, "status"), young.work(GENESS, "status"), 1.2, rounds)


def many_guarantees(_: int, rounds: int) -> Iterator[bool]:
    """Every one of 300 tasks changed the same file, with a decision, so the next task reaches them all."""
    with project_of(100) as young, project_of(100) as old:
        old.start_a_task(decided=DECIDED)
        old.run(GENESS, "verify")
        _multiply(old, loads(old.run(GENESS, "done"))["task"], tasks=299, events=1)
        status, why = old.work(GENESS, "status"), old.work(GENESS, "why", FIRST_FILE)
        if len(loads(why())["data"]["guarantees"]) != 300:
            sys.exit("The copied tasks have no guarantees.")
        old.write(FIRST_FILE, "broken = True\n")
        old.run(GENESS, "brief", "start", "--quick", "Fix the first file")
        (old.base / "contract.toml").write_text(CONTRACT.format(check=f"grep -w fixed {FIRST_FILE}", decided=""))
        contract = partial(old.run, GENESS, "contract", "../contract.toml", status=1)
        yield compare("contract, with 300 guarantees / status", contract, status, 2, rounds)
        yield compare("why, with 300 guarantees / status", why, status, 2, rounds)
        cache = next(old.home.glob("runtime/*/cache/*.past-tasks"))
        yield compare("why, the first time in a clone / status", lambda: (cache.unlink(), why()), status, None, 9)
        old.run(GENESS, "approve", loads(contract())["data"]["request"]["code"], "--scripted")
        old.run(GENESS, "impl")
        old.write(FIRST_FILE, "fixed = 2\n")
        old.run(GENESS, "verify")
        if "300 kept" not in old.run(GENESS, "log").decode():
            sys.exit("The guarantees were not checked.")
        young.verify_a_task()
        after = "with 300 guarantees / with none"
        yield compare(f"hook, {after}", old.write_hook(), young.write_hook(), 1.2, rounds)
        yield compare(f"status, {after}", status, young.work(GENESS, "status"), 1.2, rounds)


def _multiply(project: Project, task: dict[str, str], *, tasks: int, events: int) -> None:
    """Copies a completed task's records and committed documents, since making each would take a quarter of an hour."""
    documents = {file.name: file.read_text() for file in (project.root / task["dir"]).iterdir()}
    with closing(sqlite3.connect(next(project.home.glob("runtime/*/state.sqlite")))) as database, database:
        for name in (f"{number:08x}" for number in range(tasks)):
            ids = (task["id"], name)
            columns = "?2, workspace, slug, state, is_active, last_event, replace(body, ?1, ?2)"
            database.execute(f"INSERT INTO tasks SELECT {columns} FROM tasks WHERE id = ?1", ids)
            for table in ("entries", "evidence"):
                database.execute(f"INSERT INTO {table} SELECT NULL, ?2, body FROM {table} WHERE task = ?1", ids)
            copy = "INSERT INTO events SELECT NULL, ?2, kind, NULL, body FROM events WHERE task = ?1 LIMIT 1"
            database.executemany(copy, [ids] * events)
            for document, text in documents.items():
                project.write(f"{task['dir'].replace(*ids)}/{document}", text.replace(*ids))
    # As a user's would be by now, they are older than git's index.
    time.sleep(1)
    project.commit()


def bulk(_size: int, _rounds: int) -> Iterator[bool]:
    with project_of(100) as project:
        project.start_a_task(f"grep fixed {FIRST_FILE} && head -c {GIGABYTE} < <(yes 'A line of output from a test.')")
        yield judged("peak memory, 1 GB of check output", project.peak_megabytes(GENESS, "verify"), "MB", 150)
        project.run(GENESS, "done")
        with (project.root / "pkg0/large.bin").open("wb") as file:
            file.truncate(GIGABYTE)
        peak = project.peak_megabytes(GENESS, "brief", "start", "--quick", "Go on")
        yield judged(
            "peak memory, a 1 GB file in the tree", max(peak, project.peak_megabytes(GENESS, "status")), "MB", 150
        )
