"""`doctor` finds damage, makes anew what is derived, and with `--repair` keeps the rest aside."""

import os
import random
import time

import pytest
from chat import Chat
from faults import clock_jumped, injecting, query, read_only
from frozen import FROZEN, SESSION, thaw
from harness import snapshot_of
from lessons import RULE, memory_folder

import geness

pytestmark = pytest.mark.sweep
PAGE = 4096


@pytest.fixture
def task(tmp_path):
    """In mid-task, with every kind of file, and all that is derived up to date."""
    repo = thaw(FROZEN / geness.__version__, tmp_path)
    repo.environment["GENESS_SESSION"] = SESSION
    repo.id = repo.clear("write-checkpoint", env=clock_jumped(60)).task["id"]
    repo.clear("query-memory", "rates")
    (repo.database,) = repo.stored("state.sqlite")
    return repo


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def failing(diagnosis):
    return [finding["name"] for finding in diagnosis.data["findings"] if not finding["ok"]]


def kept_aside(repo):
    return [path.read_bytes() for path in repo.stored("damaged/**/*") if path.is_file()]


def states(repo):
    """Of the runtime's tasks. One that it has lost is still listed, as a record."""
    return sorted(task["state"] for task in repo.clear("status", "--all").data["tasks"] if task["verified_here"])


def test_with_nothing_damaged_a_repair_changes_nothing(task):
    task.clear("doctor", env=clock_jumped(60))
    before = snapshot_of(task.base)
    assert task.clear("doctor", "--repair", env=clock_jumped(60)).notices == ["guard_off"]
    assert snapshot_of(task.base) == before


DERIVED = {
    "guard copy cut": ("geness-home/guards/*", lambda path: os.truncate(path, 200)),
    "guard copy lost": ("geness-home/guards/*", os.unlink),
    "guard copy widened": ("geness-home/guards/*", lambda p: p.write_text(p.read_text().replace('["src"', '["**"'))),
    "comparison": ("geness-home/runtime/*/tasks/*/comparison", flip),
    "hashes": ("geness-home/runtime/*/cache/*", flip),
    "index garbled": ("geness-home/memory/*/index.sqlite", lambda path: path.write_bytes(b"garbage" * 999)),
    "run.md": ("repo/.geness/tasks/fix*/run.md", flip),
    "verification.md": ("repo/.geness/tasks/fix*/verification.md", os.unlink),
}


@pytest.mark.parametrize("name", DERIVED)
def test_what_is_derived_is_found_read_only_and_else_made_anew(task, name):
    pattern, damage = DERIVED[name]
    for path in (paths := list(task.base.glob(pattern))):
        damage(path)
    before = snapshot_of(task.base)
    with read_only(task.base) as bound:
        found = task.geness("doctor", prefix=bound)
    assert (failing(found), snapshot_of(task.base) == before) == (["home", "derived"], True)
    assert found.subjects[-1] in map(str, paths)
    assert "repaired" in task.clear("doctor").notices
    assert "repaired" not in task.clear("doctor").notices
    assert Chat(task, "claude", SESSION).write("billing/rates.txt")
    assert [lesson["text"] for lesson in task.clear("query-memory", "rates").data["lessons"]] == [RULE]


def test_an_index_that_silently_lacks_a_lesson_is_built_anew(task):
    query(memory_folder(task) / "index.sqlite", "DELETE FROM lessons")
    assert task.clear("query-memory", "rates").data["lessons"] == []
    assert "repaired" in task.clear("doctor").notices
    assert [lesson["text"] for lesson in task.clear("query-memory", "rates").data["lessons"]] == [RULE]


def test_a_guard_copy_with_a_garbled_field_does_not_shut_the_writer_out(task):
    (guard,) = task.home.glob("guards/*")
    guard.write_text(guard.read_text().replace('"allowed"', '"allowfd"'))
    assert Chat(task, "claude", SESSION).write("src/app.txt") is None


@pytest.mark.parametrize("pattern", ["evidence/*.log", "evidence/*.tests", "bytes/*"])
def test_a_damaged_file_is_kept_aside_and_the_task_goes_on(task, pattern):
    for path in (paths := [path for path in task.stored(f"tasks/{task.id}/{pattern}") if path.stat().st_size]):
        flip(path)
    damaged = [path.read_bytes() for path in paths]
    found = task.geness("doctor")
    assert (failing(found), sorted(found.subjects)) == (["evidence"], list(map(str, paths)))
    assert ([path.read_bytes() for path in paths], kept_aside(task)) == (damaged, [])
    assert "repaired" in task.follow(found).notices
    assert (kept_aside(task), task.clear("doctor").notices) == (damaged, ["guard_off"])
    task.clear("verify", "AC-1", "AC-2")


def test_a_damaged_list_of_tests_does_not_let_tests_vanish(task):
    flip(*task.stored(f"tasks/{task.id}/evidence/*.tests"))
    assert task.geness("verify", "AC-2", "--rerun").codes == ["state_corrupt"]


def test_a_damaged_baseline_is_kept_aside_and_the_user_reopens(task):
    flip(*task.stored(f"tasks/{task.id}/baseline-*"))
    assert failing(task.geness("doctor")) == ["evidence", "task"]
    assert (task.geness("doctor", "--repair").codes, len(kept_aside(task))) == (["record_lost"], 1)
    assert task.approve(task.geness("reopen")).state == "REOPENED"
    task.clear("doctor")


@pytest.mark.parametrize("name", ["spec.md", "plan.md"])
def test_a_damaged_document_is_kept_aside_and_the_approved_one_comes_back(task, name):
    task.write(f"{task.dir}/{name}", damaged := task.document(name).encode()[:40] + bytes(300))
    assert failing(task.geness("doctor")) == ["task"]
    assert task.document(name).encode() == damaged
    task.clear("doctor", "--repair")
    assert (kept_aside(task), task.clear("status").verdicts["AC-1"]) == ([damaged], "PASS")


