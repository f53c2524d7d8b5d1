"""`doctor` agrees with the real hosts on whether an administrator's settings leave Geness's hooks on."""

import json

import pytest
from turns import write

pytestmark = [pytest.mark.hosts, pytest.mark.network]
ONLY_MANAGED = {"allowManagedHooksOnly": True}


def impose(machine, files):
    """The machine gets an /etc of its own, which links to all that the real one has."""
    script = "cd /mnt; mkdir etc real; mount --rbind /etc real; ln -s /mnt/real/* etc; mount --bind etc /etc"
    assert machine.run("sh", "-ec", script).returncode == 0
    for folder in ("claude-code", "codex"):
        (machine.base / "etc" / folder).unlink(missing_ok=True)
    for name, content in files.items():
        (machine.base / "etc" / name).parent.mkdir(parents=True, exist_ok=True)
        (machine.base / "etc" / name).write_text(content if isinstance(content, str) else json.dumps(content))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"managed-settings.json": {"disableAllHooks": True}}, "disableAllHooks"),
        ({"managed-settings.d/10-hooks.json": ONLY_MANAGED}, "allowManagedHooksOnly"),
        ({"managed-settings.json": ONLY_MANAGED | {"enabledPlugins": {"geness@geness": True}}}, None),
    ],
    ids=["all off", "only managed", "exempt"],
)
def test_claude_code(machine, files, cause):
    machine.set_up("claude")
    machine.geness("brief", "start", "Fix the app")
    impose(machine, {f"claude-code/{name}": settings for name, settings in files.items()})
    machine.session("claude", "Go on.", write("stray.txt", "x"))
    assert (machine.repo.path / "stray.txt").exists() == bool(cause)
    diagnosis = machine.geness("doctor")
    assert diagnosis.codes == (["guard_off"] if cause else [])
    assert not cause or f"`{cause}` in the managed settings /etc/claude-code/" in diagnosis.message


@pytest.mark.parametrize(
    ("requirements", "cause"),
    [("allow_managed_hooks_only = true", "allow_managed_hooks_only"), ("features.hooks = false", "features.hooks")],
)
def test_codex(machine, requirements, cause):
    machine.set_up("codex")
    machine.trust_codex_hooks()
    impose(machine, {"codex/requirements.toml": requirements})
    assert f"`{cause}` in Codex's managed requirements" in machine.geness("doctor").message
