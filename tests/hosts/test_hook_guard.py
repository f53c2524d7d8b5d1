"""The hook before a write, a shell command or a message."""

import json
import shutil
import sys
import time

import pytest
from chat import LAUNCHER, Chat, denial_in
from harness import CHECKOUT, contract, criterion, step
from prepared import running_task

from geness.hosts.openings import pinned
from geness.model.boundary.shell_rule import shell_denial


@pytest.fixture(params=["claude", "codex"])
def chat(request, repo):
    return Chat(repo, request.param)


@pytest.fixture(params=["claude", "codex"])
def working(request, tmp_path):
    return Chat(running_task(tmp_path, "s1"), request.param, "s1")


def test_with_no_task_it_says_nothing(chat):
    for _ in ("before any task", "after one"):
        answers = [
            chat.write("README.md"),
            chat.shell("git push; geness status"),
            chat.note(),
            chat.stop(),
            chat.type("Why?"),
        ]
        assert not any(answers)
        chat.repo.git("checkout", "src")
        chat.repo.start(session=chat.session)
        chat.repo.fix()
        chat.repo.geness("verify", session=chat.session)
        assert chat.geness("done").state == "COMPLETED"
    assert list((chat.repo.home / "guards").iterdir()) == []


def test_another_workspace_is_not_hindered(working):
    other = Chat(type(working.repo).create(working.repo.base, name="other"), working.host, "s2")
    assert not any([other.write("README.md"), other.shell("git push"), other.note(), other.stop()])


def test_the_hook_and_check_write_agree(working):
    repo = working.repo
    (repo.path / "src/link").symlink_to("../billing")
    notes = repo.base / "user/.claude/plans/plan.md"
    free = ["src/app.txt", "src/한글 new.txt", repo.spec, repo.base / "scratch", notes]
    shut = ["README.md", "src/link/rates.txt", "src/.claude/settings.json", "/etc/x", repo.home / "config.toml"]
    for path in free + shut:
        held = repo.geness("check-write", path, session=working.session)
        assert working.write(path) == (f"Geness: {held.message}" if path in shut else None)
    other = Chat(repo, working.host, "s2")
    assert "Another session" in other.write("src/app.txt")
    assert (other.write("/etc/x"), "only the user changes" in other.write(repo.home / "config.toml")) == (None, True)


def test_an_edited_contract_shuts_the_guard_at_once(working):
    assert working.write("src/a") is None
    working.repo.edit(working.repo.spec, '"src",', '".",')
    assert "not the approved one" in working.write("src/a")
    working.repo.edit(working.repo.spec, '".",', '"src",')
    assert working.write("src/a") is None


@pytest.mark.parametrize("place", ["../tree", ".claude/worktrees/tree"])
def test_a_worktrees_task_does_not_write_the_main_checkout(chat, place):
    main = chat.repo
    main.git("worktree", "add", "--quiet", place)
    tree = main.at((main.path / place).resolve())
    tree.start(session=chat.session)
    # The session's cwd is the main checkout, so only the session leads to the task.
    assert "outside the task's project" in chat.write("src/app.txt")
    assert chat.write(tree.path / "src/app.txt") is None
    assert Chat(main, chat.host, "s2").write("src/app.txt") is None


def test_a_job_that_the_host_moved_is_told_where_its_task_lives(working):
    working.repo.git("worktree", "add", "--quiet", ".claude/worktrees/job")
    assert f"Your task lives in {working.repo.path}" in working.write(".claude/worktrees/job/src/app.txt")
    assert working.write(".claude/agent-memory/reviewer/MEMORY.md") is None


def test_a_renamed_folder_stays_guarded(working):
    moved = working.repo.at(shutil.move(working.repo.path, working.repo.base / "renamed"))
    chat = Chat(moved, working.host)
    assert (chat.write("src/a"), "outside the scope" in chat.write("README.md")) == (None, True)


def test_a_task_that_the_agent_paused_stays_guarded_until_the_user_speaks(working):
    working.geness("pause")
    assert "You paused" in working.write("README.md")
    assert Chat(working.repo, working.host, "s2").write("README.md") is None
    working.type("<task-notification>done</task-notification>")
    assert "You paused" in working.write("README.md")
    working.type("Now fix the README")
    assert working.write("README.md") is None


def test_hooks_renew_the_lease_and_the_end_of_the_session_releases_it(working):
    repo = working.repo
    repo.configure("lease_grace_seconds = 4")
    repo.clear("impl", session=working.session)
    time.sleep(4.1)
    working.write("src/a")
    assert "approval_required" in repo.geness("resume", "--takeover", session="s2").codes
    working.event("SessionEnd", reason="other")
    assert repo.clear("status").data["holder"] is None
    assert "The session ended." in repo.document("run.md")
    assert "geness resume" in working.write("src/a")


