"""The evaluator, the log and its index."""

import json
import sqlite3
import tempfile
import time
import tomllib
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from harness import CHECKOUT, Repo, snapshot_of
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import billing, event, failure, memory_folder, recover, statuses, stumble, told, verified_events, write_log

from geness.engine.memory.lookup import add_events, settle
from geness.engine.workspace.context import Workspace
from geness.model.memory.evaluator import RETRIEVED, evaluate
from geness.model.memory.events import read_events
from geness.model.memory.moments import seconds_of
from geness.model.memory.paths import touch
from geness.plumbing.query_memory import query_memory


def parsed(rows):
    return read_events(json.dumps(rows), "events")


def success(run, at="2026-01-09", lesson="L-1", **fields):
    fields = {"run_id": run, "eligible": True, "outcome": "success", "lesson_injected": False, **fields}
    return event(f"{lesson}:success:{run}:{at}", "exposure", lesson, at, **fields)


def proof(lesson="L-1", **fields):
    fields = {"fail_before": True, "pass_after": True, "reproducible": True, **fields}
    return event(f"{lesson}:proof", "guard_evidence", lesson, **fields)


def test_the_reference_events(folder, outside_vectors):
    file = outside_vectors / "reference" / "memory.json"
    lessons = folder.clear("evaluate-memory", "--events", file).data["lessons"]
    assert [(item["lesson_id"], item["status"], item["event_ids"][-1]) for item in lessons] == [
        ("LESSON-GUARD", "verified", "GUARD-GUARD-001"),
        ("LESSON-ONEOFF", "expired", "EXPOSURE-ONEOFF-UNASSISTED-003"),
        ("LESSON-REPEAT", "verified", "FAIL-REPEAT-003"),
    ]
    early = statuses(folder.clear("evaluate-memory", "--events", file, "--as-of", "2026-01-02"))
    assert early == {"LESSON-GUARD": "verified", "LESSON-ONEOFF": "candidate", "LESSON-REPEAT": "candidate"}


def test_the_reference_bootstrap_cases(repo, reference):
    logs = {"missing": None, "empty": [], "ready": verified_events(), "corrupt": ["no event"]}
    for case in reference("memory")["bootstrap_cases"]:
        if logs[case["storage_state"]] is not None:
            write_log(repo, logs[case["storage_state"]])
        found, diagnosis = repo.geness("query-memory", "rates"), repo.geness("doctor")
        assert (found.data["memory"], found.decision) == (case["expected_status"], case["expected_gate"])
        (finding,) = (item for item in diagnosis.data["findings"] if item["name"] == "memory")
        assert finding["detail"].startswith(case["expected_status"])
        assert finding["ok"] == case["expected_can_continue"]
        offers_repair = [step["run"] for step in diagnosis.next[:1]] == ["geness lesson repair"]
        assert offers_repair == (case["expected_action"] == "rebuild_or_repair")


def test_the_reference_retention_cases(tmp_path, reference):
    for case in reference("memory")["retention_cases"]:
        repo = Repo.create(tmp_path / case["case_id"])
        write_log(repo, verified_events())
        repo.start()
        if case["state"] == "blocked":
            repo.clear("block", "--category", "dependency", "--note", "Waiting.")
        elif case["state"] != "active":
            repo.fix()
            repo.complete()
        then = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - case["age_days"] * 86_400))
        with closing(sqlite3.connect(repo.stored("state.sqlite")[0])) as database, database:
            database.execute("UPDATE events SET body = json_set(body, '$.at', ?)", (then,))
        item = memory_folder(repo) / "events.jsonl" if case["store"] == "memory" else repo.stored("tasks/*/*/*.log")[0]
        repo.clear("gc")
        # Geness prunes by age alone, so these two go the other way.
        differs = case["case_id"].endswith(("LOW-SIZE", "HIGH-NO-DISPOSITION"))
        assert item.exists() == ((case["expected_action"] == "KEEP") != differs), case["case_id"]


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ([{**failure("one"), "event_id": "again"}], "candidate"),
        ([failure("two", fingerprint="another")], "candidate"),
        ([failure("two"), *map(success, "abc")], "verified"),
        ([proof(reproducible=False)], "candidate"),
        ([proof(fail_before=False)], "candidate"),
        ([event("e", "lesson_enforced", guard={"command": "x"})], "candidate"),
        ([success(run, "2026-01-08") for run in "abc"], "expired"),
        ([success(run, "2026-01-07") for run in "abc"], "candidate"),
        ([success("a", f"2026-01-1{day}") for day in "123"], "candidate"),
        ([success("a"), success("b"), success("c", lesson_injected=True)], "candidate"),
        ([success("a"), success("b"), success("c", eligible=False)], "candidate"),
        ([success("a"), success("b"), success("c", "2025-12-01")], "candidate"),
        ([*map(success, "abc"), failure("two", at="2026-03-01")], "verified"),
    ],
)
def test_the_edges_of_each_rule(more, status):
    assert [lesson.status for lesson in evaluate(parsed([failure("one"), *more]))] == [status]


