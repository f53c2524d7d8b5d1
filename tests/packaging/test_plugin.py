import json
import re

import pytest
from harness import CHECKOUT

from geness import __version__
from geness.entry.cli import COMMANDS
from geness.hosts.openings import LET_OUT
from geness.model.formats.readers import read_entries
from geness.model.formats.text import Text
from geness.model.lifecycle import STAGES

SKILLS = {path.parent.name: path.read_text() for path in CHECKOUT.glob("skills/*/SKILL.md")}


def test_the_skills_are_small_and_the_answers_are_the_users_alone():
    assert SKILLS.keys() == {*STAGES, "resume", "revise", "status", "approve", "reject"}
    assert sum(len(text.encode()) for text in SKILLS.values()) <= 16_000
    for name in ("approve", "reject"):
        assert "disable-model-invocation: true" in SKILLS[name]
        assert "allow_implicit_invocation: false" in (CHECKOUT / "skills" / name / "agents/openai.yaml").read_text()


def test_the_skills_name_real_commands_and_a_valid_example():
    named = set(re.findall(r"`geness ([a-z-]+)", "".join(SKILLS.values())))
    assert named - {"approve", "doctor", "setup"} <= set(LET_OUT) <= COMMANDS.keys()
    assert len(read_entries(Text("example", re.search(r"(?s)```json\n(.*?)```", SKILLS["brief"])[1]))) == 3


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_manifest_has_the_programs_version(host):
    assert json.loads((CHECKOUT / f".{host}-plugin/plugin.json").read_text())["version"] == __version__


@pytest.mark.parametrize(("host", "name"), [("claude", ".claude/settings.json"), ("codex", ".codex/config.toml")])
def test_settings_that_do_not_parse_are_named_and_left_untouched(folder, host, name):
    folder.write(f"user/{name}", '{"cut": ')
    refused = folder.geness("setup", "--host", host, env={"PATH": ""})
    assert (refused.codes, name in refused.message) == (["invalid_input"], True)
    assert (folder.read(f"user/{name}"), folder.home.exists()) == ('{"cut": ', False)


def test_a_host_that_is_not_installed(folder):
    assert folder.geness("setup", "--host", "codex", env={"PATH": ""}).codes == ["host_unavailable"]
    assert folder.clear("setup", "--uninstall").data["changes"] == []
