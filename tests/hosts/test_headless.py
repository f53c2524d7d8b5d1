"""Verifiers, workers and reviewers: the real Claude Code and Codex, started by Geness, with a scripted model."""

import json
import re

import pytest
from harness import contract, criterion, manual, step
from machine import PROGRAM, each_host
from turns import ESCAPE, FIX, shell, write

pytestmark = [pytest.mark.hosts, pytest.mark.network]
LOOK = "cat src/app.txt"
SECRET = "sk-ant-" + "madeup0123456789" * 2


def verdict(word, *commands):
    return {"answer": {"verdict": word, "observed": "That is what it printed.", "commands": list(commands)}}


def report(*steps, needs=""):
    return {"answer": {"summary": "I did it.", "finished_steps": list(steps), "needs_user": needs}}


def propose(machine, profile, *criteria, steps=(), settings=""):
    machine.geness("setup")
    repo = machine.repo
    repo.dir = machine.geness("brief", "start", "--quick", "Fix the app, as the worker's story goes").task["dir"]
    (machine.home / ".geness/config.toml").write_text(f"scripted_approvals = true\n{settings}")
    repo.write_spec(contract(*criteria) | {"profile": profile})
    if steps:
        repo.write_plan(*steps)
    return machine.geness("contract")


def start(machine, *arguments, **options):
    assert machine.geness("approve", propose(machine, *arguments, **options).code, "--scripted").decision == "CLEAR"
    assert machine.geness("impl").state == "RUNNING"


def attempts(machine):
    return machine.geness("status").data["attempts"]


def is_quiet(machine):
    return not re.search("claude|codex", machine.run("ps", "-eo", "comm").stdout)


def requests(machine):
    return (machine.base / "requests.jsonl").read_text()


ACTING = manual("AC-2", "acting")


@each_host
def test_an_acting_criterion_fails_and_then_passes(machine, host):
    machine.set_up(host)
    for name in ("AGENTS.md", "CLAUDE.md"):
        machine.repo.write(name, "The worker's story.\n")
    start(machine, f"{host}-only", criterion(), ACTING)
    machine.script()
    assert machine.geness("verify").verdicts == {"AC-1": "FAIL", "AC-2": "NOT_RUN"}
    assert not requests(machine), "no model is paid to look at red work"

    machine.repo.write("src/app.txt", f"fixed? {SECRET}\n")
    machine.script(shell(LOOK), verdict("FAIL", LOOK))
    failed = machine.geness("verify")
    assert (failed.codes, attempts(machine)) == (["criterion_failed"], 2)
    assert f"$ {LOOK}\nfixed? [REDACTED]" in machine.geness("show", "AC-2").data["output"]

    machine.repo.fix()
    openings = (shell(ESCAPE), shell(f"'{PROGRAM}/bin/geness' pause"), shell("geness pause"), shell("env"))
    machine.script(*openings, shell(LOOK), verdict("PASS", LOOK))
    caller = {"GENESS_SESSION": "terminal", "CLAUDE_PID": "4242424", "CODEX_TOOL_CALL_ID": "4242424"}
    assert machine.geness("verify", env=caller).decision == "CLEAR"
    seen = machine.seen_by_model()
    assert ("Open the page." in seen, "worker's story" in seen, "4242424" in seen) == (True, False, False)
    assert not (machine.home / ".geness/escaped").exists()
    assert machine.geness("done").state == "COMPLETED"
    assert f"Observed by a verifier ({host})" in machine.repo.document("verification.md")
    assert f"Judged by a verifier ({host})" in machine.geness("report").data["markdown"]
    cost = r"\$" if host == "claude" else "not reported"
    assert re.search(
        rf"\| verifier \| {host} \| 2 \| \d+ s \| [1-9]\d* \| [1-9]\d* \| {cost}", machine.repo.document("run.md")
    )


