"""`.geness/defaults.toml`: what a project wants in every contract."""

import shutil
import tomllib

import pytest
from harness import CHECK, CHECKOUT, FILES, Repo, contract, criterion, step

PATH = ".geness/defaults.toml"
DEFAULTS = (CHECKOUT / "fixtures/defaults.toml").read_text()


@pytest.fixture
def project(tmp_path):
    return Repo.create(tmp_path, {**FILES, PATH: DEFAULTS})


def terms_of(repo):
    return tomllib.loads(repo.document("spec.md").split("```toml geness:contract\n")[1].split("\n```")[0])


def warnings(asked):
    return [line.removeprefix("! Standing default ") for line in asked.card.split("\n") if "Standing default" in line]


def filled_in(repo):
    repo.clear("brief", "start", "--quick", "Fix the app")
    repo.edit(repo.spec, 'outcome = ""', f'outcome = "Fixed."\nmechanical = {{ command = "{CHECK}" }}')
    repo.edit(repo.spec, 'allowed_scope = ["', 'allowed_scope = ["src", "')
    return terms_of(repo)


def test_a_draft_has_the_defaults_and_the_task_is_held_to_them(project):
    terms = filled_in(project)
    assert terms["constraints"] == ["No new dependency", "오류 메시지는 한국어로 쓴다"]
    assert [row["id"] for row in terms["acceptance_criteria"]] == ["AC-1", "default:changelog", "default:readme"]
    assert terms["execution"] == {
        "allowed_scope": ["src", "CHANGELOG.md"],
        "forbidden_scope": ["billing"],
        "generated": ["build"],
    }
    asked = project.geness("contract")
    assert warnings(asked) == []
    project.approve(asked)
    project.clear("impl")
    project.fix()
    assert project.geness("verify").subjects == ["default:changelog"]
    project.write("CHANGELOG.md", "## Unreleased\n")
    project.clear("verify", "default:changelog")
    project.complete()


def test_each_default_that_a_file_replaces_is_a_warning_even_once_the_agent_has_emptied_the_defaults(project):
    project.clear("brief", "start", "--quick", "Fix the app")
    project.write(PATH, "")
    assert warnings(project.propose()) == [
        'dropped: the constraint "No new dependency"',
        'dropped: the constraint "오류 메시지는 한국어로 쓴다"',
        'dropped: default:changelog ("The changelog tells of it."), which runs: grep -q Unreleased CHANGELOG.md',
        'dropped: default:readme ("The README keeps its title."), which runs: head -1 README.md',
        "dropped: CHANGELOG.md in allowed_scope",
        "dropped: billing in forbidden_scope",
        "dropped: build in generated",
    ]


def test_an_altered_default_is_a_warning_and_one_that_asks_no_less_is_not(project):
    terms = filled_in(project)
    changelog, readme = terms["acceptance_criteria"][1:]
    readme |= {"id": "AC-2", "source_refs": ["R"]}
    terms["execution"] |= {"allowed_scope": ["."], "forbidden_scope": ["./billing/"]}
    assert warnings(project.propose(terms)) == []
    changelog["required"] = False
    terms["execution"]["forbidden_scope"] = ["billing/old", "*.md"]
    assert [line.partition(" (")[0] for line in warnings(project.propose(terms))] == [
        "altered in required: default:changelog",
        "dropped: billing in forbidden_scope",
        "altered: CHANGELOG.md is in allowed_scope, but forbidden_scope overrides it",
    ]


def test_a_default_dropped_in_mid_task_is_a_warning(project):
    filled_in(project)
    project.approve(project.geness("contract"))
    assert len(warnings(project.propose(contract(criterion())))) == 7


def test_an_id_cannot_clash_with_the_drafts_own(project):
    project.write(PATH, DEFAULTS.replace('"changelog"', '"AC-1"'))
    filled_in(project)
    assert project.geness("contract").codes == ["approval_required"]


def test_an_imported_draft_has_them_and_its_plan_covers_them(project):
    shutil.copytree(CHECKOUT / "fixtures/imports/add-export", project.path / "change")
    project.clear("import", "change")
    terms = terms_of(project)
    assert [row["id"] for row in terms["acceptance_criteria"]][-2:] == ["default:changelog", "default:readme"]
    assert ("No new dependency" in terms["constraints"], terms["execution"]["forbidden_scope"]) == (True, ["billing"])
    assert '"default:changelog", "default:readme"]' in project.document("plan.md")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(project, encoding):
    project.write(PATH, DEFAULTS.replace("\n", "\r\n").encode(encoding))
    assert filled_in(project)["constraints"][1] == "오류 메시지는 한국어로 쓴다"


def test_a_bad_file_is_named_before_any_task_is_made(project):
    shutil.copytree(CHECKOUT / "fixtures/imports/add-export", project.path / "change")
    mistakes = [
        ("forbidden_scope", "forbiden_scope", "Did you mean `forbidden_scope`?"),
        ("constraints =", "constraints", "line 2: this is not valid TOML"),
        ('["billing"]', '"billing"', "a list in square brackets"),
        ('"billing"', '"../billing"', "not a path below the project root"),
        ('"readme"', '"changelog"', "id `changelog`: it is used 2 times"),
        ("grep -q Unreleased CHANGELOG.md", "true", "`changelog`: `true` passes whatever the code does"),
        ('mechanical = { command = "grep', '# { command = "grep', "`changelog`: Give it a method"),
        ('id = "readme"', 'id = "readme"\nsource_refs = ["D-1"]', "a default has none"),
    ]
    for old, new, said in mistakes:
        project.write(PATH, DEFAULTS.replace(old, new))
        refused = project.geness("brief", "start", "Fix the app")
        assert (refused.codes, refused.subjects, said in refused.message) == (["invalid_input"], [PATH], True), refused
    assert project.geness("import", "change").subjects == [PATH]
    (project.path / PATH).unlink()
    (project.path / PATH).mkdir()
    assert project.geness("brief", "start", "Fix the app").subjects == [PATH]
    assert project.clear("status", "--all").data["tasks"] == []
    assert not (project.path / ".geness/tasks").exists()


def test_standing_criteria_that_a_plan_omits_go_to_its_last_step(project):
    filled_in(project)
    project.write_plan(step("S-1", "src"), step("S-2", "CHANGELOG.md"))
    asked = project.geness("contract")
    assert asked.card.startswith("Approve this contract and its plan?")
    assert "default:changelog" in asked.card.partition("S-2")[2]
    project.approve(asked)
    assert project.clear("impl").state == "RUNNING"