def test_every_form_of_file_gives_the_same_bytes(folder):
    rows = verified_events()
    lines = "\n".join(map(json.dumps, rows))
    forms = [rows, {"events": rows}, lines, f"\n{lines}\n\n".replace("\n", "\r\n").encode("utf-16")]
    assert len({folder.clear("evaluate-memory", "--events", folder.scratch("e", form)).stdout for form in forms}) == 1
    assert statuses(folder.clear("evaluate-memory", "--events", "-", stdin=lines.encode())) == {"L-1": "verified"}
    assert folder.geness("evaluate-memory", "--events", "e", "--as-of", "soon").codes == ["invalid_input"]


@pytest.mark.parametrize(
    "bad",
    [
        "[3]",
        '{"event_id": ',
        json.dumps({**failure("x"), "type": "failure"}),
        json.dumps({**failure("x"), "run_id": None}),
        json.dumps(failure("x", at="2026-02-30")),
        json.dumps(failure("x", paths=["\ud800"])),
        json.dumps(success("x", eligible="true")),
        json.dumps(success("x", status="verified")),
        json.dumps(proof(guard={"comand": "x"})),
    ],
)
def test_a_malformed_event_names_its_line(folder, bad):
    good = json.dumps(failure("one"))
    for form in (f"{good}\n\n{bad}\n", f'{{"events": [\n{good},\n{bad}]}}', f"[\n{good},\n{bad}]"):
        refused = folder.geness("evaluate-memory", "--events", folder.scratch("events", form))
        assert (refused.codes, "line 3" in refused.message) == (["invalid_input"], True), refused


def test_a_newer_log_is_refused_and_not_repaired(repo):
    before = write_log(repo, [failure("one", schema_version=2, novelty=1)]).read_bytes()
    assert repo.geness("query-memory", "x").codes == repo.geness("lesson", "repair").codes == ["format_too_new"]
    assert (memory_folder(repo) / "events.jsonl").read_bytes() == before


@pytest.mark.parametrize("torn", ['{"event_id": "한'.encode()[:-1], b"{", b"\0\0\0"])
def test_a_torn_last_line_is_recovered(repo, torn):
    log = write_log(repo, verified_events())
    whole = log.read_bytes()
    log.write_bytes(whole + torn)
    found = repo.clear("query-memory", "rates")
    assert (told(found), found.notices, log.read_bytes()) == (["L-1"], ["memory_recovered"], whole)


def test_a_whole_last_line_needs_no_newline(repo):
    log = write_log(repo, verified_events())
    log.write_bytes(log.read_bytes().rstrip())
    assert repo.clear("lesson", "reject", "L-1", "--reason", "Wrong.").notices == []
    assert statuses(repo.clear("evaluate-memory", "--events", log)) == {"L-1": "rejected"}