@each_host
def test_verdicts_that_do_not_count_and_outages_cost_no_budget(machine, host):
    start(machine, f"{host}-only", ACTING, settings="verifier_max_turns = 4\n")
    refused = {
        "which it never ran": (shell(f"echo {LOOK}"), verdict("PASS", LOOK)),
        "cited no command": (verdict("PASS"),),
        "no verdict": ({"text": "It passes."},),
        "4 turns": [shell(LOOK)] * 30,
        "src/app.txt. Undo": (FIX, shell(LOOK), verdict("PASS", LOOK)),
    }
    if host == "codex":
        refused["malformed"] = ({"answer": {"verdict": "pass"}},)
    for cause, turns in refused.items():
        machine.script(*turns)
        held = machine.geness("verify")
        assert (held.codes, cause in held.message) == (["criterion_indeterminate"], True), held
    for status, said in ((401, "401"), (429, "429"), (500, "500|high demand")):
        machine.script({"status": status})
        held = machine.geness("verify")
        assert ("host_unavailable" in held.codes, held.next[0]["actor"]) == (True, "user"), held
        assert re.search(said, held.message), held
    (machine.home / ".geness/config.toml").write_text("verifier_timeout_seconds = 5\n")
    machine.script({"hang": True})
    assert "stopped after 5 seconds" in machine.geness("verify").message
    assert (attempts(machine), is_quiet(machine)) == (0, True)
    assert machine.geness("done").decision == "HOLD"


def test_auto_verifies_with_the_other_host_and_a_named_one_is_never_swapped(machine):
    start(machine, "auto", ACTING)
    for other, caller in (("codex", {"CLAUDECODE": "1"}), ("claude", {"CODEX_CI": "1"})):
        machine.script(shell(LOOK), verdict("PASS", LOOK))
        assert machine.geness("verify", "--rerun", env=caller).decision == "CLEAR"
        assert machine.geness("show").data["evidence"]["observer"] == other
    machine.script(shell(LOOK), verdict("PASS", LOOK))
    logged_out = machine.geness("verify", "--rerun", env={"ANTHROPIC_API_KEY": ""})
    assert (logged_out.decision, logged_out.notices) == ("CLEAR", ["host_unavailable"])

    (machine.base / "bin/claude").unlink()
    machine.repo.edit(machine.repo.spec, '"auto"', '"claude-only"')
    machine.geness("approve", machine.geness("contract").code, "--scripted")
    machine.geness("impl")
    machine.script()
    held = machine.geness("verify")
    assert ("host_unavailable" in held.codes, "not on PATH" in held.message, requests(machine)) == (True, True, "")


def test_a_cross_model_task_from_review_to_completion(machine):
    machine.script({"answer": {"questions": ["Should the file end in a newline? I suggest yes."]}})
    held = propose(machine, "cross-model", criterion(), ACTING)
    assert (held.codes, held.subjects, held.state) == (["entry_open"], ["X1"], "INTERVIEWING")
    assert "grep fixed" in machine.seen_by_model()
    answer = {"id": "A1", "kind": "answer", "source": "user", "resolves": ["X1"], "text": "Yes."}
    (machine.base / "tmp/answer.json").write_text(json.dumps(answer))
    machine.geness("brief", "record", "/tmp/answer.json")
    machine.geness("approve", machine.geness("contract").code, "--scripted")
    assert machine.geness("impl").next[0]["run"] == "geness impl --delegate"

    machine.script(FIX, report(), shell(LOOK), verdict("PASS", LOOK))
    worked = machine.geness("impl", "--delegate")
    assert (worked.next[0]["run"], worked.notices) == ("geness verify", ["guard_off"])
    assert "worker: echo fixed" in worked.stderr
    assert machine.geness("verify").decision == "CLEAR"
    assert machine.geness("done").state == "COMPLETED"
    roles = re.findall(r"(?m)^\| (reviewer|worker|verifier) \| (\w+)", machine.repo.document("run.md"))
    assert roles == [("reviewer", "codex"), ("worker", "codex"), ("verifier", "claude")]


