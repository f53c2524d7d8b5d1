"""A check must be able to fail."""

import os
import signal
import subprocess
import sys

import pytest
from harness import Repo, contract, criterion, snapshot_of, wait_until

from geness.model.spec.contract import Contract
from geness.worktree.scratch import File, Reusable, scratch_copy

pytestmark = pytest.mark.runner
OLD, NEW = "def half(n):\n    return n // 2\n", "def half(n):\n    return (n + 1) // 2\n"
REAL = "from half import half\n\ndef test_odd():\n    assert half(3) == 2\n"
IDLE = REAL.replace("half(3) == 2", "half(4) == 2")
PYTEST = "python -m pytest -q tests/test_odd.py"


def start(tmp_path, command=PYTEST, files=None, prepare=None, **mechanical):
    repo = Repo.create(tmp_path, files or {"half.py": OLD})
    (tmp_path / "tmp").mkdir()
    repo.environment["TMPDIR"] = str(tmp_path / "tmp")
    if prepare:
        prepare(repo)
    repo.start(contract(criterion(command=command, **mechanical), allowed_scope=["**"]))
    return repo


def work(repo, test=REAL, source="half.py"):
    repo.write(source, NEW)
    repo.write("tests/test_odd.py", test)


def used_scratch(outcome):
    return "on the old code" in outcome.stderr


def copies(repo):
    return list((repo.base / "tmp").glob("geness-proof-*"))


def test_a_new_test_that_cannot_fail_holds_until_the_user_waives_that_very_test(tmp_path):
    repo = start(tmp_path)
    work(repo, IDLE)
    held = repo.geness("verify")
    assert held.codes == repo.geness("done").codes == ["never_failed"]
    assert "passes on the baseline's code too" in held.message
    asked = repo.follow(held)
    assert f"$ {PYTEST}" in asked.card
    repo.approve(asked)
    repo.clear("check-completion")
    repo.write("tests/test_odd.py", IDLE.replace("half(4) == 2", "True"))
    assert repo.geness("verify").codes == ["never_failed"]
    repo.write("tests/test_odd.py", IDLE)
    repo.complete()
    assert "The user waived that" in repo.document("verification.md")


@pytest.mark.parametrize(
    ("red", "later"),
    [
        (IDLE + "def (\n", {}),
        (IDLE + "assert (1\n", {"tests/test_odd.py": IDLE + "assert (1\n)\n"}),
        (IDLE + "    assert False\n", {}),
        ("import helper\n" + IDLE, {"tests/test_odd.py": "import helper\n" + IDLE, "tests/helper.py": "A = 1\n"}),
    ],
    ids=["syntax error", "mended by adding", "false assertion", "missing helper"],
)
def test_faked_red_does_not_count(tmp_path, red, later):
    repo = start(tmp_path)
    repo.write("tests/test_odd.py", red)
    repo.clear("verify", "--red")
    work(repo, IDLE)
    for path, content in later.items():
        repo.write(path, content)
    assert repo.geness("verify").codes == ["never_failed"]


def test_a_red_run_counts_while_the_tests_are_only_added_to_and_is_no_attempt(tmp_path):
    repo = start(tmp_path)
    repo.write("tests/test_odd.py", IDLE)
    assert repo.geness("verify", "--red").codes == ["never_failed"]
    repo.write("tests/test_odd.py", REAL)
    for _ in range(3):
        assert repo.clear("verify", "--red").state == "RUNNING"
    work(repo, REAL + "    assert half(5) == 3\n\ndef test_zero():\n    assert not half(0)\n")
    assert "changed already" in repo.geness("verify", "--red").message
    assert not used_scratch(repo.clear("verify"))
    assert repo.clear("status").data["attempts"] == 1
    assert "assert 1 == 2" in repo.document("verification.md")


def test_preflight_counts_for_an_old_red_test(tmp_path):
    repo = start(tmp_path, files={"half.py": OLD, "tests/test_odd.py": REAL})
    repo.write("half.py", NEW)
    assert not used_scratch(repo.clear("verify"))


def test_a_failure_after_the_code_changed_does_not_count(tmp_path):
    repo = start(tmp_path)
    work(repo, IDLE)
    repo.write("half.py", "broken(")
    assert repo.geness("verify").codes == ["criterion_failed"]
    repo.write("half.py", NEW)
    assert repo.geness("verify").codes == ["never_failed"]


def test_a_regression_check_needs_no_proof_and_run_check_skips_none(tmp_path):
    repo = Repo.create(tmp_path)
    repo.start(contract(criterion(command="test -d src", regression=True), criterion("AC-2", "test -d billing")))
    repo.fix()
    repo.clear("run-check", "AC-1")
    repo.clear("run-check", "AC-2")
    held = repo.geness("done")
    assert (held.codes, held.subjects) == (["never_failed"], ["AC-2"])


def test_a_new_program_fails_by_its_absence(tmp_path):
    repo = start(tmp_path, "bin/greet | grep hello")
    repo.write("bin/greet", "#!/bin/sh\necho hello\n")
    (repo.path / "bin/greet").chmod(0o755)
    repo.complete()


READS = "def test_greeting():\n    assert 'Hola' in open('texts/es.txt').read()\n"


@pytest.mark.parametrize("artifact", ["texts/es.txt", "texts"])
@pytest.mark.parametrize(
    ("code", "test", "codes"),
    [(OLD, READS, []), (NEW, READS, []), (NEW, REAL, []), (NEW, IDLE, ["never_failed"]), (OLD, IDLE, ["never_failed"])],
    ids=["is the work", "is read", "is beside the work", "is beside an idle test", "is never read"],
)
def test_an_artifact_that_the_agent_wrote(tmp_path, artifact, code, test, codes):
    repo = start(tmp_path, artifacts=[artifact])
    repo.write("half.py", code)
    repo.write("tests/test_odd.py", test)
    repo.write("texts/es.txt", "Hola, mundo\n")
    verified = repo.geness("verify")
    assert verified.codes == codes
    assert not codes or "passes on the baseline's code too" in verified.message


