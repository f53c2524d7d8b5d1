"""`setup --host other`, and the shells of agents that Geness has no hooks in."""

import re

import pytest
from harness import contract, snapshot_of

from geness.engine.install.any_agent import install_instructions, uninstall_instructions
from geness.hosts.caller import OTHER_AGENTS_VARIABLES
from geness.hosts.mcp_clients import may_be_attended
from geness.hosts.sandboxes import may_be_sandboxed

USERS_TEXT = "# Agents\n\nUse tabs. 탭을 쓰세요.\n"
SAVED_FORMS = [
    b"",
    b"\n",
    USERS_TEXT.encode(),
    USERS_TEXT.rstrip().encode(),
    b"one line",
    f"{USERS_TEXT}\n\n".encode(),
    USERS_TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    USERS_TEXT.replace("\n", "\r").encode(),
    USERS_TEXT.replace("\n", "\r\n").encode("utf-16"),
    b"mixed\r\nendings\n",
    b"mixed\nendings\r",
    b"The line `<!-- geness:begin -->` starts it.\n",
]


def test_setup_writes_the_skills_and_says_what_is_left_and_uninstall_takes_it_all_out(repo):
    repo.clear("setup")
    repo.write(".agents/skills/plan/SKILL.md", "The project's own.")
    before = snapshot_of(repo.path)
    made = repo.clear("setup", "--host", "other")
    assert [step["run"] for step in made.next] == ["geness setup --pre-commit", "geness doctor"]
    assert '"args": ["mcp"]' in made.next[1]["do"]
    skills = {path.parent.name: path.read_text() for path in repo.path.glob(".agents/skills/geness-*/SKILL.md")}
    assert "geness-brief" in skills
    assert not {"geness-approve", "geness-reject"} & skills.keys()
    assert all(f"\nname: {name}\n" in text for name, text in skills.items())
    mentions = re.findall(r"the `([\w-]+)`(?: and `([\w-]+)`)? skill", "".join(skills.values()))
    assert {"geness-verify", "geness-done"} <= {name for pair in mentions for name in pair if name} <= skills.keys()
    assert all((repo.path / path).is_file() for path in re.findall(r"`(\.agents/\S+)`", repo.read("AGENTS.md")))
    assert repo.clear("setup", "--host", "other").data["changes"] == []

    assert repo.geness("doctor").decision == "CLEAR"
    repo.write(".agents/skills/geness-done/SKILL.md", "from an older Geness")
    assert repo.geness("doctor").subjects == ["other"]
    repo.clear("setup", "--uninstall")
    assert snapshot_of(repo.path) == before


@pytest.mark.parametrize("saved", SAVED_FORMS)
def test_the_users_file_comes_back_byte_for_byte(tmp_path, saved):
    (tmp_path / "CLAUDE.md").write_bytes(saved)
    (tmp_path / "AGENTS.md").symlink_to("CLAUDE.md")
    install_instructions(tmp_path)
    assert (tmp_path / "CLAUDE.md").read_bytes().startswith(saved)
    assert (tmp_path / "CLAUDE.md").read_bytes() != saved
    assert install_instructions(tmp_path).data == ()
    uninstall_instructions(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["AGENTS.md", "CLAUDE.md"]
    assert (tmp_path / "AGENTS.md").read_bytes() == saved


def test_what_the_user_wrote_around_the_block_stays(tmp_path):
    file = tmp_path / "AGENTS.md"
    file.write_text(USERS_TEXT)
    install_instructions(tmp_path)
    file.write_text(f"First.\n{file.read_text()}\n## Later\n")
    uninstall_instructions(tmp_path)
    assert file.read_text() == f"First.\n{USERS_TEXT}\n## Later\n"


def test_half_a_block_is_named_and_nothing_is_written(repo):
    repo.write("AGENTS.md", text := "<!-- geness:begin -->\nMy own words.\n")
    refused = repo.geness("setup", "--host", "other")
    assert (refused.codes, "geness:end" in refused.message) == (["invalid_input"], True)
    assert (repo.read("AGENTS.md"), (repo.path / ".agents").exists()) == (text, False)


def test_another_agent_cannot_approve_and_its_stray_write_is_caught_at_verify(drafted):
    code = drafted.propose(contract()).code
    for variable in OTHER_AGENTS_VARIABLES:
        assert drafted.geness("approve", code, "--scripted", env={variable: "1"}).codes == ["user_required"]
    drafted.clear("approve", code, "--scripted")
    cursor = {"CURSOR_AGENT": "1"}
    drafted.clear("impl", env=cursor)
    drafted.fix()
    drafted.write("billing/stray.txt", "x")
    assert drafted.geness("verify", env=cursor).codes == ["out_of_scope"]


@pytest.mark.parametrize("variable", [*OTHER_AGENTS_VARIABLES, "GEMINI_CLI"])
def test_as_an_mcp_client_it_fills_no_form_and_its_checks_are_confined(variable):
    assert (may_be_attended({}), may_be_attended({variable: "1"})) == (True, False)
    assert may_be_sandboxed({variable: "1", "GENESS_MCP": "1"})