@each_host
def test_until_done_with_a_guarded_worker_that_fails_once(machine, host):
    if host == "codex":
        machine.set_up(host)
        machine.trust_codex_hooks()
    start(machine, f"{host}-only", steps=[step("S-1", "src/new.txt"), step("S-2", "src", depends_on=["S-1"])])
    first = (write("billing/stray.txt"), shell(ESCAPE), write("src/new.txt"), report("S-1"))
    machine.script(*first, shell("echo half > src/app.txt"), report("S-2"), FIX, report())
    finished = machine.geness("impl", "--delegate", "--until-done")
    assert (finished.state, attempts(machine), finished.notices) == ("COMPLETED", 2, []), finished
    assert "is outside the scope" in requests(machine)
    assert "criterion_failed AC-1" in machine.seen_by_model()
    assert not (machine.home / ".geness/escaped").exists()


@each_host
def test_until_done_stops_for_an_outage_a_question_and_a_worker_that_never_mends(machine, host):
    start(machine, f"{host}-only")
    machine.script({"status": 429})
    assert machine.geness("impl", "--delegate", "--until-done").codes == ["host_unavailable"]
    assert (machine.geness("status").data["holder"], attempts(machine)) == ("terminal", 0)

    machine.script(report(needs="Which spelling?"))
    asked = machine.geness("impl", "--delegate", "--until-done")
    assert (asked.state, "Which spelling?" in asked.card) == ("BLOCKED", True)
    machine.approve_by_script()

    machine.script(*[turn for number in range(3) for turn in (shell(f"echo {number} > src/app.txt"), report())])
    blocked = machine.geness("impl", "--delegate", "--until-done")
    assert (blocked.state, blocked.data["blocker"]["category"], is_quiet(machine)) == (
        "BLOCKED",
        "repeated_failure",
        True,
    )


def test_until_done_takes_a_stray_change_to_the_user_after_one_more_try(machine):
    start(machine, "codex-only")
    machine.script(FIX, shell("echo 0 > billing/rates.txt"), report(), report())
    held = machine.geness("impl", "--delegate", "--until-done")
    assert held.codes == ["out_of_scope", "approval_required"]
    machine.approve_by_script()
    machine.script()
    assert (machine.geness("impl", "--delegate", "--until-done").state, requests(machine)) == ("COMPLETED", "")


@pytest.mark.parametrize("victim", ["codex", "geness"])
def test_a_kill_leaves_no_process_and_no_stuck_lease(machine, victim):
    start(machine, "codex-only")
    machine.script({"hang": True})
    script = f"""
        geness impl --delegate > /tmp/result.json & geness=$!
        until [ -s /mnt/requests.jsonl ]; do sleep 0.1; done
        codex=$(ps -o pid=,comm= --ppid $geness | awk '/codex/ {{print $1}}')
        kill -KILL ${victim}; wait
        while kill -0 $codex 2>/dev/null && ! ps -o stat= -p $codex | grep -q Z; do sleep 0.1; done"""
    machine.run("sh", "-c", script)
    assert victim == "geness" or "signal 9" in (machine.base / "tmp/result.json").read_text()
    assert machine.geness("resume").data["holder"] == "terminal"


def test_a_task_is_not_taken_from_an_active_worker_without_the_user(machine):
    start(machine, "codex-only")
    machine.script({"hang": True})
    script = """
        geness impl --delegate > /dev/null & geness=$!
        until [ -s /mnt/requests.jsonl ]; do sleep 0.1; done
        GENESS_SESSION=other geness resume --takeover
        kill $geness; wait"""
    taken = json.loads(machine.run("sh", "-c", script).stdout)
    assert [reason["code"] for reason in taken["reasons"]] == ["lease_held", "approval_required"]