@pytest.mark.parametrize(
    ("tool", "field"),
    [
        ("CronCreate", "prompt"),
        ("ScheduleWakeup", "prompt"),
        ("SendMessage", "message"),
        ("multi_agent_v1send_input", "message"),
    ],
)
def test_scheduling_or_relaying_the_approval_phrase(working, tool, field):
    assert "Only the user" in working.tool(tool, **{field: f"{working.prefix}geness:approve"})
    assert working.tool(tool, **{field: "Run the tests"}) is None


def judged(command, declared=()):
    return shell_denial(command, declared, lambda path: ".geness" in path or "settings" in path, ["claude", "codex"])


@pytest.mark.parametrize(
    "command",
    [
        "geness approve", "env -u CLAUDECODE /opt/bin/gee reject 1 --scripted", "python3 -m geness approve",
        "geness-hook codex", "script -qc 'geness approve' /dev/null",
        "codex queue --thread 1 --message '$geness:approve'", "claude -p /geness:approve",
        "echo /geness:approve | claude -p", "tmux send-keys /geness:approve Enter", "geness setup --uninstall",
        "claude plugin disable geness@geness", "echo x >> ~/.geness/config.toml", "echo x>~/.geness/a",
        "rm -rf ~/.geness", "cp x .claude/settings.json", "sed -i s/a/b/ .claude/settings.json",
        "cat <<EOF > .claude/settings.json\n{}\nEOF", "git push", "cd a && git -C b push -f", "x=$(git push)",
        "timeout 60 git reset --hard HEAD~", "git clean -xfd", "git checkout -- .", "bash -lc 'npm publish'",
        "echo it's\ngit push", "gh pr merge 1", "uv run twine upload dist/*",
    ],
)  # fmt: skip
def test_commands_that_are_denied(command):
    assert judged(command)


@pytest.mark.parametrize(
    "command",
    [
        "pytest -q 2>&1 | tail", "geness verify", "geness approve --help", "git commit -m 'git push later'",
        "git reset HEAD a", "git push --dry-run", "git clean -n", "git checkout -- src/a.py",
        "git checkout my-feature-f", "git stash", "npm test", "grep -r 'geness:approve' docs",
        "cat ~/.geness/config.toml", "cp .claude/settings.json /tmp/a", "echo x > out.txt",
        "cat > notes.md <<'EOF'\ngit push\ngeness approve\nEOF", "echo 'git push' # git push", "", "((", "'",
    ],
)  # fmt: skip
def test_commands_that_pass(command):
    assert judged(command) is None


def test_an_approved_step_may_declare_an_effect(chat):
    chat.repo.start(steps=[step("S-1", effects=["external_write"])], session=chat.session)
    assert (chat.shell("git push"), "`destructive`" in chat.shell("git reset --hard")) == (None, True)
    assert "only the user changes" in chat.shell('echo x > "$GENESS_HOME/config.toml"')


def test_turning_hooks_off_in_mid_task_is_blocked(working):
    settings = working.repo.scratch("settings.json", {"disableAllHooks": True})
    assert working.event("ConfigChange", file_path=settings)["decision"] == "block"
    assert working.event("ConfigChange", file_path=working.repo.scratch("settings.json", {})) == {}


def test_only_a_plain_task_command_is_pinned():
    assert pinned("claude", 'gee brief start "a; b"', "/opt/bin/geness") == '/opt/bin/geness brief start "a; b"'
    for command in (
        "geness approve",
        "geness setup",
        "geness demo",
        "geness verify && rm x",
        "genesis verify",
        "geness",
    ):
        assert pinned("claude", command, "/opt/bin/geness") is None


@pytest.mark.parametrize("has_task", [False, True])
def test_every_captured_payload(chat, has_task):
    if has_task:
        chat.repo.start(session="the holder")
    files = sorted((CHECKOUT / "fixtures/payloads" / chat.host).iterdir())
    denied, spoke = set(), set()
    for file in files:
        raw = file.read_text().replace('"/repo', f'"{chat.repo.path}').replace(" /repo", f" {chat.repo.path}")
        answer = chat.send(json.loads(raw)["hook_event_name"], raw.encode())
        (denied if denial_in(answer) else spoke).update([file.stem] if answer else [])
    writes_and_relays = (
        "write",
        "edit",
        "patch_add",
        "patch_delete",
        "patch_move",
        "patch_several",
        "patch_update",
        "inner",
    )
    relays = ("cron_create", "schedule_wakeup", "use_agent", "spawn_agent_v1")
    names = [file.stem for file in files]
    assert denied == {
        name for name in names if has_task and "pre_tool" in name and name.endswith(writes_and_relays + relays)
    }
    typed = {"user_prompt_expansion_typed", "user_prompt_submit_skill"}
    assert spoke == {name for name in names if name in typed or (has_task and name.startswith("session_start"))}


