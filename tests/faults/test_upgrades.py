"""A later release opens what an earlier one left, and an earlier one refuses what a later one wrote."""

import json
import re
import signal

import pytest
from chat import Chat
from faults import NEXT_RELEASE, injecting, query, read_only
from frozen import FROZEN, SESSION, freeze, thaw
from harness import contract, criterion, snapshot_of, wait_until
from lessons import RULE, memory_folder

import geness
from geness.store import schema

RELEASES = sorted(path for path in FROZEN.iterdir() if path.is_dir())
TODAY = schema.latest_version()
# Each kind of file in the home. docs/decisions/formats.md says where its version is.
FORMATS = [
    r"config\.toml",
    r"guards/[\w.]+",
    r"memory/\w+/events\.jsonl",
    r"memory/\w+/index\.sqlite",
    r"runtime/\w+/state\.sqlite",
    r"runtime/\w+/cache/\w+\.v1\.[\w-]+",
    r"runtime/\w+/tasks/\w+/baseline-\w+",
    r"runtime/\w+/tasks/\w+/bytes/\w+",
    r"runtime/\w+/tasks/\w+/comparison",
    r"runtime/\w+/tasks/\w+/evidence/E-\d+\.log",
    r"runtime/\w+/tasks/\w+/evidence/E-\d+\.tests",
]


@pytest.fixture
def thawed(tmp_path):
    return thaw(FROZEN / geness.__version__, tmp_path)


def version(database):
    return query(database, "PRAGMA user_version")[0][0]


def find_whole_and_complete(repo, prefix=()):
    def run(*arguments):
        return repo.clear(*arguments, session=SESSION, prefix=prefix)

    status = run("status")
    assert (status.state, status.data["holder"], status.data["note"]) == (
        "VERIFYING",
        SESSION,
        "Only the look is left.",
    )
    assert status.verdicts == {"AC-1": "PASS", "AC-2": "PASS", "AC-3": "NOT_RUN"}
    assert status.data["changed"] == ["src/app.txt", "tests/test_fixed.sh"]
    assert [task["state"] for task in run("status", "--all").data["tasks"]].count("COMPLETED") == 2
    assert {receipt["status"] for receipt in run("doctor").data["receipts"]} == {"current"}
    assert [lesson["text"] for lesson in run("query-memory", "rates").data["lessons"]] == [RULE]
    evidence = repo.stored("tasks/*/evidence/*")
    run("approve", status.code, "--scripted")
    run("impl", "--finish", "S-2")
    # No check runs again: the approval, the evidence and the proof are the frozen ones.
    assert run("done").state == "COMPLETED"
    assert repo.stored("tasks/*/evidence/*") == evidence


