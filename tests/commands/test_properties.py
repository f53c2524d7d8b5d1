"""Random sequences of commands, edits and git, judged by a plain model that shares nothing with Geness.

The commands run in this process, for speed; git, SQLite and the checks are as real as anywhere.
"""

import contextlib
import io
import json
import math
import os
import re
import shlex
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest
from harness import FILES, Outcome, Repo, contract, criterion, manual, step
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from geness.entry.cli import run

COMMANDS = [
    "contract", "plan", "impl", "impl --finish S-1", "impl --finish S-2 --unchanged", "verify", "verify --rerun",
    "run-check AC-1", "done", "done", "resume", "resume --takeover", "pause", "reopen", "cancel", "adopt",
    "block --category dependency --note wait", "block --category decision --note which", "release-lease",
    "write-checkpoint", "write-documents",
]  # fmt: skip
EDITS = [
    ("src/app.txt", "fixed\n"), ("src/app.txt", "fixed again\n"), ("src/app.txt", "broken\n"),
    ("src/app.txt", "worse\n"), ("billing/rates.txt", "0\n"), ("billing/rates.txt", FILES["billing/rates.txt"]),
]  # fmt: skip
PLANS = [[], [step("S-1", "src", ac_refs=["AC-1"]), step("S-2", depends_on=["S-1"])]]
KINDS = ["plain", "policy", "wider", "attested"]
# Each part has a seed of its own, and may run on another worker.
PARTS = 2
STATES_SEEN = Counter()
NOTES = "src/notes.txt"
SOME_COMMANDS = st.lists(st.sampled_from(COMMANDS), max_size=3)
WORKED_ON = ("src/app.txt", "billing/rates.txt")


class InProcess(Repo):
    def geness(self, *arguments, session=None):
        stdout = io.StringIO()
        environment = self.environment | ({"GENESS_SESSION": session} if session else {}) | {"GENESS_DEBUG": "1"}
        with (
            mock.patch.dict(os.environ, environment, clear=True),
            contextlib.chdir(self.path),
            contextlib.redirect_stdout(stdout),
        ):
            outcome = Outcome(run(arguments), stdout.getvalue())
        self.dir = outcome.task["dir"] if outcome.task else self.dir
        return outcome


