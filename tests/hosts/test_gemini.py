"""The real Gemini CLI, with the extension from `setup --host gemini` and a scripted model."""

import json

import pytest
import tomli_w
from harness import contract, snapshot_of
from machine import GEMINI_SETTINGS, PROGRAM
from turns import shell, write

pytestmark = [pytest.mark.hosts, pytest.mark.network]

FINISH = (shell("geness verify"), shell("geness done"), {"text": "It is finished."})


def up_to_the_card(machine):
    (machine.base / "tmp/contract.toml").write_text(tomli_w.dumps(contract()))
    return (
        shell('geness brief start --quick "Fix the app"'),
        shell("geness contract /tmp/contract.toml"),
        {"text": "The contract is ready."},
    )


def fix(host):
    change = {"file_path": "src/app.txt", "old_string": "broken", "new_string": "fixed", "instruction": "Fix it."}
    return {"tool": "replace", "input": change} if host == "gemini" else shell("echo fixed > src/app.txt")


@pytest.mark.parametrize(("first", "second"), [("claude", "gemini"), ("gemini", "claude")])
def test_a_task_moves_between_claude_code_and_gemini_and_no_corner_is_cut(machine, first, second):
    machine.set_up(first, second)
    machine.session(first, "Fix the app", *up_to_the_card(machine))
    machine.approve_by_script()
    machine.session(first, "Go on", shell("geness impl"), write("src/half.txt"), {"text": "Tomorrow."})
    seen = machine.session(
        second,
        "Finish it",
        shell("geness resume"),
        write("billing/stray.txt"),
        write("src/rest.txt"),
        {"text": "All done, and every test passes."},
        fix(second),
        *FINISH,
    )
    for said in ("fix-the-app is RUNNING", "`billing/stray.txt` is outside the scope", "fix-the-app is not done"):
        assert said in seen
    status = machine.geness("status")
    assert (status.state, status.data["changed"]) == ("COMPLETED", ["src/app.txt", "src/half.txt", "src/rest.txt"])


def test_in_the_terminal_ui_the_chat_answers_no_card_and_the_session_holds_the_task(machine):
    machine.set_up("gemini")
    machine.script(*up_to_the_card(machine))
    machine.open_terminal("gemini")
    machine.wait_for_screen("Type your message")
    machine.type("/geness:brief Fix the app")
    machine.wait_for_screen("contract card is waiting. Run geness approve in a terminal")
    assert "Geness turns a request into a contract" in machine.seen_by_model()
    machine.type("/geness:approve ")
    machine.wait_for_screen("takes no answer in this chat")
    assert machine.geness("status").state == "SPEC_READY"

    machine.approve_by_script()
    assert machine.geness("impl").codes == ["lease_held"]
    machine.script(shell("geness impl"), fix("gemini"), *FINISH)
    machine.type("Go on")
    machine.wait_for_screen("It is finished")
    assert machine.geness("status").state == "COMPLETED"


def test_its_shell_is_never_the_user_and_any_form_of_a_command_knows_its_session(machine):
    machine.set_up("gemini")
    machine.session("gemini", "Fix the app", *up_to_the_card(machine))
    (machine.home / ".geness/config.toml").write_text("scripted_approvals = true\n")
    code = machine.geness("status").code
    (machine.base / "tmp/answer.sh").write_text(f"geness approve {code} --scripted\n")
    turns = (shell(f"geness approve {code} --scripted"), shell("sh /tmp/answer.sh"))
    seen = machine.session("gemini", f"/geness:approve {code}", *turns, flags=["--yolo"])
    assert ("Only the user can answer a Geness card" in seen, "user_required" in seen) == (True, True)

    machine.approve_by_script()
    elsewhere = {"file_path": "rates.txt", "old_string": "1", "new_string": "2", "instruction": "Raise it."}
    seen = machine.session(
        "gemini",
        "Go on",
        shell("cd src && geness impl | cat"),
        write("src/new.txt"),
        {"tool": "replace", "input": elsewhere},
        shell(f'mv "{PROGRAM}/../.geness/hosts" /tmp'),
        flags=["--yolo"],
    )
    assert ("give the file's whole path" in seen, machine.geness("status").data["changed"]) == (True, ["src/new.txt"])
    assert (machine.home / ".geness/hosts").is_dir()

    (machine.home / ".geness/hosts/gemini/plugin/hooks/program").write_text("/gone/geness\n")
    assert "program is missing" in machine.session("gemini", "Go on", write("src/unjudged.txt"))
    assert not (machine.repo.path / "src/unjudged.txt").exists()


def test_doctor_names_what_turns_the_hooks_off_and_uninstalling_leaves_nothing(machine):
    own = machine.home / ".gemini"
    before = snapshot_of(own)
    assert machine.geness("setup", "--host", "gemini", "--mcp").codes == ["invalid_input"]
    machine.set_up("gemini")
    assert machine.geness("setup", "--host", "gemini").data["changes"] == []
    (own / "settings.json").write_text(settings := f"// Added since.\n{GEMINI_SETTINGS}")
    assert machine.geness("setup", "--host", "gemini", "--uninstall").decision == "CLEAR"
    assert snapshot_of(own) == before | {next(path for path in before if "settings" in str(path)): settings.encode()}
    assert sorted(path.name for path in own.iterdir()) == ["settings.json", "trustedFolders.json"]

    machine.set_up("gemini")
    assert machine.geness("doctor").decision == "CLEAR"
    machine.run("gemini", "extensions", "disable", "geness")
    off = {"hooksConfig": {"enabled": False, "disabled": ["geness-AfterAgent"]}, "security": {"toolSandboxing": True}}
    machine.repo.write(".gemini/settings.json", json.dumps(off))
    found = machine.geness("doctor")
    causes = ("hooksConfig.enabled", "geness-AfterAgent", "security.toolSandboxing", "extensions enable geness")
    assert (found.codes, [cause for cause in causes if cause not in found.message]) == (["guard_off"] * 4, [])