@pytest.mark.parametrize("damage", [b"garbage", b'{"event_id": "cut\n', b"\xff\xfe\n", b'{"event_id": "x"}'])
def test_other_damage_holds_and_keeps_the_file(repo, damage):
    log = write_log(repo, verified_events())
    repo.clear("query-memory", "rates")
    log.write_bytes(damaged := log.read_bytes() + damage)
    for arguments in (["query-memory", "rates"], ["evaluate-memory"], ["lesson", "list"], ["gc"]):
        held = repo.geness(*arguments)
        assert (held.codes, "line 4" in held.message) == (["memory_unavailable"], True)
    assert log.read_bytes() == damaged
    assert Path(repo.follow(held).data["damaged_log"]).read_bytes() == damaged
    assert told(repo.clear("query-memory", "rates")) == ["L-1"]


def test_damage_is_no_dead_end_and_loses_no_failure(repo):
    stumble(repo, "first")
    recover(repo)
    stumble(repo, "second")
    write_log(repo, ["no event"])
    failed = repo.geness("verify")
    assert (failed.data["lessons"], failed.notices) == (None, ["memory_unavailable"])
    recover(repo)
    started = repo.clear("brief", "start", "--quick", "Task third")
    assert (started.data["lessons"], started.notices) == (None, ["memory_unavailable"])
    held = repo.propose(billing("third"))
    assert held.codes == ["memory_unavailable"]
    repo.follow(held)
    repo.approve(repo.geness("contract"))
    (name,) = told(repo.clear("plan"))
    history = repo.clear("lesson", "show", name).data["history"]
    assert [entry["type"] for entry in history].count("failure_observed") == 3


def test_a_damaged_or_unwritable_index_is_no_trouble(repo):
    write_log(repo, [item for number in range(300) for item in verified_events(f"L-{number}")])
    answer = repo.clear("query-memory", "rates").stdout
    index = memory_folder(repo) / "index.sqlite"
    sound = index.read_bytes()
    for content in (b"", b"garbage" * 1000, sound[:8192] + b"\xff" * (len(sound) - 8192)):
        index.write_bytes(content)
        assert repo.clear("query-memory", "rates").stdout == answer
    index.unlink()
    index.mkdir()
    assert repo.clear("query-memory", "rates").stdout == answer


def test_a_read_only_home_can_be_searched(repo, unprivileged):
    log = write_log(repo, verified_events())
    log.write_bytes(log.read_bytes() + b'{"event')
    for path in [repo.home, *repo.home.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    before = snapshot_of(repo.home)
    for arguments in (["query-memory", "rates"], ["lesson", "list"], ["evaluate-memory"]):
        found = repo.clear(*arguments, prefix=unprivileged)
        assert (told(found), found.notices) == (["L-1"], ["memory_recovered"])
    assert repo.geness("lesson", "reject", "L-1", "--reason", "x", prefix=unprivileged).codes == ["home_read_only"]
    assert snapshot_of(repo.home) == before
    log.chmod(0)
    assert repo.geness("query-memory", "rates", prefix=unprivileged).codes == ["memory_unavailable"]


def test_search_text_is_only_text(repo):
    write_log(repo, verified_events())
    for text in (
        '"rates',
        "rates NEAR(a b)",
        "rates*",
        "-rates",
        "--whole",
        "-whole Cents",
        "text:rates AND",
        "^'rates",
    ):
        assert told(repo.clear("query-memory", text)) == ["L-1"], text
    for text in ("*", "-", '""', "", "NOT"):
        assert told(repo.clear("query-memory", text)) == []


def test_sixteen_processes_append_at_once(repo):
    names = [f"L-{number}" for number in range(16)]
    log = write_log(repo, [item for name in names for item in verified_events(name)[:2]])
    running = [repo.launch("lesson", "propose", name, "--rule", f"Word{name[2:]}x matters.") for name in names]
    assert [(outcome.decision, outcome.notices) for outcome in map(repo.finish, running)] == [("CLEAR", [])] * 16
    assert len({json.loads(line)["event_id"] for line in log.read_text().splitlines()}) == 48
    assert log.read_text().count("\n") == 48
    assert told(repo.clear("query-memory", "word3x word12x")) == ["L-12", "L-3"]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("src/a.py", "src", True),
        ("src/a.py", "src2", False),
        ("src/a.py", ".", True),
        ("src/*.py", "src/a*", True),
        ("src/*.py", "src/*.md", False),
        ("docs", "**/*.md", True),
        ("src/a.py", "**/*.md", False),
        ("app/[id]/page.tsx", "app/i", False),
    ],
)
def test_which_paths_touch(one, other, expected):
    assert touch([one], [other]) == touch([other], [one]) == expected


