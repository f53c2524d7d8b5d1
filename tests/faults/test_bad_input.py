import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from harness import contract, criterion, snapshot_of, step

from geness.entry import cli

BLOCK = "# Title\n\n```toml geness:contract\n{}\n```\n"
CRITERIA = '[[acceptance_criteria]]\nid = "A"\n[[acceptance_criteria]]\nid = "B"\n'


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (
            BLOCK.format('goal = "x"\n[execution]\nforbiden_scope = []'),
            ["line 6", "execution.forbiden_scope", "`forbidden_scope`?"],
        ),
        (BLOCK.format(CRITERIA + 'required = "yes"'), ["line 8", "acceptance_criteria[1].required", "true or false"]),
        (BLOCK.format(CRITERIA + "mechanical = {}"), ["mechanical.command", "missing"]),
        (
            BLOCK.format(CRITERIA + "mechanical = {command = 'x', timeout_seconds = 1.5}"),
            ["timeout_seconds", "whole number"],
        ),
        (BLOCK.format(CRITERIA + "mechanical = 'pytest'"), ["line 8", "must be a table"]),
        (BLOCK.format(CRITERIA.replace("B", "A")), ["id `A`", "2 times"]),
        (BLOCK.format('[execution]\nallowed_scope = "src"'), ["line 5", "a list"]),
        (BLOCK.format('profile = "Auto"'), ["Did you mean `auto`?"]),
        (BLOCK.format("goal = 2026-01-01"), ["line 4", "text in quotes"]),
        (BLOCK.format('goal = "a"\ngoal = "b"'), ["line 5", "set twice"]),
        (BLOCK.format("goal = \u201cx\u201d"), ["line 4", "straight quotes"]),
        (BLOCK.format('goal = "\\u0000"'), ["NUL"]),
        (BLOCK.format("") * 2, ["line 8", "second contract block"]),
        ("```toml geness:contract\ngoal = 'x'\n", ["line 1", "never ends"]),
        (BLOCK.format('goal = "a\\d"'), ["line 4", "single quotes"]),
        ("\n", ["it is empty"]),
        ("# Nothing here\n", ["no contract block"]),
        (BLOCK.format('goal = "caf\xe9"').encode("latin-1"), ["line 4", "Save the file as UTF-8"]),
        (BLOCK.format("").encode("utf-16-le"), ["NUL", "UTF-8"]),
    ],
)
def test_a_malformed_contract_names_the_file_the_place_and_the_fix(folder, content, said):
    refused = folder.geness("hash-contract", folder.scratch("bad.md", content))
    assert (refused.exit_status, refused.codes) == (2, ["invalid_input"])
    assert [words for words in ["bad.md", *said] if words not in refused.message] == []


@pytest.mark.parametrize("command", [["contract"], ["plan"], ["brief", "record"]])
def test_a_malformed_file_changes_nothing(running, command):
    before = snapshot_of(running.path), running.clear("log").data
    for file in (
        running.scratch("bad.json", '{"step": [1,]}'),
        running.scratch("bad.toml", "x = 1"),
        running.scratch("empty.toml", ""),
        "missing",
        "src",
    ):
        assert running.geness(*command, file).codes == ["invalid_input"]
    assert (snapshot_of(running.path), running.clear("log").data) == before


@pytest.mark.parametrize("name", ["spec.md", "plan.md"])
def test_a_document_broken_after_approval_is_left_alone_and_holds(verified, name):
    path = f"{verified.dir}/{name}"
    whole = verified.read(path)
    verified.write(path, "```toml geness:plan\n```toml geness:contract\nbroken")
    assert verified.geness("done").codes == ["invalid_input"]
    status = verified.clear("status")
    assert (status.notices, path in status.next[0]["do"]) == (["invalid_input"], True)
    assert verified.read(path).endswith("broken")
    verified.write(path, whole)
    verified.clear("done")


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("hash-contract", "a.md", "x" * (1024 * 1024 + 1)),
        ("hash-json", "a.json", "[" * 33 + "]" * 33),
        ("hash-json", "a.json", "[" * 500_000),
        ("hash-contract", "a.toml", "a" + ".a" * 400_000 + " = 1"),
        ("hash-contract", "a.toml", "a = " + "{a = " * 100_000),
        ("hash-contract", "a.toml", "[" * 33 + '"""' + '\\"""' * 200_000),
        ("hash-contract", "a.json", contract(*(criterion(f"AC-{number}") for number in range(501)))),
        ("hash-plan", "a.json", {"steps": [step(f"S-{number}") for number in range(501)]}),
    ],
    ids=range(8),
)
def test_input_past_a_limit(folder, command, name, content):
    assert folder.geness(command, folder.scratch(name, content)).codes == ["limit_exceeded"]