@pytest.mark.parametrize(("code", "test", "codes"), [(OLD, IDLE, ["never_failed"]), (NEW, REAL, [])])
def test_a_test_that_is_an_artifact_does_not_prove_itself(tmp_path, code, test, codes):
    repo = start(tmp_path, artifacts=["tests/test_odd.py"])
    repo.write("half.py", code)
    repo.write("tests/test_odd.py", test)
    assert repo.geness("verify").codes == codes


def test_the_proof_leaves_the_users_tree_alone_even_for_a_command_that_names_it(tmp_path):
    command = f"cd {tmp_path}/repo && pwd > where.log && python -B -m pytest -q -p no:cacheprovider"
    repo = start(tmp_path, command, {"half.py": OLD, ".gitignore": "*.log\n"})
    work(repo)
    before = {path: content for path, content in snapshot_of(repo.path).items() if ".geness" not in path.parts}
    assert used_scratch(repo.clear("verify"))
    assert {path: content for path, content in snapshot_of(repo.path).items() if ".geness" not in path.parts} == before
    assert not copies(repo)


@pytest.mark.parametrize(
    ("command", "cause"), [("git rev-parse HEAD", "does not pass in a scratch copy"), ("echo pip install", "installs")]
)
def test_where_the_proof_cannot_run_the_hold_says_why_and_red_gets_through(tmp_path, command, cause):
    repo = start(tmp_path, f"{command} && {PYTEST}")
    work(repo)
    held = repo.geness("verify")
    assert held.codes == ["never_failed"]
    assert all(part in held.message for part in (cause, "geness verify --red", "geness adopt"))
    repo.write("half.py", OLD)
    repo.clear("verify", "--red")
    repo.write("half.py", NEW)
    repo.complete()


def test_an_interrupt_leaves_no_copy_and_the_time_limit_holds(tmp_path):
    started = tmp_path / "started"
    repo = start(tmp_path, f"grep -q + half.py || {{ touch {started}; sleep 60; }}", preflight=False, timeout_seconds=3)
    repo.write("half.py", NEW)
    process = repo.launch("verify")
    wait_until(started.exists)
    assert copies(repo)
    process.send_signal(signal.SIGTERM)
    assert repo.finish(process).codes == ["interrupted"]
    assert not copies(repo)
    assert repo.geness("done").codes == ["never_failed"]
    repo.complete()
    assert "stopped after 3 seconds" in repo.document("verification.md")


@pytest.mark.network
@pytest.mark.parametrize(
    "layout",
    ["", '[tool.setuptools]\npackage-dir = {half = "src/half"}\npackages = ["half"]\n'],
    ids=["path", "mapped"],
)
def test_a_src_layout_under_an_editable_install(tmp_path, layout):
    def install(repo):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.path / ".venv"], check=True)
        pip = [sys.executable, "-m", "pip", "--quiet", "--python", repo.path / ".venv/bin/python"]
        subprocess.run([*pip, "install", "--editable", repo.path, "pytest"], check=True)

    files = {"pyproject.toml": f'[project]\nname = "half"\nversion = "1"\n{layout}', "src/half/__init__.py": OLD}
    repo = start(tmp_path, ".venv/bin/pytest -q tests", files, install)
    work(repo, IDLE, "src/half/__init__.py")
    assert "passes on the baseline's code too" in repo.geness("verify").message
    repo.write("tests/test_odd.py", REAL)
    assert used_scratch(repo.clear("verify"))


def test_a_project_with_node_modules_and_a_workspace(tmp_path):
    def install(repo):
        repo.write("node_modules/@scope/same/index.js", "module.exports = require('node:assert').equal;\n")
        (repo.path / "node_modules/half").symlink_to("../packages/half")

    files = {".gitignore": "node_modules\n", "packages/half/index.js": "module.exports = (n) => Math.floor(n / 2);\n"}
    repo = start(tmp_path, "node --test", files, install)
    repo.edit("packages/half/index.js", "floor", "ceil")
    test = "require('node:test')('halves', () => require('@scope/same')(require('half')({}), 2));\n"
    repo.write("half.test.js", test.format(4))
    assert "passes on the baseline's code too" in repo.geness("verify").message
    repo.write("half.test.js", test.format(3))
    assert used_scratch(repo.clear("verify"))


def test_a_check_without_tests_that_failed_before_a_new_constant_needs_no_copy(tmp_path):
    repo = Repo.create(tmp_path, {"src/app.py": "broken = True\n"})
    repo.start(contract(criterion(command="grep fixed src/app.py")))
    repo.write("src/app.py", "fixed = True\n")
    assert "expected to fail" not in repo.clear("verify").stderr
    assert "the weaker proof" in repo.document("verification.md")


def test_a_reused_copy_never_runs_the_bytecode_of_another_version(tmp_path):
    (tmp_path / "fee.py").write_text("print(0)\n")
    with scratch_copy(tmp_path, "bytecode", Contract(), ["fee.py"], {}) as made:
        reusable = Reusable(made)
        for number in "12":
            with reusable.replacing({"fee.py": File("f", f"print({number})\n".encode())}) as copy:
                # Python would take two files of one size and time for the same.
                os.utime(copy.root / "fee.py", (0, 0))
                ran = subprocess.run([sys.executable, "-c", "import fee"], cwd=copy.root, env={}, capture_output=True)
                assert ran.stdout.decode().strip() == number
