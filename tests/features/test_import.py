"""`import`: from another tool's spec to a draft, with everything accounted for and nothing approved."""

import codecs
import re
import shutil

import pytest
from harness import CHECK, CHECKOUT
from imported import CHANGE, FEATURE, KIRO, SAMPLES, block, counts, outcomes, read

from geness.features.importing.reader import read_source
from geness.model.formats.text import decode


@pytest.fixture
def specs(repo):
    for folder in (CHANGE, FEATURE, KIRO):
        shutil.copytree(SAMPLES / folder.rpartition("/")[2], repo.path / folder)
    return repo


def test_an_openspec_change(specs):
    imported = specs.clear("import", CHANGE)
    assert (imported.state, imported.task["slug"], counts(imported)) == ("INTERVIEWING", "add-export", (4, 2, 4))
    assert outcomes(specs) == {
        "REQ-1": "CSV export: The app SHALL write one row for each note in `notes/**/*.md`.",
        "REQ-1.1": "Two notes: WHEN two notes are exported; THEN the file has two rows",
        "REQ-1.2": "No notes: WHEN there are none; THEN only the header is written: "
        "### Requirement: an example, not a heading",
        "REQ-2": "Changed: File names: Names SHALL end in `.csv`.",
        "REQ-3": "Removed, and no longer holds: XML export: Reason: Nobody uses it.",
        "REQ-4": "Renamed: FROM: `### Requirement: Dump` TO: `### Requirement: Backup`",
    }
    terms, steps = block(specs, "spec.md"), block(specs, "plan.md")["steps"]
    assert (terms["goal"], terms["non_goals"]) == ("Export notes as CSV", ["Importing CSV"])
    assert [step["id"] for step in steps] == ["1.1", "1.2", "1.2.1", "S-4", "S-rest"]
    assert steps[1] == {
        "id": "1.2",
        "outcome": "Quote fields (depends on 1.1); Keep line breaks",
        "depends_on": ["1.1"],
    }
    assert terms["acceptance_criteria"][1]["source_refs"] == ["F-REQ-1.1"]
    interview = specs.document("interview.md")
    assert f"**F-REQ-1.1** (fact from research, `{CHANGE}/specs/export/spec.md:6`)" in interview
    assert "Is a semicolon needed" in interview
    assert "Its tasks name src/export." in interview
    assert "Q-ticked" in imported.data["open"]
    assert imported.notices == ["not_imported"]
    assert re.findall("line 4: Why|design.md", specs.document("spec.md")) == ["line 4: Why", "design.md"]


def test_a_spec_kit_feature(specs):
    imported = specs.clear("import", f"{FEATURE}/spec.md")
    assert (imported.data["format"], counts(imported)) == ("spec-kit", (3, 3, 2))
    found = outcomes(specs)
    assert list(found) == ["US1-1", "US1-2", "FR-001", "FR-002", "SC-001", "US2"]
    assert found["FR-001"] == "The app MUST write UTF-8; with no byte-order mark"
    steps = block(specs, "plan.md")["steps"]
    assert [step["ac_refs"] for step in steps] == [["FR-001"], ["US1-1", "US1-2"], ["FR-002", "SC-001", "US2"]]
    assert imported.data["open"][6:] == ["Q-ticked", "Q-open-1", "Q-assumed-1"]
    assert "line 24: Edge Cases" in specs.document("spec.md")


@pytest.mark.parametrize("folder", [CHANGE, FEATURE, KIRO])
def test_following_next_leads_to_one_card_and_on_to_completion(specs, folder):
    outcome = specs.clear("import", folder)
    assert outcome.next[0]["actor"] == "user"
    answers = [
        {"id": f"A{name}", "kind": "answer", "source": "user", "resolves": name, "text": "Yes."}
        | ({"topic": name[2:]} if at < 6 else {})
        for at, name in enumerate(outcome.data["open"])
    ]
    audits = [{"id": x, "kind": "audit", "lane": x, "text": "Nothing."} for x in ("closer", "contrarian", "gap_hunter")]
    restated = [{"id": "S", "kind": "restatement", "text": "Export."}]
    confirmed = [{"id": "AS", "kind": "answer", "source": "user", "resolves": "S", "text": "Yes."}]
    for asked, batch in (
        ("A person must answer Q-", answers),
        ("Review the interview", audits),
        ("Restate", restated),
        ("A person must answer S", confirmed),
    ):
        assert outcome.next[0]["do"].startswith(asked)
        outcome = specs.clear("brief", "record", specs.scratch("entries.json", batch))
    assert set(specs.follow(outcome).codes) == {"contract_incomplete"}
    specs.edit(specs.spec, "required = true\n", f'mechanical = {{ command = "{CHECK}" }}\n')
    specs.edit(specs.spec, "allowed_scope = []", 'allowed_scope = ["src"]')
    asked = specs.follow(outcome)
    assert asked.card.startswith("Approve this contract and its plan?")
    outcome = specs.follow(specs.approve(asked))
    specs.fix()
    while outcome.state != "COMPLETED":
        assert outcome.decision == "CLEAR", outcome
        outcome = specs.follow(outcome)