def test_input_at_a_limit(folder):
    folder.clear("hash-json", folder.scratch("a.json", "[" * 32 + '"[[[.{"' + "]" * 32))
    folder.clear("check-contract", folder.scratch("a.json", contract(*(criterion(f"AC-{n}") for n in range(500)))))
    assert folder.geness("hash-json", "/dev/zero").codes == ["limit_exceeded"]


@pytest.mark.limits
def test_the_ledger_has_a_limit(drafted):
    facts = [{"id": f"F{number}", "kind": "fact", "text": "x"} for number in range(10_000)]
    drafted.clear("brief", "record", drafted.scratch("e.json", facts[1:]))
    assert drafted.geness("brief", "record", drafted.scratch("e.json", facts[:1])).codes == ["limit_exceeded"]


@pytest.mark.parametrize(
    ("settings", "code", "said"),
    [
        ("lease_grace_second = 1", "invalid_input", "line 2, key `lease_grace_second`"),
        ("retention_days = -1", "invalid_input", "whole number"),
        ("[", "invalid_input", "line 2"),
        ("schema_version = 2", "format_too_new", "Upgrade"),
    ],
)
def test_bad_settings(repo, settings, code, said):
    repo.configure(settings)
    refused = repo.geness("brief", "start", "Fix it")
    assert (refused.codes, "config.toml" in refused.message, said in refused.message) == ([code], True, True)
    assert not (repo.path / ".geness/tasks").exists()


@pytest.mark.parametrize(
    ("fields", "code"),
    [({"schema_version": 2, "new": 1}, "format_too_new"), ({"project_id": "../.."}, "invalid_input")],
)
def test_a_bad_project_file(repo, fields, code):
    repo.write(".geness/project.json", json.dumps(json.loads(repo.read(".geness/project.json")) | fields))
    assert repo.geness("status").codes == [code]


@pytest.mark.parametrize(
    "arguments",
    [
        ["stauts"],
        ["--json", "status"],
        ["brief"],
        ["brief", "start"],
        ["brief", "start", " "],
        ["verify", "--nope"],
        ["status", "-C", "nowhere"],
        ["impl", "--unchanged"],
    ],
)
def test_bad_usage_is_a_result_too(folder, arguments):
    refused = folder.geness(*arguments)
    assert (refused.exit_status, refused.codes) == (2, ["invalid_input"])


def test_no_repository_no_project_and_no_task(folder):
    assert folder.geness("status").codes == ["not_a_project"]
    refused = folder.geness("setup")
    assert (refused.codes, "git init" in refused.message, list(folder.path.iterdir())) == (["git_failed"], True, [])
    folder.git("init", "--quiet", "repo")
    folder.clear("setup", "-C", "repo")
    assert folder.clear("status", "-C", "repo").task is None
    assert (
        folder.geness("verify", "-C", "repo").codes
        == folder.geness("status", "-C", "repo", "--task", "x").codes
        == ["no_task"]
    )
    assert not folder.home.exists()
    folder.clear("brief", "start", "Fix it", "-C", "repo")
    assert {path.stat().st_mode & 0o077 for path in [folder.home, *folder.home.rglob("*")]} == {0}


def test_no_git(running):
    for command in ("verify", "doctor"):
        refused = running.geness(command, env={"PATH": ""})
        assert (refused.exit_status, refused.codes[0], "Install git" in refused.message) == (3, "git_failed", True)