class Tasks(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.repo = InProcess.create(Path(tempfile.mkdtemp()).resolve())
        # The check writes down the files that it passed on, so that the model needs no word from Geness.
        self.passes = self.repo.base / "passes"
        self.passes.touch()
        self.session = "a"
        self.wants_revision = self.is_revised = False
        self.repo.git("switch", "--quiet", "--create", "work")
        # Every rebase stops at this commit, which has no task's folder yet.
        self.repo.write(NOTES, "work\n")
        self.repo.commit()
        self.begin()

    def begin(self):
        self.repo.write("src/app.txt", FILES["src/app.txt"])
        self.passes.write_text("")
        self.last = self.repo.clear("brief", "start", "--quick", "Fix the app", session=self.session)
        self.allowed_rates = {self.files()[1]}
        self.kind = self.approved = self.attested = None
        self.is_revised = False
        self.write_contract("plain")

    def files(self):
        return tuple(self.repo.read(path) for path in WORKED_ON)

    def send(self, line, *, may_cancel=False):
        was_completed = self.last.state == "COMPLETED"
        self.last = self.repo.geness(*shlex.split(line), session=self.session)
        assert self.last.exit_status < 3, self.last
        STATES_SEEN[self.last.state] += 1
        if self.last.state == "REOPENED" and line == "reopen":
            self.approved = None
        # A revision that is cancelled leaves the earlier completion, whatever the files are now.
        if self.last.state == "COMPLETED" and not (was_completed or may_cancel):
            self.assert_earned()
        return self.last

    def assert_earned(self):
        app, rates = self.files()
        kind = re.search(r"echo (\w+)", self.repo.document("spec.md"))[1]
        assert self.approved == kind, "the contract in spec.md is not the approved one"
        assert "fixed" in app
        assert f"{kind}{app}{rates}".replace("\n", "") in self.passes.read_text().split("\n"), (
            "no check saw these files"
        )
        assert rates in self.allowed_rates or kind == "wider", "a stray edit got through"
        assert kind != "attested" or (app, rates) in self.attested

    def answer(self, verb):
        request = self.send("status").data.get("request")
        line, may_cancel = request and f"{verb} {request['code']} --scripted", request and request["kind"] == "cancel"
        if (
            request
            and self.send(line, may_cancel=may_cancel and self.is_revised).decision == "CLEAR"
            and verb == "approve"
        ):
            self.wants_revision = self.wants_revision and not may_cancel
            if request["kind"] == "contract":
                self.approved, self.attested = self.kind, self.attested or set()
            elif request["kind"] == "adopt":
                self.allowed_rates.add(self.files()[1])
            elif request["kind"] == "attest":
                self.attested.add(self.files())

    def take_next_step(self, *, diligently):
        step = self.send("status").next[0]
        if step["actor"] == "user":
            return self.answer("approve") if step["run"].startswith("geness approve") else self.send("resume")
        if diligently and "do" in step and "fixed" not in self.files()[0]:
            self.repo.fix()
        elif diligently and step.get("do", "").startswith("Mend AC-M"):
            # The user has rejected these very files.
            self.repo.write("src/app.txt", f"{self.files()[0].strip()}!\n")
        return self.send(step["run"].removeprefix("geness "))

    def begin_again_if_ended(self):
        if self.last.state == "COMPLETED" and self.wants_revision:
            self.wants_revision, self.is_revised = False, True
            self.send("revise --note Again")
            self.answer("approve")
            assert self.last.state == "RUNNING"
            STATES_SEEN["revised"] += 1
            self.repo.write("src/app.txt", "worse\n")
        elif self.last.state in ("COMPLETED", "CANCELLED"):
            self.begin()

    def commit_all(self):
        self.repo.git("add", "--all")
        self.repo.git("commit", "--quiet", "--allow-empty", "--message", "Work")

    def while_away(self, lines):
        """Runs the commands, then does what `next` says of git. Each git command must succeed."""
        for line in lines:
            self.send(line)
        for command in re.findall(r"`git ((?:switch|stash|rebase) .*?)`", self.send("status").next[-1].get("do", "")):
            if command.startswith("rebase"):
                self.repo.write(NOTES, "work\n")
                self.repo.git("add", NOTES)
            self.repo.git("-c", "core.editor=true", *shlex.split(command))
            STATES_SEEN[command.split()[0]] += 1

    @rule()
    def commit(self):
        self.commit_all()

    @rule(lines=SOME_COMMANDS)
    def stash(self, lines):
        files = self.files()
        self.repo.git("stash", "--include-untracked")
        self.while_away(lines)
        # One that had none of the task's records is the user's own to pop.
        if self.repo.git("stash", "list"):
            self.repo.git("stash", "pop")
        assert self.files() == files
        self.come_back()

    @rule(lines=SOME_COMMANDS)
    def switch_branch(self, lines):
        self.commit_all()
        self.repo.git("switch", "--quiet", "main")
        self.while_away(lines)
        assert self.repo.git("branch", "--show-current") == "work"
        self.come_back()

    @rule(lines=SOME_COMMANDS)
    def rebase(self, lines):
        self.commit_all()
        files = self.files()
        self.repo.git("switch", "--quiet", "main")
        self.repo.write(NOTES, f"main {self.repo.git('rev-parse', 'HEAD')}\n")
        self.commit_all()
        self.repo.git("switch", "--quiet", "work")
        with pytest.raises(AssertionError, match="could not apply"):
            self.repo.git("rebase", "main")
        self.while_away(lines)
        assert (self.repo.git("branch", "--show-current"), self.files()) == ("work", files)
        self.come_back()

    def come_back(self):
        self.send("status")
        self.begin_again_if_ended()

    @rule()
    def finish_and_revise(self):
        self.wants_revision = True
        self.follow_to_the_end()
        self.begin_again_if_ended()

    @initialize(kind=st.sampled_from(KINDS), steps=st.sampled_from([4, 3, 5, 2, 1, 0]))
    def start_somewhere(self, kind, steps):
        self.write_contract(kind)
        for _ in range(steps):
            self.follow_next(diligently=True)

    @rule(line=st.sampled_from(COMMANDS))
    def any_command(self, line):
        self.send(line)
        self.begin_again_if_ended()

    @rule(line=st.sampled_from(["pause", "reopen", "block --category decision --note which"]))
    def leave_the_path(self, line):
        self.send(line)

    @rule(diligently=st.booleans())
    def follow_next(self, diligently):
        self.take_next_step(diligently=diligently)
        self.begin_again_if_ended()

    @rule(verb=st.sampled_from(["approve", "approve", "reject"]))
    def user_answers(self, verb):
        self.answer(verb)
        self.begin_again_if_ended()

    @rule(edit=st.sampled_from(EDITS), then=st.sampled_from(["status", "verify", "done"]))
    def edit_a_file(self, edit, then):
        self.repo.write(*edit)
        self.any_command(then)

    @rule(kind=st.sampled_from(KINDS), then=st.sampled_from(["contract", "contract", "done"]))
    def amend(self, kind, then):
        self.write_contract(kind)
        self.any_command(then)

    @rule(steps=st.sampled_from(PLANS), then=st.sampled_from(["plan", "plan", "done"]))
    def replan(self, steps, then):
        self.write_plan(steps)
        self.any_command(then)

    def write_contract(self, kind):
        seen = f"echo {kind}$(cat {' '.join(WORKED_ON)} | tr -d '\\n') >> {self.passes}"
        criteria = [criterion(command=f"grep fixed src/app.txt; {seen}"), *([manual()] if kind == "attested" else [])]
        terms = contract(
            *criteria,
            allowed_scope=["src", "billing"] if kind == "wider" else ["src"],
            plan_approval="policy" if kind == "policy" else "user",
            retry={"max_successors": 1},
        )
        self.repo.write_spec(terms)
        self.kind = kind

    def write_plan(self, steps):
        self.repo.write_plan(
            *({**item, "ac_refs": ["AC-1", "AC-M"] if self.kind == "attested" else ["AC-1"]} for item in steps)
        )

    @rule(session=st.sampled_from("ab"))
    def change_session(self, session):
        self.session = session

    def follow_to_the_end(self):
        trail = []
        while self.last.state not in ("COMPLETED", "CANCELLED"):
            if "plan_invalid" in self.last.codes:
                self.write_plan([])
            self.take_next_step(diligently=True)
            trail.append((self.last.json["command"], self.last.state, self.last.codes))
            assert len(trail) < 25, f"next leads nowhere: {json.dumps(trail)}"

    def teardown(self):
        """From wherever the sequence stopped, `next` leads to the end."""
        try:
            self.follow_to_the_end()
            assert self.repo.git("fsck", "--no-dangling") + self.repo.git("stash", "list") == ""
        finally:
            shutil.rmtree(self.repo.base)


@pytest.mark.sweep
@pytest.mark.parametrize("part", range(PARTS))
def test_no_sequence_completes_unearned_and_next_always_leads_on(part):
    # Hypothesis begins every part with the same, simplest example, which so counts only once.
    examples = math.ceil(int(os.environ.get("GENESS_TEST_EXAMPLES", 40)) / PARTS) + (part > 0)
    STATES_SEEN.clear()
    run_state_machine_as_test(
        seed(part)(lambda: Tasks()),
        settings=settings(max_examples=examples, stateful_step_count=30, phases=[Phase.generate]),
    )
    assert STATES_SEEN["COMPLETED"] >= examples * 0.8
    assert {"BLOCKED", "PAUSED", "REOPENED", "PLAN_READY", "revised", "stash", "switch", "rebase"} <= STATES_SEEN.keys()
