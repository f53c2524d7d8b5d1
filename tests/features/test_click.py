"""A real change to a real project: click 8.4.0 becomes 8.4.1."""

import hashlib
import subprocess
import sys
import tarfile

import pytest
from harness import Repo, contract, criterion, snapshot_of
from review import audit, told

SHA256 = {
    "8.4.0": "638f1338fe1235c8f4e008e4a8a254fb5c5fbdcbb40ece3c9142ebb78e792973",
    "8.4.1": "918b5633eddf6b41c32d4f454bf0de810065c74e3f7dbf8ee5452f8be88d3e96",
}
CHECK = "PYTHONPATH=src python -m pytest -q tests/test_defaults.py tests/test_options.py tests/test_shell_completion.py"


def download(version, folder):
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", "click", "--dest", folder]
    subprocess.run([*pip, f"click=={version}"], check=True)
    archive = folder / f"click-{version}.tar.gz"
    assert hashlib.sha256(archive.read_bytes()).hexdigest() == SHA256[version]
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    root = folder / f"click-{version}"
    return {str(path.relative_to(root)): content for path, content in snapshot_of(root).items()}


@pytest.mark.network
def test_click_becomes_its_next_release(tmp_path):
    old, new = (download(version, tmp_path) for version in SHA256)
    changed = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
    tests = [path for path in changed if path.startswith("tests/")]
    scope = ["src/click", "tests", "docs", "CHANGES.rst", "PKG-INFO", "pyproject.toml", "uv.lock"]
    repo = Repo.create(tmp_path, old)
    repo.git("switch", "--quiet", "--create", "work")
    repo.start(contract(criterion(command=CHECK), allowed_scope=scope, test_changes=tests), request="Become 8.4.1")

    for path in tests:
        repo.write(path, new[path])
    red = repo.geness("verify")
    assert red.codes == repo.geness("done").codes == ["criterion_failed"]
    assert "5 failed" in red.message

    for path in changed:
        repo.write(path, new[path]) if path in new else (repo.path / path).unlink()
    repo.write("README.md", "A stray edit.\n")
    for command in ("verify", "done"):
        held = repo.geness(command)
        assert (held.codes, held.subjects) == (["out_of_scope"], ["README.md"])

    repo.git("checkout", "README.md")
    repo.clear("verify")
    done = repo.clear("done")
    assert (done.state, done.data["changed"], repo.commands.count("approve")) == ("COMPLETED", changed, 1)
    assert "737 passed" in repo.document("verification.md")

    repo.git("add", *changed, ".geness")
    repo.git("commit", "--quiet", "--message", "Become 8.4.1")
    repo.git("clean", "-fdq")
    audited = audit(repo)
    (row,) = audited.data["audited"][0]["criteria"]
    assert (audited.decision, audited.data["changed"], told(audited, "not_proven")) == ("CLEAR", changed, {})
    assert (row["verdict"], row["fails_on_base"]) == ("PASS", True)

    repo.git("checkout", "main", "--", "src/click/core.py")
    assert audit(repo).codes == ["evidence_stale", "criterion_failed"]
