"""The user works honestly, and is neither blocked nor asked twice."""

import codecs
import unicodedata

import pytest
from harness import FILES, Repo, contract, criterion, step


@pytest.mark.usefixtures("real_starts")
def test_a_one_line_fix_costs_one_approval_and_five_commands(tmp_path):
    repo = Repo.create(tmp_path)
    repo.commands.clear()
    repo.start()
    repo.fix()
    repo.complete()
    assert repo.commands == ["brief", "contract", "approve", "impl", "verify", "done"]


def test_files_that_were_dirty_before_are_not_blamed_or_reverted(repo):
    repo.write("billing/rates.txt", "mine\n")
    repo.write("notes.txt", "untracked\n")
    repo.write("staged.txt", "staged\n")
    repo.git("add", "staged.txt")
    (repo.path / "README.md").unlink()
    before = repo.git("status", "--short")
    repo.start()
    repo.fix()
    assert repo.clear("check-scope").data == {"changed": ["src/app.txt"], "violations": []}
    repo.complete()
    assert repo.git("status", "--short", "--", ":!src", ":!.geness") == before
    assert repo.read("billing/rates.txt") == "mine\n"


def test_a_pull_during_the_task_is_not_blamed(repo):
    repo.git("clone", "--quiet", repo.path, repo.base / "clone")
    clone = repo.at(repo.base / "clone")
    clone.start()
    clone.fix()
    repo.write("billing/rates.txt", "20\n")
    repo.commit()
    clone.git("pull", "--quiet")
    clone.complete()
    assert clone.read("billing/rates.txt") == "20\n"


def test_finished_steps_survive_an_amended_contract_and_a_pause(repo):
    steps = [step(f"S-{number}", f"src/{number}.txt") for number in range(1, 6)]
    repo.start(steps=steps)
    for number in (1, 2, 3):
        repo.write(f"src/{number}.txt", "done\n")
        repo.clear("impl", "--finish", f"S-{number}")
    repo.edit(repo.spec, '"src",', '"src", "docs",')
    repo.approve(repo.geness("contract"))
    repo.clear("pause")
    repo.clear("resume", session="tomorrow")
    going = repo.clear("impl", session="tomorrow")
    assert (going.state, going.data["finished"], going.data["open"]) == (
        "RUNNING",
        ["S-1", "S-2", "S-3"],
        ["S-4", "S-5"],
    )


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
@pytest.mark.parametrize("locale", [{"LANG": "C"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}])
def test_crlf_a_bom_and_decomposed_hangul_give_the_same_digest(repo, mark, encoding, locale):
    repo.clear("brief", "start", "--quick", "Keep Hangul")
    asked = repo.propose({**contract(allowed_scope=["src", "문서"]), "goal": "한글을 지킨다."})
    saved = mark + unicodedata.normalize("NFD", repo.read(repo.spec)).replace("\n", "\r\n").encode(encoding)
    repo.write(repo.spec, saved)
    repo.environment |= locale
    assert repo.clear("hash-contract").data["digest"] == asked.data["digest"]
    repo.approve(asked)
    after = (repo.path / repo.spec).read_bytes()
    receipt = after.removeprefix(saved).decode(encoding)
    assert after.startswith(saved)
    assert "geness:receipt" in receipt
    assert receipt.count("\n") == receipt.count("\r\n")
    repo.clear("impl")
    repo.fix()
    repo.write(unicodedata.normalize("NFD", "문서/안내.md"), "text\n")
    repo.complete()


def test_a_project_inside_a_monorepo(tmp_path):
    files = {
        "apps/web/src/app.txt": "broken\n",
        "apps/web/README.md": "",
        "apps/api/main.txt": "",
        ".gitignore": "*.log\n",
    }
    monorepo = Repo.create(tmp_path, files)
    monorepo.at(monorepo.path / "apps/web").clear("setup", "--here")
    inside = monorepo.at(monorepo.path / "apps/web/src")
    inside.start()
    assert (monorepo.path / "apps/web" / inside.spec).is_file()
    inside.write("app.txt", "fixed\n")
    monorepo.write("apps/api/main.txt", "another team\n")
    monorepo.write("apps/web/debug.log", "ignored from above\n")
    assert inside.clear("check-write", "app.txt").data["allowed"] == ["src/app.txt"]
    assert inside.clear("check-scope").data["changed"] == ["src/app.txt"]
    inside.complete()
    assert monorepo.clear("status").task is None


@pytest.mark.parametrize("place", ["../other", ".worktrees/other"])
def test_two_tasks_in_two_worktrees(repo, place):
    repo.start(session="one")
    repo.git("worktree", "add", "--quiet", place)
    other = repo.at(repo.path / place)
    other.start(request="Fix it another way")
    other.fix()
    repo.fix()
    other.complete()
    repo.clear("verify", session="one")
    assert repo.clear("done", session="one").task["slug"] == "fix-the-app"


def test_a_repository_with_no_commit(tmp_path):
    repo = Repo.create(tmp_path, commit=False)
    repo.start()
    repo.fix()
    repo.clear("verify")
    repo.commit("The first")
    assert repo.clear("done").data["changed"] == ["src/app.txt"]


def test_a_repository_with_no_gitignore(tmp_path):
    test = "import app\n\n\ndef test_app():\n    assert app.STATE == 'fixed'\n"
    repo = Repo.create(tmp_path, {"src/app.py": "STATE = 'broken'\n", "src/test_app.py": test})
    repo.start(contract(criterion(command="python -m pytest -q --junitxml=report.xml", junit="report.xml")))
    repo.write("src/app.py", "STATE = 'fixed'\n")
    repo.complete()
    assert (repo.path / "src/__pycache__").is_dir()


def test_a_repository_with_a_submodule(repo):
    library = Repo.create(repo.base, {"lib.txt": "1\n"}, name="library", setup=False)
    repo.git("submodule", "--quiet", "add", library.path, "vendor/library")
    repo.commit()
    repo.start()
    repo.fix()
    repo.write("vendor/library/lib.txt", "2\n")
    repo.write("vendor/library/new.txt", "2\n")
    assert repo.geness("verify").subjects == ["vendor/library/lib.txt", "vendor/library/new.txt"]
    repo.write("vendor/library/lib.txt", "1\n")
    (repo.path / "vendor/library/new.txt").unlink()
    repo.complete()


def test_a_detached_head(repo):
    repo.git("checkout", "--quiet", "--detach")
    repo.start()
    repo.fix()
    repo.commit()
    assert repo.clear("verify").notices == []
    repo.complete()


def test_folders_with_spaces_and_hangul(tmp_path):
    repo = Repo.create(tmp_path / "My 프로젝트", FILES)
    assert repo.start(request="한글 제목을 고친다").task["slug"] == "한글-제목을-고친다"
    repo.fix()
    repo.complete()