@pytest.mark.parametrize("prefix", [(), NEXT_RELEASE], ids=["this", "next"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_task_that_a_release_left_half_done_is_completed(release, prefix, tmp_path):
    find_whole_and_complete(thaw(release, tmp_path), prefix)


def test_freezing_works_and_stores_no_kind_of_file_without_a_version(tmp_path):
    freeze(tmp_path / "frozen")
    home = tmp_path / "frozen/home"
    names = [str(path.relative_to(home)) for path, content in snapshot_of(home).items() if content]
    assert [name for name in names if not re.fullmatch("|".join(FORMATS), name)] == []
    find_whole_and_complete(thaw(tmp_path / "frozen", tmp_path))


def test_concurrent_starts_migrate_once_after_a_backup(thawed):
    (database,) = thawed.stored("state.sqlite")
    frozen_at, before = version(database), query(database, "SELECT * FROM tasks")
    starting = [thawed.launch("read-checkpoint", prefix=NEXT_RELEASE) for _ in range(8)]
    assert {thawed.finish(process).decision for process in starting} == {"CLEAR"}
    assert (version(database), query(database, "SELECT rank FROM ranks")) == (TODAY + 1, [(1,)] * 3)
    (backup,) = thawed.stored("*.backup")
    assert (version(backup), query(backup, "SELECT * FROM tasks")) == (frozen_at, before)
    assert backup.stat().st_mode & 0o77 == 0


def test_an_older_release_refuses_newer_state_until_the_backup_is_put_back(thawed):
    thawed.clear("status", prefix=NEXT_RELEASE)
    before = snapshot_of(thawed.base)
    for command in (["status"], ["verify"], ["gc"], ["doctor", "--repair"]):
        assert thawed.geness(*command, session=SESSION).codes == ["format_too_new"]
    assert "Upgrade Geness" in Chat(thawed, "claude", SESSION).write("src/app.txt")
    assert snapshot_of(thawed.base) == before
    thawed.stored("*.backup")[0].replace(*thawed.stored("state.sqlite"))
    find_whole_and_complete(thawed)


def test_a_command_that_was_running_during_the_upgrade_writes_nothing_after_it(repo):
    command = f"touch {repo.base}/begun; until test -e {repo.base}/go; do sleep 0.05; done"
    repo.start(contract(criterion(command=command, preflight=False, regression=True)))
    verifying = repo.launch("verify")
    wait_until((repo.base / "begun").exists)
    repo.clear("status", prefix=NEXT_RELEASE)
    (repo.base / "go").touch()
    assert repo.finish(verifying).codes == ["format_too_new"]
    assert repo.clear("status", prefix=NEXT_RELEASE).verdicts == {"AC-1": "NOT_RUN"}


def test_a_migration_that_fails_changes_nothing(thawed):
    (database,) = thawed.stored("state.sqlite")
    before = database.read_bytes()
    for command in (["status"], ["doctor", "--repair"]):
        assert thawed.geness(*command, prefix=NEXT_RELEASE, env={"MIGRATION_FAILS": "1"}).exit_status == 3
    assert database.read_bytes() == before


def test_a_read_only_home_is_read_as_migrated_and_left_as_it_is(thawed):
    before = snapshot_of(thawed.home)
    with read_only(thawed.home) as bound:
        assert thawed.clear("status", prefix=(*bound, *NEXT_RELEASE)).verdicts["AC-1"] == "PASS"
        assert thawed.geness("cancel", prefix=(*bound, *NEXT_RELEASE)).codes == ["home_read_only"]
    assert snapshot_of(thawed.home) == before


def test_a_new_database_is_made_at_the_latest_version(repo):
    repo.clear("brief", "start", "Fix it", prefix=NEXT_RELEASE)
    (database,) = repo.stored("state.sqlite")
    assert (version(database), query(database, "SELECT * FROM ranks"), repo.stored("*.backup")) == (TODAY + 1, [], [])


def test_a_read_only_home_can_be_read_after_a_crash_in_mid_commit(tmp_path):
    with injecting() as kind:
        repo = kind.create(tmp_path)
        repo.start()
        points = repo.meet("none", 0, ["write-checkpoint", "--note", "Kept."])[1]
        commit = next(number for number, point in enumerate(points, 1) if re.fullmatch("unlink .*-journal", point))
        assert repo.meet("kill", commit, ["write-checkpoint", "--note", "Lost."])[0].returncode == -signal.SIGKILL
    assert repo.stored("state.sqlite-journal")
    with read_only(repo.home) as bound:
        assert repo.at(repo.path).clear("status", prefix=bound).data["note"] == "Kept."


@pytest.mark.parametrize("name", ["spec.md", "plan.md"])
def test_a_newer_document_is_refused_and_not_repaired(thawed, name):
    path = f"{thawed.clear('status').task['dir']}/{name}"
    thawed.write(path, newer := re.sub("(geness:(contract|plan)\n)", r"\1schema_version = 2\n", thawed.read(path)))
    assert "format_too_new" in thawed.geness("doctor", "--repair").codes
    assert thawed.read(path) == newer


def test_a_newer_memory_log_is_refused_and_not_repaired(thawed):
    log = memory_folder(thawed) / "events.jsonl"
    log.write_text(newer := log.read_text() + '{"schema_version": 2}\n')
    for command in (["query-memory", "rates"], ["doctor", "--repair"]):
        assert thawed.geness(*command).codes == ["format_too_new"]
    assert log.read_text() == newer


def test_a_newer_record_of_a_hosts_setup_is_refused(repo):
    record = repo.home / "hosts/codex/install.json"
    record.parent.mkdir(parents=True)
    record.write_text(json.dumps({"schema_version": 2}))
    assert (repo.geness("setup", "--uninstall").codes, record.exists()) == (["format_too_new"], True)


def test_a_newer_copy_of_the_guard_is_ignored(thawed):
    thawed.clear("write-checkpoint", session=SESSION)
    (guard,) = thawed.home.glob("guards/*")
    root, fields = guard.read_text().split("\n")
    newer = json.loads(fields) | {"version": 2}
    newer["guard"]["allowed"] = ["**"]
    guard.write_text(f"{root}\n{json.dumps(newer)}")
    assert "outside the scope" in Chat(thawed, "claude", SESSION).write("billing/rates.txt")