def test_a_repair_leaves_an_edit_and_a_draft_alone(task):
    task.edit(task.spec, "The app is fixed.", "The app is better.")
    task.clear("doctor", "--repair")
    assert "better" in task.document("spec.md")
    task.clear("reopen")
    task.write(task.spec, "Half a thought")
    assert (task.geness("doctor", "--repair").codes, task.document("spec.md")) == (["invalid_input"], "Half a thought")


def test_a_torn_line_that_a_reader_could_not_cut_is_not_buried_by_the_next_event(task):
    log = memory_folder(task) / "events.jsonl"
    log.write_text(log.read_text() + '{"event_id": "cut')
    log.with_suffix(".torn").mkdir()
    (lesson,) = task.clear("query-memory", "rates").data["lessons"]
    log.with_suffix(".torn").rmdir()
    task.clear("lesson", "deprecate", lesson["lesson_id"], "--reason", "Rates are gone.")
    assert task.clear("lesson", "list").data["lessons"][0]["status"] == "deprecated"


def test_a_damaged_memory_log_is_repaired_too(task):
    log = memory_folder(task) / "events.jsonl"
    log.write_text("garbage\n")
    assert (failing(task.geness("doctor")), log.read_text()) == (["memory"], "garbage\n")
    assert "memory_recovered" in task.clear("doctor", "--repair").notices
    assert [lesson["text"] for lesson in task.clear("query-memory", "rates").data["lessons"]] == [RULE]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE evidence SET body = '{' WHERE task = ?",
        "DELETE FROM evidence WHERE number = (SELECT min(number) FROM evidence WHERE task = ?)",
        "DELETE FROM entries WHERE task = ?",
        "UPDATE tasks SET body = replace(body, 'billing', 'bidding') WHERE id = ?",
    ],
)
def test_a_damaged_record_costs_only_its_own_task(task, statement):
    query(task.database, statement, *query(task.database, "SELECT id FROM tasks WHERE slug = 'task-first'")[0])
    damaged = task.database.read_bytes()
    with read_only(task.home) as bound:
        assert "database" in failing(task.geness("doctor", prefix=bound))
        assert task.geness("doctor", "--repair", prefix=bound).codes == ["home_read_only"]
    assert "record_lost" in task.follow(task.geness("doctor")).notices
    assert (damaged in kept_aside(task), states(task)) == (True, ["COMPLETED", "VERIFYING"])
    assert task.clear("status").verdicts["AC-1"] == "PASS"


@pytest.mark.parametrize("content", [b"", b"garbage" * 999])
def test_after_the_whole_database_is_lost_the_old_contract_starts_a_new_task(task, content):
    task.database.write_bytes(content)
    assert "record_lost" in task.follow(task.geness("status")).notices
    assert (content in kept_aside(task), list(task.home.glob("guards/*"))) == (True, [])
    old_spec = task.spec
    task.clear("brief", "start", "--quick", "Fix the app")
    assert task.geness("contract", old_spec).codes == ["approval_required"]


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["zeros", "noise", "cut"])
def test_each_page_of_the_database_in_turn(task, kind):
    """Whatever survives a repair is as it was, and a page that only an index used costs no task."""
    home, sound = snapshot_of(task.home), task.database.read_bytes()
    tables = ("tasks", "events", "entries", "evidence")
    records = {table: query(task.database, f"SELECT * FROM {table}") for table in tables}
    indexes = query(task.database, "SELECT rootpage - 1 FROM sqlite_master WHERE type = 'index'")
    saved_counts = set()
    with injecting() as faulty:
        repo = faulty(task.path, task.base)
        for page in range(len(sound) // PAGE):
            for path, content in home.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            filling = bytes(PAGE) if kind == "zeros" else random.Random(page).randbytes(PAGE)
            rest = b"" if kind == "cut" else filling + sound[(page + 1) * PAGE :]
            task.database.write_bytes(sound[: page * PAGE] + rest)
            # A free page is all zeros as it is.
            if task.database.read_bytes() == sound:
                continue
            assert set(repo.geness("status").codes) <= {"state_corrupt"}
            assert "repaired" in repo.clear("doctor", "--repair").notices, page
            saved = {name for (name,) in query(task.database, "SELECT id FROM tasks")}
            for table, rows in records.items():
                kept = [row for row in rows if row[table != "tasks"] in saved]
                assert sorted(query(task.database, f"SELECT * FROM {table}")) == sorted(kept), (page, table)
            assert len(saved) == 3 or kind == "cut" or (page,) not in indexes
            saved_counts.add(len(saved))
    assert len(saved_counts) > 1


def test_gc_removes_what_killed_commands_left(task):
    old, young = (task.database.parent / "tasks" / name for name in ("0000000a", "0000000b"))
    for folder in (old, young):
        folder.mkdir()
        (folder / "baseline-0").touch()
    os.utime(old, (time.time() - 2 * 86_400,) * 2)
    (staged := task.database.with_name(".state.sqlite.0123abcd.swp")).touch()
    task.clear("gc", "--dry-run")
    assert (old.exists(), staged.exists()) == (True, True)
    task.clear("gc")
    assert (old.exists(), young.exists(), staged.exists()) == (False, True, False)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs /dev/full")
def test_a_result_that_cannot_be_written_is_no_traceback(task):
    with open("/dev/full", "wb") as full:
        process = task.launch("status", stdout=full)
    said = process.communicate()[1].decode()
    assert (process.returncode, said) == (
        3,
        "The command ran, but its result could not be written: No space left on device.\n",
    )