def test_an_old_git_is_named_as_the_cause_and_asked_its_version_only_then(running):
    def use_git(version, lacks):
        script = (
            f'#!/bin/sh\necho "$*" >> {running.base}/asked\ncase "$*" in\n'
            f'*" version") echo "git version {version}" ;;\n*{lacks}*) echo "unknown option" >&2; exit 129 ;;\n'
            f'*) exec {shutil.which("git")} "$@" ;;\nesac\n'
        )
        (git := running.base / "no-hosts/git").unlink()
        git.write_text(script)
        git.chmod(0o755)

    running.hide_hosts()
    running.fix()
    use_git("2.30.2", "--nothing")
    running.clear("verify")
    assert " version\n" not in (running.base / "asked").read_text()
    for command, lacks in (("doctor", "--nothing"), ("status", "--show-toplevel")):
        use_git("2.9.5 (Apple Git-1)", lacks)
        refused = running.geness(command)
        assert refused.codes[0] == "git_failed"
        assert re.search(r"needs git 2\.33 or later, and \S+ is 2\.9\.5\. Upgrade", refused.message)
    use_git("2.33.0", "--show-toplevel")
    assert "unknown option" in running.geness("status").message


def test_a_read_only_home_can_be_read(verified, unprivileged):
    for path in [verified.home, *verified.home.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    before = snapshot_of(verified.base)
    for command in (["status"], ["log"], ["show"], ["hash-tree"], ["check-completion"], ["check-write", "src/a"]):
        assert "home_read_only" not in verified.clear(*command, prefix=unprivileged).notices
    assert "+fixed" in verified.clear("report", prefix=unprivileged).data["markdown"]
    for command in ("done", "acquire-lease", "cancel", "doctor"):
        refused = verified.geness(command, prefix=unprivileged)
        assert (refused.exit_status, refused.codes) == (3, ["home_read_only"])
    assert snapshot_of(verified.base) == before


def test_a_task_whose_documents_cannot_be_written_does_not_complete(verified, unprivileged):
    verified.write(f"{verified.dir}/verification.md", "forged")
    (verified.path / verified.dir).chmod(0o555)
    refused = verified.geness("done", prefix=unprivileged)
    assert (refused.codes, refused.state) == (["io_failed"], "VERIFYING")


def test_an_unreadable_file_does_not_stop_the_task(repo, unprivileged):
    (repo.path / "billing/rates.txt").chmod(0)
    repo.clear("brief", "start", "--quick", "Fix the app", prefix=unprivileged)
    # The approval too, or root would read the file and leave its hash for the next command.
    repo.clear("approve", repo.propose(prefix=unprivileged).code, "--scripted", prefix=unprivileged)
    repo.clear("impl", prefix=unprivileged)
    repo.fix()
    repo.clear("verify", prefix=unprivileged)


@pytest.mark.parametrize("damage", ["garbage", "cut", "empty", "record", "newer"])
def test_a_damaged_or_newer_database_is_named_and_left_as_it_is(running, damage):
    (database,) = running.stored("state.sqlite")
    contents = {"garbage": b"not a database" * 99, "cut": database.read_bytes()[:5000], "empty": b""}
    if damage in contents:
        database.write_bytes(contents[damage])
    else:
        with closing(sqlite3.connect(database, isolation_level=None)) as connection:
            connection.execute("UPDATE tasks SET body = '{}'" if damage == "record" else "PRAGMA user_version = 99")
    before = snapshot_of(running.base)
    for command in (["status"], ["verify"], ["doctor"], ["brief", "start", "Another"]):
        refused = running.geness(*command)
        assert (refused.exit_status, set(refused.codes)) == (
            3,
            {"format_too_new" if damage == "newer" else "state_corrupt"},
        )
        assert str(database) in refused.message
    assert snapshot_of(running.base) == before


def test_an_interrupt_of_the_bare_command_gives_a_result(monkeypatch, capsys):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(cli.geness, "main", interrupt)
    assert cli.run([]) != 0
    assert [reason["code"] for reason in json.loads(capsys.readouterr().out)["reasons"]] == ["interrupted"]
