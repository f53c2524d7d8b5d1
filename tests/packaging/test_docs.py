"""The manual says what the program does."""

import re
import runpy
import shlex

import pytest
from harness import CHECKOUT, Outcome, Repo

from geness.model.codes import Code

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_readmes_first_task(tmp_path):
    walkthrough = (CHECKOUT / "README.md").read_text().split("## From the shell")[1].split("\n## ")[0]
    test = "from src.slug import slugify\n\n\ndef test_hangul():\n    assert slugify('한') == '한'\n"
    repo = Repo.create(
        tmp_path, {"src/slug.py": "def slugify(_): return ''\n", "tests/test_slug.py": test}, setup=False
    )
    outcome = None
    for line in "".join(blocks(walkthrough, "sh")).splitlines():
        arguments = shlex.split(line, comments=True)[1:]
        if arguments == ["contract"]:
            repo.write(repo.spec, f"```toml geness:contract\n{blocks(walkthrough, 'toml')[0]}```\n")
        elif arguments == ["verify"]:
            repo.write("src/slug.py", "def slugify(title): return title\n")
        outcome = repo.approve(outcome) if arguments == ["approve"] else repo.geness(*arguments)
    assert outcome.state == "COMPLETED"


def test_the_command_reference_is_what_the_code_says():
    made = runpy.run_path(str(CHECKOUT / "scripts/reference.py"))["reference"]()
    assert (CHECKOUT / "docs/commands.md").read_text() == made, "run scripts/reference.py"


def examples(language):
    return [pytest.param(block, id=page.stem) for page in PAGES for block in blocks(page.read_text(), language)]


@pytest.mark.parametrize("example", examples("sh"))
def test_each_command_of_an_example_is_taken(repo, example):
    """Outside its story it may hold, or lack its file, but is never bad usage."""
    repo.hide_hosts()
    for line in re.findall(r"(?m)^geness ([^|\n]*)", example):
        assert "usage" not in repo.geness(*(w for w in shlex.split(line, comments=True) if w != "--text")).subjects


@pytest.mark.parametrize("example", examples("toml"))
def test_each_toml_example_is_read(repo, example):
    if "[[steps]]" in example:
        repo.clear("brief", "start", "Fix the app")
        repo.clear("hash-plan", repo.scratch("plan.toml", example))
    elif "scripted_approvals" in example or "config.toml" in example:
        (repo.home / "config.toml").write_text(example)
        repo.clear("status")
    elif "goal" in example:
        repo.clear("check-contract", repo.scratch("contract.toml", example))
    else:
        repo.write(".geness/defaults.toml", example)
        repo.clear("brief", "start", "Fix the app")


@pytest.mark.parametrize("example", examples("json"))
def test_each_json_example_is_read(repo, example):
    if example.startswith("["):
        repo.clear("brief", "start", "Fix the app")
        repo.clear("brief", "record", repo.scratch("entries.json", example))
    else:
        assert Outcome(1, example).decision == "HOLD"


def test_every_reason_code_is_explained():
    page = (CHECKOUT / "docs/results.md").read_text()
    assert [code for code in Code if f"`{code}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
