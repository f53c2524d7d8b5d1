"""`geness.api`, used as a program would use it."""

import json
import os
import re
import subprocess
import sys

import pytest
from harness import CHECKOUT, contract, criterion, is_running, step, wait_until

from geness import api


def run(repo, *arguments, **options):
    return api.run(arguments, folder=repo.path, environment=repo.environment, **options)


def test_a_program_takes_a_task_to_completion(repo):
    here, said = os.getcwd(), []
    assert run(repo, "brief", "start", "--quick", "--", "--text is no option here")["decision"] == "CLEAR"
    asked = run(repo, "contract", "-", stdin=json.dumps(contract()))
    code = asked["data"]["request"]["code"]
    assert [reason["code"] for reason in run(repo, "approve", code)["reasons"]] == [api.Code.USER_REQUIRED]
    run(repo, "approve", code, "--scripted")
    assert run(repo, "impl")["task"]["state"] == api.State.RUNNING
    repo.fix()
    assert run(repo, "verify", on_progress=said.append)["data"]["criteria"][0]["verdict"] == api.Verdict.PASS
    assert any(line.startswith("AC-1: PASS") for line in said)
    assert run(repo, "done")["task"]["state"] == "COMPLETED"
    assert run(repo, "status") == repo.geness("status").json
    assert os.getcwd() == here


def test_bad_usage_is_a_result(repo):
    assert run(repo, "verify", "--oops")["decision"] == "ERROR"


@pytest.mark.parametrize("arguments", [[], ["mcp"], ["--version"], ["setup", "--text"], ["--completion=bash"]])
def test_a_command_line_with_no_result_is_refused_before_it_runs(folder, arguments):
    with pytest.raises(ValueError, match="no result object"):
        run(folder, *arguments)


def test_one_string_is_not_taken_for_its_letters():
    with pytest.raises(TypeError, match="as a list"):
        api.run("status --all")


def test_a_callback_that_raises_ends_the_check(repo):
    pid = repo.base / "pid"
    repo.start(contract(criterion(command=f"echo $$ > {pid}; sleep 600; false", preflight=False)))

    def give_up(_):
        wait_until(lambda: pid.exists() and pid.read_text())
        raise TimeoutError

    with pytest.raises(TimeoutError):
        run(repo, "verify", on_progress=give_up)
    assert not is_running(int(pid.read_text()))


def test_a_killed_command_is_an_error_that_names_it(repo):
    repo.start(contract(criterion(command="kill -KILL $PPID", preflight=False)))
    with pytest.raises(ChildProcessError, match="`geness verify` ended with status -9"):
        run(repo, "verify")


def test_the_readers_give_the_digests_that_the_user_approved(repo):
    repo.start(steps=[step("S-1", "src")])
    terms, plan = api.read_contract(repo.path / repo.spec), api.read_plan(repo.path / repo.dir / "plan.md")
    assert api.contract_digest(terms) in repo.document("spec.md")
    assert api.plan_digest(plan, terms) in repo.document("plan.md")
    assert terms == api.parse_contract(json.dumps(contract())) == api.parse_contract(repo.read(repo.spec), "md")
    assert plan == api.parse_plan(repo.document("plan.md").encode("utf-16"))


@pytest.mark.parametrize(("content", "said"), [('gaol = "x"', "line 1, key `gaol`"), ("\ud800", "not UTF-8")])
def test_a_mistake_is_a_refusal_with_its_place(content, said):
    with pytest.raises(api.Refusal, match=said) as refused:
        api.parse_contract(content)
    assert [reason.code for reason in refused.value.result.reasons] == [api.Code.INVALID_INPUT]


@pytest.mark.parametrize(
    ("path", "is_inside"),
    [
        ("src/a.py", True),
        ("./src//a.py", True),
        ("src/vendor/a.py", False),
        ("src/../src/vendor/a.py", False),
        ("../elsewhere", False),
        ("/etc/passwd", False),
        (".git/config", False),
    ],
)
def test_the_scope_test_takes_a_path_however_it_is_spelt(path, is_inside):
    terms = api.Contract(execution=api.Execution(allowed_scope=("**",), forbidden_scope=("src/vendor",)))
    assert api.in_scope(terms, path) is is_inside


def test_the_page_names_everything_and_its_examples_run(running):
    page = (CHECKOUT / "docs/api.md").read_text()
    assert [name for name in api.__all__ if not re.search(f"`{name}[`(]", page)] == []
    script = "\n".join(re.findall(r"(?s)```python\n(.*?)```", page))
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=running.path, env=running.environment)
    assert printed.startswith(b"RUNNING\nagent geness verify\nsha256:")
