"""A home and a project, frozen in mid-task. Run as a script, this freezes one for the present release."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from faults import query
from harness import CHECKOUT, FILES, Repo, contract, criterion, manual, snapshot_of, step
from lessons import GUARD, RULE, recover, stumble

import geness

FROZEN = CHECKOUT / "fixtures/frozen"
SESSION = "frozen-session"
# Stands for the folder that holds the home and the repository.
_BASE = b"/frozen"
_REPORT = "echo '<testsuite><testcase name=\"app\"/></testsuite>' > report.xml"


def thaw(frozen, base):
    """As if that release had been at work here."""
    repo = Repo(base / "repo", base)
    repo.at(base).git("clone", "--quiet", "--branch=main", frozen / "project.bundle", repo.path)
    repo.git("remote", "remove", "origin")
    shutil.copytree(frozen / "uncommitted", repo.path, dirs_exist_ok=True)
    shutil.copytree(frozen / "home", repo.home)
    _move(repo.home, _BASE, bytes(base))
    return repo


def freeze(target):
    with TemporaryDirectory() as folder:
        repo = _in_mid_task(base := Path(folder).resolve())
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(repo.home, target / "home")
        _move(target / "home", bytes(base), _BASE)
        repo.git("bundle", "create", "--quiet", target / "project.bundle", "main")
        for path in repo.git("ls-files", "--modified", "--others").splitlines():
            (target / "uncommitted" / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repo.path / path, target / "uncommitted" / path)
        places = [bytes(place) for place in (base, CHECKOUT, Path(sys.prefix))]
        naming = [path for path, content in snapshot_of(target).items() if any(place in content for place in places)]
        assert not naming, f"these name a path of this machine: {naming}"


def _in_mid_task(base):
    """After two completed tasks that verified a lesson, one step of two is done and proved, and a card is pending."""
    repo = Repo.create(base, FILES | {"tests/test_app.sh": "grep -q . src/app.txt\n"})
    repo.configure("retention_days = 36500\n")
    for name in ("first", "second"):
        stumble(repo, name)
        repo.clear("lesson", "propose", "--rule", RULE, "--path", "billing/rates.txt", "--guard", "AC-2")
        recover(repo)
        repo.commit(f"Complete the {name} task")
    repo.write("README.md", "# App\n\nA line from before the task.\n")
    terms = contract(
        criterion(preflight=False),
        criterion("AC-2", f"{GUARD} && {_REPORT}", regression=True, junit="report.xml"),
        manual("AC-3"),
        allowed_scope=["src", "tests"],
    )
    steps = [step("S-1", "src/app.txt", ac_refs=["AC-1", "AC-2"]), step("S-2", ac_refs=["AC-3"], depends_on=["S-1"])]
    repo.start(terms, steps, session=SESSION)
    repo.fix()
    repo.write("tests/test_fixed.sh", "grep -q fixed src/app.txt\n")
    repo.clear("impl", "--finish", "S-1", "--note", "Only the look is left.", session=SESSION)
    repo.clear("verify", "AC-1", "AC-2", session=SESSION)
    assert repo.geness("verify", "AC-3", session=SESSION).codes == ["approval_required"]
    return repo


def _move(home, old, new):
    for guard in home.glob("guards/*"):
        guard.write_bytes(guard.read_bytes().replace(old, new))
    for database in home.glob("runtime/*/state.sqlite"):
        query(database, "UPDATE workspaces SET path = ?, inode = ''", new + b"/repo")
        query(database, "VACUUM")


if __name__ == "__main__":
    if (release := FROZEN / geness.__version__).exists():
        sys.exit(f"{release.name} is frozen already. Raise the version first, or remove it if it was never released.")
    freeze(release)
