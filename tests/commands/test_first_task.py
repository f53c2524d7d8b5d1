"""What a first task is offered, what its card warns of, and the defaults that it can do without."""

import pytest
from harness import CHECK, FILES, Repo, contract, criterion

SUITE = """\
[[acceptance_criteria]]
id = "suite"
outcome = "The suite passes."
paths = ["src"]
mechanical = {{ command = "echo ran >> {}; grep -q . src/app.txt", regression = true }}
"""


def test_the_draft_offers_the_projects_own_commands_as_comments(tmp_path):
    manifests = {"package.json": '\ufeff{"scripts": {"test": "vitest", "lint": "eslint ."}}', "pnpm-lock.yaml": ""}
    repo = Repo.create(tmp_path, FILES | manifests)
    repo.clear("brief", "start", "--quick", "Fix the app")
    offered = [line for line in repo.read(repo.spec).splitlines() if "pnpm" in line]
    assert offered == [
        '#   tests  mechanical = { command = "pnpm test" }',
        '#   lint   mechanical = { command = "pnpm run lint", regression = true }',
    ]
    repo.edit(repo.spec, 'outcome = ""', f'{offered[1].removeprefix("#   lint ")}\noutcome = "Clean."')
    repo.edit(repo.spec, "allowed_scope = []", 'allowed_scope = ["src"]')
    assert "$ pnpm run lint" in repo.geness("contract").card


def test_the_card_warns_of_a_program_that_the_asking_session_lacks(drafted):
    tools = drafted.base / "tools"
    with_tools = {"PATH": f"{tools}:{drafted.environment['PATH']}"}
    asked = drafted.propose(contract(criterion(command=f"cd . && prove-it | {CHECK}")), env=with_tools)
    assert "\n! AC-1 runs `prove-it`, which is not on PATH." in asked.card
    assert asked.notices == ["check_cannot_run"]

    tools.mkdir()
    (tools / "prove-it").touch(mode=0o755)
    assert "PATH" not in drafted.geness("contract", env=with_tools).card


@pytest.fixture
def with_suite(repo):
    repo.write(".geness/defaults.toml", SUITE.format(repo.base / "runs"))
    repo.commit()
    repo.git("switch", "--quiet", "--create", "work")
    return repo


def start_on_the_readme(repo, *scope):
    repo.clear("brief", "start", "--quick", "Mend the README")
    repo.edit(repo.spec, 'outcome = ""', 'mechanical = { command = "grep Usage README.md" }\noutcome = "It helps."')
    repo.edit(repo.spec, "allowed_scope = []", f"allowed_scope = {list(scope)}")
    asked = repo.geness("contract")
    assert "only if the work changes src" in asked.card
    assert "Standing default" not in asked.card
    repo.approve(asked)
    repo.clear("impl")
    repo.write("README.md", "Usage\n")


def test_a_change_to_the_docs_alone_never_runs_the_suite(with_suite):
    repo = with_suite
    start_on_the_readme(repo, "README.md")
    verified = repo.clear("verify")
    assert (verified.verdicts, verified.notices) == ({"AC-1": "PASS"}, ["criterion_not_needed"])
    assert repo.clear("run-check", "default:suite").data["verdict"] == "NOT_RUN"
    assert repo.clear("done").state == "COMPLETED"
    for text in (repo.document("verification.md"), repo.clear("report").data["markdown"]):
        assert "It applies only to changes in src, and there are none." in text
    repo.commit()
    assert "criterion_not_needed" in repo.clear("audit", "--base", "main").notices
    assert not (repo.base / "runs").exists()


@pytest.mark.parametrize("scope", [("README.md", "src"), ("README.md",)], ids=["own", "adopted"])
def test_a_change_in_its_paths_brings_the_suite_back(with_suite, scope):
    repo = with_suite
    start_on_the_readme(repo, *scope)
    repo.clear("verify")
    repo.write("src/app.txt", "")
    if "src" not in scope:
        repo.approve(repo.geness("adopt"))
    assert repo.geness("verify").subjects == ["default:suite"]


def test_some_required_criterion_must_apply_to_any_change(drafted):
    held = drafted.propose(contract({**criterion(), "paths": ["/src"]}))
    assert (held.codes, held.subjects) == (["contract_incomplete"] * 2, ["acceptance_criteria", "/src"])
