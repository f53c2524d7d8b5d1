"""The manual says what the program does."""

import re
import runpy
import shlex

import pytest
from chat import Chat
from harness import CHECKOUT, Outcome, Repo

from geness.model.codes import Code

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
SLUGS = {
    "src/slug.py": "def slugify(_): return ''\n",
    "tests/test_slug.py": "from src.slug import slugify\n\n\ndef test_hangul():\n    assert slugify('한') == '한'\n",
}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def readme_section(heading):
    return (CHECKOUT / "README.md").read_text().split(f"## {heading}")[1].split("\n## ")[0]


def test_the_readmes_first_task(tmp_path):
    walkthrough = readme_section("From the shell")
    repo = Repo.create(tmp_path, SLUGS, setup=False)
    outcome = None
    for line in "".join(blocks(walkthrough, "sh")).splitlines():
        arguments = shlex.split(line, comments=True)[1:]
        if arguments == ["contract"]:
            repo.write(repo.spec, f"```toml geness:contract\n{blocks(walkthrough, 'toml')[0]}```\n")
        elif arguments == ["verify"]:
            repo.write("src/slug.py", "def slugify(title): return title\n")
        outcome = repo.approve(outcome) if arguments == ["approve"] else repo.geness(*arguments)
    assert outcome.state == "COMPLETED"


def test_the_readmes_exchange_is_what_geness_says(tmp_path):
    repo = Repo.create(tmp_path, SLUGS)
    chat = Chat(repo, "claude")
    chat.geness("brief", "start", "--quick", "Keep Hangul in slugs")
    repo.write(repo.spec, f"```toml geness:contract\n{blocks(readme_section('From the shell'), 'toml')[0]}```\n")
    chat.geness("contract")
    said = [chat.stop()["systemMessage"]]
    chat.type("/geness:approve")
    chat.geness("impl")
    said.append(chat.write("pyproject.toml"))
    repo.write("src/slug.py", "def slugify(title): return title.encode('ascii', 'replace').decode()\n")
    said.append(chat.stop()["reason"])
    repo.edit("tests/test_slug.py", "== '한'", "== '?'")
    said.append(chat.geness("verify").message)

    def words(text):
        return re.sub(r"Code: \w+", "Code:", text).split()

    assert list(map(words, blocks(readme_section("In an agent"), "text"))) == list(map(words, said))
    repo.write("tests/test_slug.py", SLUGS["tests/test_slug.py"])
    repo.write("src/slug.py", "def slugify(title): return title\n")
    assert [chat.geness(command).decision for command in ("verify", "done")] == ["CLEAR", "CLEAR"]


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


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_their_headings(page):
    links = re.findall(r"\]\(([^)#]*)#([^)]+)\)", page.read_text())
    assert [(file, name) for file, name in links if name not in anchors(page.parent / (file or page.name))] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\(docs/([^)#]+)", readme_section("Docs"))
    assert [page.name for page in (CHECKOUT / "docs").glob("*.md") if page.name not in listed] == []
