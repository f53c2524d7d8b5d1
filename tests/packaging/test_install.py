"""Installed away from the checkout, with nothing but its own dependencies and git, the demo completes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import CHECKOUT, Outcome, Repo


@pytest.mark.network
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_completes(tmp_path, origin):
    source = Repo.create(tmp_path, {}, name="source", commit=False, setup=False)
    for name in ("geness", "hooks", "skills", ".agents", ".claude-plugin", ".codex-plugin"):
        shutil.copytree(CHECKOUT / name, source.path / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, source.path)
    source.commit()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    pip, requirement = [sys.executable, "-m", "pip", "--quiet"], f"git+{source.path.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source.path], check=True)
        (requirement,) = tmp_path.glob("geness-*.whl")
    subprocess.run([*pip, "--python", tmp_path / "venv/bin/python", "install", requirement], check=True)
    shutil.rmtree(source.path)

    tools, user = tmp_path / "tools", tmp_path / "user"
    for folder in (tools, user):
        folder.mkdir()
    for tool in ("git", "bash"):
        (tools / tool).symlink_to(shutil.which(tool))
    environment = {"PATH": str(tools), "HOME": str(user), "TMPDIR": str(tmp_path), "CLAUDECODE": "1"}
    ran = subprocess.run([tmp_path / "venv/bin/gee", "demo"], cwd=user, env=environment, capture_output=True, text=True)
    demo = Outcome(ran.returncode, ran.stdout, ran.stderr).data

    holds = [(scene["run"], *scene["codes"]) for scene in demo["steps"] if scene["decision"] == "HOLD"]
    assert {("geness done", "criterion_failed"), ("geness verify", "out_of_scope")} <= set(holds)
    assert demo["state"] == "COMPLETED"
    assert len(list(Path(demo["documents"]).glob("*.md"))) == 5
    assert list(user.iterdir()) == []
    assert list(tmp_path.glob("venv/lib/*/site-packages/geness/result.schema.json"))