def test_nothing_imported_is_the_users_word(specs):
    specs.clear("import", CHANGE)
    assert specs.geness("check-brief").codes.count("topic_uncovered") == 6
    decision = '[[decisions]]\nid = "D-1"\nstatement = "CSV."\nsource_refs = ["F-REQ-1"]\n[execution]\n'
    specs.edit(specs.spec, "[execution]\n", decision)
    assert {"decision_without_user", "entry_open"} <= set(specs.geness("contract").codes)
    assert specs.geness("check-write", "src/app.txt").decision == "HOLD"


def test_importing_again_keeps_the_users_edits(specs):
    first = specs.clear("import", CHANGE)
    specs.edit(specs.spec, "Export notes as CSV", "Mine")
    again = specs.clear("import", "specs/export/spec.md", "-C", CHANGE)
    assert (again.task, again.notices[0]) == (first.task, "unchanged")
    assert block(specs, "spec.md")["goal"] == "Mine"
    assert specs.geness("import", FEATURE).codes == ["task_active"]


def test_what_is_missing_is_asked(repo):
    outside = repo.at(repo.base)
    outside.write("make-it-fast/proposal.md", "## Why\nIt is slow.\n## Constraints\n- token = abcd1234efgh\n")
    assert "Q-steps" in repo.clear("import", repo.base / "make-it-fast").data["open"]
    assert block(repo, "spec.md")["goal"] == "Make it fast"
    documents = "".join(repo.document(name) for name in ("spec.md", "plan.md", "interview.md"))
    assert "states no requirement" in documents
    assert [word for word in ("abcd1234efgh", str(repo.base)) if word in documents] == []


RESAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    **{f"bullet {b}": lambda text, b=b: re.sub(r"(?m)^( *)- ", rf"\1{b} ", text).encode() for b in "*+•\u2013"},
    "parentheses": lambda text: re.sub(r"(?m)^(\d)\. ", r"\1) ", text).encode(),
    "tight headings": lambda text: re.sub(r"(?m)^(##+) (?!Requirement: an)", r"\1", text).encode(),
    "no-break spaces": lambda text: re.sub(r"(?m)^(#+|-|\d\.) ", "\\1\xa0", text).encode(),
    "colour codes": lambda text: re.sub(r"(?m)^.+$", "\x1b[32m\\g<0>\x1b[0m", text).encode(),
    "tabs": lambda text: text.replace("\n  ", "\n\t").encode(),
}


@pytest.mark.parametrize("sample", ["add-export", "001-export", "note-export", "lost-title"])
@pytest.mark.parametrize("way", RESAVED)
def test_how_a_file_is_saved_changes_nothing(sample, way):
    def source(save):
        files = {str(path.relative_to(SAMPLES / sample)): path for path in sorted((SAMPLES / sample).rglob("*.md"))}
        return read_source(sample, {name: decode(save(path.read_text()), name) for name, path in files.items()})

    assert source(RESAVED[way]) == source(str.encode)


def test_translated_headings():
    change = read(specs__a__spec="## 삭제된 요구사항\n### 요구사항: 내보내기\n쓴다.\n#### 시나리오: 둘\n- 두 줄\n")
    assert [claim.passage.text for claim in change.claims] == [
        "(삭제된 요구사항) 요구사항: 내보내기: 쓴다.",
        "(삭제된 요구사항) 시나리오: 둘: 두 줄",
    ]
    spec = "### 用户故事 2 (优先级: P1)\n1. **当** 甲, **则** 乙\n## 需求\n- **FR-001**\uff1a导出\n- **UI-001** 按钮\n"
    feature = read(spec=spec, tasks="### 任务 1.1\uff1a写\n- 细节\n")
    assert [(claim.id, claim.passage.text) for claim in feature.claims] == [
        ("US2-1", "当 甲, 则 乙"),
        ("FR-001", "导出"),
        ("UI-001", "按钮"),
    ]
    assert [(chore.id, chore.passage.text) for chore in feature.chores] == [("1.1", "写: 细节")]


@pytest.mark.parametrize(
    "spec",
    [
        "**FR-001**: One\n**FR-002**: Two\n",
        "| Id | Text |\n|---|---|\n| FR-001 | One |\n| FR-002 | Two |\n",
        "### FR-001: One\n### FR-002\nTwo\n",
        "<details>\n- [x] FR-001 - One\n    - **FR-002:** Two\n",
        "> - __FR-001__: One\n> - `FR-002` Two\n",
    ],
)
def test_ways_to_write_a_requirement(spec):
    assert [(c.id, c.passage.text) for c in read(spec=spec).claims] == [("FR-001", "One"), ("FR-002", "Two")]