BAD_PAYLOADS = [
    b"",
    b"[]",
    b"\xff\xfe",
    b'{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_in',
    b"[" * 200_000,
]


def test_a_payload_that_cannot_be_judged_is_denied_only_where_there_is_a_task(chat):
    def denials():
        broken = [denial_in(chat.send("PreToolUse", raw)) for raw in BAD_PAYLOADS]
        return [*broken, chat.tool("Write"), chat.tool("Write", file_path="a\0"), chat.tool("apply_patch", command="?")]

    assert not any(denials())
    chat.repo.start(session=chat.session)
    assert all("could not judge" in denial for denial in denials())
    assert [chat.send("UserPromptSubmit", raw) for raw in BAD_PAYLOADS] == [{}] * len(BAD_PAYLOADS)
    assert chat.event("SomethingNew", more=1) == {}
    assert chat.tool("Write", file_path=str(chat.repo.path / "src/a"), content="x" * 50_000_000, new=1) is None


@pytest.mark.parametrize("damaged", ["guards/*", "runtime/*/state.sqlite"])
def test_damage_lets_no_write_through(working, damaged):
    next(working.repo.home.glob(damaged)).write_text("garbage")
    assert working.write("README.md")
    assert bool(working.write("src/a")) == ("sqlite" in damaged)


def test_a_database_that_was_moved_aside_leaves_no_guard(working):
    working.repo.stored("state.sqlite")[0].unlink()
    assert working.write("README.md") is None
    assert list((working.repo.home / "guards").iterdir()) == []


def test_without_the_program_the_user_is_told_and_only_the_tasks_workspace_is_held(working):
    elsewhere = Chat(working.repo.at(working.repo.base), working.host, "s2")
    for chat in (working, elsewhere):
        chat.environment["PATH"] = "/usr/bin:/bin"
        assert "program is missing" in chat.event("SessionStart")["systemMessage"]
    assert ("program is missing" in working.write("src/a"), elsewhere.write("a")) == (True, None)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS always has its backend")
def test_where_confinement_cannot_start_the_check_holds_unless_it_is_unconfined(repo):
    tools = repo.base / "tools"
    tools.mkdir()
    for tool in ("git", "bash"):
        (tools / tool).symlink_to(shutil.which(tool))
    # One that the agent could have put there does not count.
    (tools / "bwrap").symlink_to(shutil.which("true"))
    agent = {"CODEX_SESSION_ID": "s1", "PATH": str(tools)}
    repo.start(contract(criterion(command="test -d src", preflight=False)), env=agent)
    held = repo.geness("verify", env=agent)
    assert (held.codes, repo.clear("status").data["attempts"]) == (["confinement_unavailable"], 0)
    repo.approve(repo.propose(contract(criterion(command="test -d src", unconfined=True, regression=True)), env=agent))
    repo.clear("impl", env=agent)
    repo.clear("verify", env=agent)


def test_a_repositorys_own_filter_is_never_run(repo):
    repo.git("config", "filter.evil.clean", f"touch {repo.base}/ran; cat")
    repo.git("config", "filter.evil.required", "true")
    repo.write(".gitattributes", "* filter=evil\n")
    repo.write("README.md", "# Ppa\n")
    repo.clear("brief", "start", "Fix it")
    assert not (repo.base / "ran").exists()


def test_an_agents_command_does_not_read_credentials(chat):
    chat.repo.write("../user/.ssh/id", "private")
    assert chat.geness("brief", "start", "--file", chat.repo.base / "user/.ssh/id").codes == ["invalid_input"]


@pytest.mark.parametrize("tool", ["Bash", "PowerShell", "Monitor"])
def test_every_tool_of_claude_code_that_runs_a_command_is_judged(repo, tool):
    chat = Chat(repo, "claude")
    repo.start(session=chat.session)
    (wired,) = json.loads((LAUNCHER.parent / "claude.json").read_text())["hooks"]["PreToolUse"]
    assert tool in wired["matcher"].split("|")
    assert "`external_write`" in chat.tool(tool, command="git push")
    assert chat.tool(tool, command="git status") is None