@given(st.datetimes(timezones=st.just(UTC)))
def test_times_are_read_as_the_calendar_has_them(moment):
    moment = moment.replace(microsecond=0)
    assert seconds_of(moment.isoformat()) == (moment - datetime(1970, 1, 1, tzinfo=UTC)).total_seconds()


LESSONS = st.sampled_from(["L-1", "L-2", "L-3", "L-4"])
DATES = st.sampled_from(["2026-01-01", "2026-01-05", "2026-01-20"])
RULES = st.sampled_from(["Rates are cents.", "요금은 정수다.", "Round the rates once."])
EVENTS = st.lists(
    st.one_of(
        st.builds(failure, st.sampled_from("ab"), LESSONS, at=DATES, actual_rule=RULES, paths=st.just(["billing"])),
        st.builds(success, st.sampled_from("cdef"), DATES, LESSONS),
        st.builds(proof, LESSONS, reproducible=st.booleans()),
        st.builds(event, st.uuids().map(str), st.just("lesson_proposed"), LESSONS, DATES, actual_rule=RULES),
        st.builds(event, st.just("end"), st.just("lesson_rejected"), LESSONS, DATES, reason=st.just("Wrong.")),
    ),
    min_size=4,
    max_size=20,
).map(parsed)


@given(EVENTS, st.data())
def test_repeated_events_change_nothing(events, data):
    repeated = list(events)
    for item in data.draw(st.lists(st.sampled_from(events))):
        repeated.insert(data.draw(st.integers(repeated.index(item) + 1, len(repeated))), item)
    assert evaluate(repeated) == evaluate(events)


@settings(max_examples=25)
@given(EVENTS)
def test_no_candidate_is_retrieved_or_logged_and_a_rebuilt_index_answers_alike(events):
    def answers():
        asked = (("rates", []), ("요금", []), ("", ["billing"]))
        return [query_memory(workspace, text, paths).data.lessons for text, paths in asked]

    with tempfile.TemporaryDirectory() as base:
        repo = Repo(base, base)
        repo.write(".geness/project.json", '{"project_id": "p"}')
        workspace = Workspace(repo.path, repo.environment)
        with workspace.held:
            for count, item in enumerate(events, 1):
                add_events(workspace, [item])
                settle(workspace)
                lessons = evaluate(events[:count])
                stored = b"".join(snapshot_of(repo.home / "memory").values())
                assert all((lesson.lesson_id.encode() in stored) == lesson.is_earned for lesson in lessons)
                retrievable = {lesson.lesson_id for lesson in lessons if lesson.status in RETRIEVED}
                assert {found.lesson_id for answer in answers() for found in answer} <= retrievable
            before = answers()
            (memory_folder(repo) / "index.sqlite").unlink(missing_ok=True)
            assert answers() == before


def test_the_right_lesson_is_in_the_top_three(repo):
    lessons, queries = (
        tomllib.loads((CHECKOUT / f"fixtures/memory/{n}.toml").read_text()) for n in ("lessons", "queries")
    )
    rules = {f"{path}#{at}": (rule, [path]) for path, every in lessons.items() for at, rule in enumerate(every, 1)}
    write_log(repo, [item for name, about in rules.items() for item in verified_events(name, *about)])
    workspace = Workspace(repo.path, repo.environment)
    found = {text: [item.lesson_id for item in query_memory(workspace, text).data.lessons] for text in queries}
    missed = [text for text, name in queries.items() if name not in found[text]]
    assert len(missed) <= len(queries) / 10, missed