@pytest.mark.parametrize(
    "tasks",
    [
        "1. One\n2. Two\n",
        "### Task 1: One\n### Task 2: Two\n",
        "### 1.1 Group\n-[ ] One\n-[x] Two\n## Success\n- ✅ It works\n",
        "[ ] One\n[ ] Two\n",
        "- [ ] **T001** One\n- T002: Two\n",
    ],
)
def test_ways_to_write_a_task(tasks):
    assert [chore.passage.text for chore in read(proposal="Why.", tasks=tasks).chores] == ["One", "Two"]


def test_a_fence_left_open_in_the_design_hides_no_question():
    design = "```markdown\n```sh\nrun\n```\n```\n## Open Questions\n- Which port?\n"
    assert [found.text for found in read(proposal="Why.", design=design).questions] == ["Which port?"]


def test_text_stays_text_and_ids_stay_apart(repo):
    text = 'a ``` b """ \\ \x1b[2J <b>'
    repo.write("-f/spec.md", f"# <img src=x>\n- FR-001: {text}\n- FR-001: Again\n## \x1b[2J\nLeft.\n")
    repo.clear("import", "--", "-f")
    assert outcomes(repo) == {"FR-001": text, "FR-001_2": "Again"}
    assert repo.document("spec.md").startswith("# \\<img")
    assert "\x1b" not in repo.document("spec.md") + repo.document("interview.md") + repo.text("status")


def test_past_500_criteria_scenarios_join_their_requirement(repo):
    scenarios = "#### Scenario: A\n- a\n#### Scenario: B\n- b\n"
    repo.write("c/proposal.md", "# Big\n")
    repo.write("c/specs/a/spec.md", "".join(f"### Requirement: R{n}\n{scenarios}" for n in range(200)))
    assert counts(repo.clear("import", "c")) == (200, 400, 0)
    found = outcomes(repo)
    assert (len(found), found["REQ-200"]) == (200, "R199 Scenario: A: a Scenario: B: b")


@pytest.mark.parametrize(
    ("files", "given", "code", "said"),
    [
        ({}, "nowhere", "invalid_input", "no such folder"),
        ({}, "README.md", "invalid_input", "not an OpenSpec change, a Spec Kit feature or a Kiro spec"),
        ({}, "src", "invalid_input", "no proposal.md, spec.md, requirements.md or bugfix.md"),
        ({"f/requirements.md": "# Notes\nHello.\n"}, "f", "invalid_input", "has no numbered requirement"),
        ({".kiro/specs/a/bugfix.md": "2.1 A"}, ".kiro", "invalid_input", "Give one of: .kiro/specs/a"),
        ({"f/spec.md": "# Notes\nHello.\n"}, "f", "invalid_input", "no `### Requirement:` heading"),
        ({"specs/001-a/spec.md": "- FR-001: A"}, "specs", "invalid_input", "Give one of: specs/001-a"),
        ({"f/spec.md": b"- FR-001: A\n\xff"}, "f", "invalid_input", "f/spec.md, line 2: this is not UTF-8"),
        ({"f/spec.md": "- FR-001: A\n\n```\n- **FR-002**: B\n"}, "f", "invalid_input", "line 3: this code block never"),
        ({"f/spec.md": "- FR-001: A\n\n<!--\n- **FR-002**: B\n"}, "f", "invalid_input", "line 3: this comment never"),
        ({"f/spec.md": "- " * 200 + "FR-001: A"}, "f", "limit_exceeded", "nests more than 32"),
        ({"f/spec.md": "- FR-001: A\n" * 501}, "f", "limit_exceeded", "more than 500 requirements"),
        ({"f/proposal.md": "A", "f/tasks.md": "- [ ] A\n" * 501}, "f", "limit_exceeded", "more than 500 tasks"),
        ({"f/spec.md": "- FR-001: " + '"' * 600_000}, "f", "limit_exceeded", "spec.md larger than 1 MiB"),
    ],
)
def test_bad_input_is_named_and_starts_no_task(repo, files, given, code, said):
    for path, content in files.items():
        repo.write(path, content)
    refused = repo.geness("import", given)
    assert (refused.codes, refused.task) == ([code], None)
    assert said in refused.message
    assert not (repo.path / ".geness/tasks").exists()


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("openspec/openspec/changes/add-monthly-cashflow-chart", (5, 13, 16)),
        # Nine of the requirements are the proposal's success criteria.
        ("openspec/openspec/changes/archive/2025-11-30-add-spending-heatmap", (18, 31, 27)),
        ("spec-kit/specs/001-lightsession-chatgpt", (41, 16, 77)),
    ],
)
def test_specs_that_other_people_wrote(repo, folder, expected):
    sample = CHECKOUT.parent / "shared/peers" / folder
    if not sample.is_dir():
        pytest.skip("the outside samples are not beside this checkout")
    assert counts(repo.clear("import", sample)) == expected
    assert len(outcomes(repo)) == expected[0] + expected[1]
    assert len(block(repo, "plan.md")["steps"]) == expected[2] + 1
