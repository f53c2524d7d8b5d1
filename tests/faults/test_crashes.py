"""Each changing command is killed, runs out of room, meets a failing call and is interrupted, point by point.

GENESS_TEST_EVERY_POINT=1 takes every point for every fault, instead of a sample. `-s` shows the counts.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from faults import HERE, NEXT_RELEASE, injecting, query
from harness import CHECKOUT, FILES, Repo, contract, criterion, manual, skip_unless, step
from lessons import RULE, recover, stumble, verified_events, write_log
from sweep import FAULTS, Sweep

pytestmark = pytest.mark.sweep
SCENES = {}
PROSE = "# My own title\r\n\r\nWords that only I have. 한글\r\n\r\n"


def scene(prepare):
    """`prepare` brings a repository to the moment before a command, and gives that command."""
    SCENES[prepare.__name__.removesuffix("_")] = prepare
    return prepare


def draft(repo):
    repo.clear("brief", "start", "--quick", "Fix the app")
    repo.write(repo.spec, PROSE + repo.read(repo.spec).replace("\n", "\r\n"))


def answering(asked, verb="approve"):
    return verb, asked.code, "--scripted"


@scene
def setup(repo):
    (repo.path / ".geness/project.json").unlink()
    return ("setup",)


@scene
def setup_pre_commit(repo):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho mine\n")
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    return "setup", "--pre-commit"


@scene
def brief_start(repo):
    repo.write("notes.txt", "Not committed.\n")
    return "brief", "start", "Fix the app"


@scene
def brief_record(repo):
    draft(repo)
    return "brief", "record", repo.scratch("e.json", [{"id": f"F{n}", "kind": "fact", "text": "So."} for n in (1, 2)])


@scene
def import_(repo):
    return "import", CHECKOUT / "fixtures/imports/add-export"


@scene
def contract_(repo):
    draft(repo)
    return "contract", repo.scratch("contract.json", contract())


@scene
def contract_amended(repo):
    repo.start()
    return "contract", repo.scratch("contract.json", contract(allowed_scope=["src", "billing"]))


@scene
def approve(repo):
    draft(repo)
    return answering(repo.propose())


@scene
def reject(repo):
    draft(repo)
    return answering(repo.propose(), "reject")


@scene
def plan(repo):
    repo.start()
    return "plan", repo.scratch("plan.json", {"steps": [step("S-1", "src")]})


@scene
def impl(repo):
    draft(repo)
    repo.approve(repo.propose())
    return ("impl",)


@scene
def impl_finish(repo):
    repo.start(steps=[step("S-1", "src")])
    repo.fix()
    return "impl", "--finish", "S-1", "--note", "Half way."


@scene
def verify_with_scratch_proof(repo):
    repo.start(contract(criterion(preflight=False)))
    repo.fix()
    return ("verify",)


@scene
def verify_that_verifies_a_lesson(repo):
    stumble(repo, "first")
    repo.clear("lesson", "propose", "--rule", RULE)
    recover(repo)
    repo.start(contract(criterion("AC-2", "grep -x '[0-9]*' billing/rates.txt", regression=True), allowed_scope=["*"]))
    repo.write("billing/rates.txt", "10.5\n")
    return ("verify",)


@scene
def attest(repo):
    repo.start(contract(manual()))
    return answering(repo.geness("verify"))


@scene
def done(repo):
    repo.start()
    repo.fix()
    repo.clear("verify")
    return ("done",)


@scene
def pause(repo):
    repo.start()
    return ("pause",)


@scene
def resume(repo):
    repo.clear(*pause(repo))
    return ("resume",)


@scene
def takeover(repo):
    repo.start(session="other")
    repo.configure("lease_grace_seconds = 0")
    return "resume", "--takeover"


@scene
def block(repo):
    repo.start()
    return "block", "--category", "decision", "--note", "Which?"


@scene
def reopen(repo):
    repo.start()
    return ("reopen",)


@scene
def cancel(repo):
    repo.start()
    return ("cancel",)


@scene
def cancel_approved(repo):
    return answering(repo.geness(*cancel(repo)))


@scene
def adopt(repo):
    repo.start()
    repo.write("billing/rates.txt", "11\n")
    return ("adopt",)


@scene
def adopt_approved(repo):
    return answering(repo.geness(*adopt(repo)))


@scene
def write_checkpoint(repo):
    repo.start()
    return "write-checkpoint", "--note", "Half way.", "--operation-id", "one"


@scene
def lesson_propose(repo):
    write_log(repo, verified_events()[:2])
    return "lesson", "propose", "L-1", "--rule", "Rates are cents."


@scene
def lesson_enforce(repo):
    write_log(repo, verified_events())
    return answering(repo.geness("lesson", "enforce", "L-1"))


@scene
def lesson_deprecate(repo):
    write_log(repo, verified_events())
    return "lesson", "deprecate", "L-1", "--reason", "Rates are gone."


@scene
def lesson_repair(repo):
    log = write_log(repo, verified_events())
    log.write_text(f"garbage\n{log.read_text()}")
    return "lesson", "repair"


@scene
def gc(repo):
    repo.clear(*done(repo))
    repo.configure("retention_days = 0")
    return ("gc",)


@scene
def doctor_repair(repo):
    repo.clear(*done(repo))
    repo.start(request="Another")
    query(*repo.stored("state.sqlite"), "UPDATE evidence SET body = '{' WHERE number = 1")
    return "doctor", "--repair"


@pytest.fixture(scope="module")
def faulty():
    with injecting() as kind:
        yield kind


@pytest.fixture
def base():
    """In memory where it can be: a sweep syncs thousands of times."""
    with TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as folder:
        yield Path(folder)


def strike_everywhere(sweep):
    failures = []
    for fault in FAULTS:
        for number in sweep.chosen(fault):
            try:
                sweep.strike(fault, number)
            except AssertionError as error:
                failures.append(f"{fault} at {number}, {sweep.points[number - 1]}: {str(error)[:700]}")
    print(f"{len(sweep.points)} points, {sum(len(sweep.chosen(fault)) for fault in FAULTS)} faults")
    assert sweep.points
    assert not failures, "\n".join([f"{len(failures)} failed", *failures[:: len(failures) // 8 + 1]])


@pytest.mark.parametrize("name", SCENES)
def test_a_fault_leaves_a_checkpoint_and_the_next_command_goes_on(faulty, base, name):
    repo = faulty.create(base, FILES)
    strike_everywhere(Sweep(repo, SCENES[name](repo)))


def test_a_fault_in_a_migration_leaves_the_old_version_or_the_new(base):
    Repo.create(base).start()
    with injecting(NEXT_RELEASE) as kind:
        strike_everywhere(Sweep(kind(base / "repo", base), ("status",)))


def fill_the_disk(disk):
    """Gives each command one more page of room at a time, until it has enough."""
    with injecting() as kind:
        for name in ("contract", "approve", "done", "lesson_propose"):
            repo = kind.create(Path(disk, name))
            sweep = Sweep(repo, SCENES[name](repo))
            needed = next(pages for pages in range(200) if sweep.on_a_real_disk(pages * 4096))
            assert needed > 0, name


def test_a_disk_that_is_really_full(tmp_path):
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=6m disk "$0" && exec "$@"']
    can_mount = sys.platform == "linux" and subprocess.run([*inside, tmp_path, "true"]).returncode == 0
    skip_unless(can_mount, "a small disk needs user namespaces")
    script = "import sys, test_crashes; test_crashes.fill_the_disk(sys.argv[1])"
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": os.pathsep.join(map(str, (HERE, Path(__file__).parent)))}
    words = [*inside, tmp_path, sys.executable, "-c", script, tmp_path]
    ran = subprocess.run(words, env=environment, capture_output=True)
    assert ran.returncode == 0, ran.stderr.decode()


def test_a_hold_keeps_its_task_and_a_way_forward_when_the_last_commit_finds_no_room(faulty, base):
    repo = faulty.create(base, FILES)
    sweep = Sweep(repo, verify_that_verifies_a_lesson(repo))
    syncs = [
        at
        for at, point in enumerate(sweep.points, 1)
        if point.startswith("fdatasync") and point.endswith("/state.sqlite")
    ]
    assert len(syncs) > 2
    for number in syncs:
        sweep.strike("full", number)
