"""The manual says what the program does."""

import re
import shlex

import pytest
from harness import CHECKOUT, Repo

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


def test_every_reason_code_is_explained():
    page = (CHECKOUT / "docs/results.md").read_text()
    assert [code for code in Code if f"`{code}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
