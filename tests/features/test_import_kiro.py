"""`import` of a Kiro spec: every criterion and task is accounted for, and nothing is approved."""

import shutil

import pytest
from imported import BUGFIX, KIRO, SAMPLES, block, counts, outcomes, read

from geness.features.importing.draft import Origin, draft_of

CRITERIA = "### Requirement 1\n1. A\n2. B\n3. C\n### Requirement 2\n1. D\n2. E\n"


def imported(repo, folder):
    shutil.copytree(SAMPLES / folder.rpartition("/")[2], repo.path / folder)
    return repo.clear("import", folder)


def texts(source):
    return {claim.id: claim.passage.text for claim in source.claims}


def steps(tasks, requirements=CRITERIA):
    draft = draft_of(read(requirements=requirements, tasks=tasks), Origin("x", "x", True, ()))
    return {step.id: step for step in draft.plan.steps if step.id != "S-rest"}


def test_a_feature(repo):
    outcome = imported(repo, KIRO)
    assert (outcome.state, outcome.data["format"], counts(outcome)) == ("INTERVIEWING", "kiro", (4, 5, 6))
    assert outcomes(repo) == {
        "REQ-1.1": "WHEN the user exports THEN the Exporter SHALL write one row for each note",
        "REQ-1.2": "IF there are no notes, THEN THE Exporter SHALL write: the header; nothing else",
        "REQ-1.3": "THE Exporter SHALL write UTF-8",
        "REQ-2.1": "THE Exporter SHALL name the file within 0.5 seconds",
        "REQ-2.2": "IF the name is in use THEN THE Exporter SHALL add a number",
        "REQ-3": "Requirement 3: Privacy: Nothing leaves the machine.",
        "OTHER-1": "An export takes less than a second",
    }
    terms, plan = block(repo, "spec.md"), block(repo, "plan.md")["steps"]
    assert (terms["goal"], terms["non_goals"]) == ("Export notes", ["Importing CSV"])
    assert terms["acceptance_criteria"][0]["source_refs"] == ["F-REQ-1.1", "F-REQ-1"]
    assert [(step["id"], step.get("ac_refs"), step.get("depends_on")) for step in plan] == [
        ("1", ["REQ-1.3"], None),
        ("2", None, ["2.1", "2.2"]),
        ("2.1", ["REQ-1.1", "REQ-1.2"], ["1"]),
        ("2.2", ["REQ-1.1"], ["2.1"]),
        ("3", ["REQ-2.1", "REQ-2.2"], ["2"]),
        ("4", None, None),
        ("S-rest", ["REQ-3", "OTHER-1"], None),
    ]
    assert plan[2]["outcome"] == "Quote fields; Keep line breaks; _Requirements: 1.1-1.2, 4.1_"
    notes = [line.partition("tasks.md:")[2] for line in repo.document("plan.md").splitlines() if "tasks.md:" in line]
    assert notes[:4] == ["5, Tasks, ticked", "8, Tasks, marked [-]", "9, Tasks, marked [~]", "15, Tasks, optional"]
    assert outcome.data["open"][6:] == ["Q-ticked", "Q-optional", "Q-cited", "Q-open-1"]
    interview = repo.document("interview.md")
    for said in ("so that I can sort my notes.", "wanted (2.2)?", "task 2.1 cites 4.1.", "Is a semicolon needed?"):
        assert said in interview
    assert repo.document("spec.md").partition("## Not imported\n\n")[2].splitlines() == [
        "- `requirements.md`, the text that starts at:",
        "  - line 5: Introduction",
        "  - line 9: Glossary",
        "  - line 13: Boundary Context",
        "- `tasks.md`, the text that starts at:",
        "  - line 27: Notes",
        "- `design.md`, but for its open questions",
        "- `spec.json`",
    ]
    assert repo.geness("check-write", "src/app.txt").decision == "HOLD"


def test_a_bugfix(repo):
    outcome = imported(repo, BUGFIX)
    assert (counts(outcome), outcome.data["defects"], block(repo, "spec.md")["goal"]) == ((0, 3, 2), 1, "Lost title")
    assert outcomes(repo) == {
        "FIX-2.1": "WHEN a title has a comma THEN the system SHALL keep all of it",
        "FIX-2.2": "WHEN a title has a quote THEN the system SHALL: double the quote; quote the field",
        "KEEP-3.1": "WHEN a title is plain THEN the system SHALL CONTINUE TO write it bare",
    }
    assert "defect: WHEN a title has a comma THEN the system drops the rest of it" in repo.document("interview.md")
    assert "bugfix.md:25, unchanged behaviour, so its check takes regression = true" in repo.document("spec.md")
    assert [step.get("ac_refs") for step in block(repo, "plan.md")["steps"]] == [None, list(outcomes(repo))]
    assert outcome.data["open"][6:] == ["Q-ticked"]
    assert repo.clear("import", f"{BUGFIX}/bugfix.md").notices[0] == "unchanged"


@pytest.mark.parametrize(("folder", "tool", "left"), [("f", "spec-kit", "requirements"), (".kiro/f", "kiro", "spec")])
def test_the_place_decides_where_a_folder_has_the_files_of_two_formats(repo, folder, tool, left):
    repo.write(f"{folder}/spec.md", "- FR-001: A\n")
    repo.write(f"{folder}/requirements.md", CRITERIA)
    assert repo.clear("import", folder).data["format"] == tool
    assert repo.document("spec.md").endswith(f"## Not imported\n\n- `{left}.md`\n")


@pytest.mark.parametrize(
    "requirements",
    [
        "### 요구사항 2\n**사용자 스토리:** 나는 원한다\n#### 수용 기준\n1. One\n2. Two\n",
        "### 要件2\uff1a出力\n**目的:** 出力\n#### 受け入れ基準\n1. One\n1. Two\n",
        "## 需求 2\n### 使用者故事\n- 我希望\n### 驗收條件\n- 2.1 One\n- 2.2 Two\n",
        "### Krav 2\n**Acceptance Criteria:**\n- [ ] One\n- [x] Two\n\n**Notes:**\n- Three\n",
        "### Requirement 2\n#### Acceptance Criteria for Requirement 2\n**2.1.** One\n**2.2.** Two\n",
        "### Requirement 2\n**Acceptance Criteria**\n\n**Good input**\n1. One\n\n**Bad input**\n1. Two\n",
        "### Requirement 2\n- **User Story**: I want it\n- **Acceptance Criteria**:\n  - AC1: One\n  - AC2: Two\n",
        "## 3. Requirements\n### 2. Export\n- One\n- Two\n",
        "### REQ-2: Export\n| Id | Text |\n|---|---|\n| 2.1 | One |\n| 2.2 | Two |\n",
        "### Requirement 2\n#### 2.1 One\n#### 2.2\nTwo\n",
    ],
)
def test_ways_to_write_criteria(requirements):
    assert texts(read(requirements=requirements)) == {"REQ-2.1": "One", "REQ-2.2": "Two"}


@pytest.mark.parametrize(
    ("requirements", "expected"),
    [
        ("### Requirement 1\n1. A\n### Requirement 1\n1. B\n", {"REQ-1.1": "A", "REQ-1_2.1": "B"}),
        ("### Requirement 1\n3. A\n5. B\n", {"REQ-1.3": "A", "REQ-1.5": "B"}),
        ("### Requirement 7\n1. A\n### Requirement 7.1\n1. B\n", {"REQ-7.1": "A", "REQ-7.1.1": "B"}),
        ("### FR-1\n1. A\n### NFR-1\n1. B\n", {"FR-1.1": "A", "NFR-1.1": "B"}),
        ("## Requirements\n1. A\n2. B\n## Success Criteria\n- C\n", {"REQ-1": "A", "REQ-2": "B", "SC-1": "C"}),
        ("## Safety\n**REQ-A01**: A\n\n- It SHALL lock\n- It is old\n", {"REQ-A01": "A; It SHALL lock; It is old"}),
        ("## Safety\n- It SHALL lock\n- It is old\n", {"OTHER-1": "It SHALL lock"}),
        ("### R1\nIt SHALL lock.\n#### Acceptance\n1. A\n", {"R1": "R1: It SHALL lock.", "R1.1": "A"}),
        ("### R1\n#### Acceptance\n- GIVEN a\n- WHEN b\n- THEN c\n", {"R1.1": "GIVEN a; WHEN b; THEN c"}),
        ("## 3. Export\n### 3.2 Rows\n#### Acceptance Criteria\n1. A\n", {"REQ-3.2.1": "A"}),
        ("## Requirements\n### Requirement 1\n1. A\n### Out of scope\n- B\n", {"REQ-1.1": "A"}),
    ],
)
def test_which_text_is_a_criterion_and_under_which_id(requirements, expected):
    assert texts(read(requirements=requirements)) == expected


def test_a_list_between_the_story_and_the_criteria_is_listed_as_not_imported():
    source = read(requirements="### Requirement 1\nI want it.\n- It is fast\n#### Acceptance Criteria\n1. A\n")
    assert source.background[0].passage.text == "Requirement 1: I want it."
    assert [(found.line, found.text) for found in source.left] == [(3, "Requirement 1")]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("bugfix", "### 현재 동작\n1.1 A\n### 기대 동작\n2.1 B\n### 변경 없는 동작 (회귀 방지)\n3.1 C\n"),
        ("bugfix", "### Nu\n1.1 A\n### Sedan\n2.1 B\n### Alltid\n3.1 C\n"),
        ("bugfix", "**Current Behavior:**\n- A\n\n**Expected Behavior:**\n- B\n\n**Unchanged Behavior:**\n- C\n"),
        ("requirements", "## Current Behavior\nA\n## Expected Behavior\n1. B\n## Unchanged Behavior\n- 3.1 C\n"),
    ],
)
def test_ways_to_write_a_bugfix(file, text):
    source = read(**{file: text})
    assert texts(source) == {"FIX-2.1": "B", "KEEP-3.1": "C"}
    assert [(claim.id, claim.passage.text) for claim in source.background] == [("BUG-1.1", "A")]


@pytest.mark.parametrize(
    ("line", "cited"),
    [
        ("_Requirements: 1.2\u20132.1_", "1.2 1.3 2.1"),
        ("_Requirements: 1.1-2, 2.x_", "1.1 1.2 2.1 2.2"),
        ("_요구사항: 1.2~1.3_", "1.2 1.3"),
        ("_需求\uff1a1.1、2.2_", "1.1 2.2"),
        ("**验证: 需求 1.2**", "1.2"),
        ("**Requirements:** R2, Req 1.1", "1.1 2.1 2.2"),
        ("_Requirements: All requirements_", "1.1 1.2 1.3 2.1 2.2"),
        ("_Requirements: 全要件_", "1.1 1.2 1.3 2.1 2.2"),
        ("_Requirements: All storage requirements_", ""),
        ("_Requirements: 1.1 (phase 2); Property 2_", "1.1"),
        ("Add version 1.2 to requirements.txt", ""),
    ],
)
def test_ways_to_cite_criteria(line, cited):
    assert steps(f"- [ ] 1. Do\n  - {line}\n")["1"].ac_refs == tuple(f"REQ-{name}" for name in cited.split())


@pytest.mark.parametrize(
    "tasks",
    [
        "- [ ] 1. A\n- _Requirements: 1.1_\n- [ ] 2. B\n- _Requirements: 2.2_\n",
        "### One\n**Requirements**: 1.1\n- [ ] A\n### Two\n- [ ] B\n\n_Requirements: 2.2_\n",
        "### Task 1: A\n**Requirements**: 1.1\n### Task 2: B\n_Requirements: 2.2_\n",
        "- [ ] 1. A _Requirements: 1.1_\n- [ ] 2. B (Req 2.2)\n## Coverage\n| Id | Task |\n|-|-|\n| 1.3 | 1 |\n",
    ],
)
def test_places_for_a_citation(tasks):
    assert [step.ac_refs for step in steps(tasks).values()] == [("REQ-1.1",), ("REQ-2.2",)]


def test_task_numbers_and_optional_marks():
    tasks = "- [x] 1 A\n- [ ]\\* 2. B\n  - [ ] 2.1 C\n- [ ] 3.1* D\n- [ ] **4. E**\n- [ ] 10 pages\n- [ ]* 4. F\n"
    assert [(c.id, c.passage.text, c.is_optional) for c in read(requirements=CRITERIA, tasks=tasks).chores] == [
        ("1", "A", False),
        ("2", "B", True),
        ("2.1", "C", True),
        ("3.1", "D", True),
        ("4", "E", False),
        ("S-6", "10 pages", False),
        ("4_2", "F", True),
    ]


def test_steps_never_wait_for_each_other():
    found = steps("- [ ] 1. A\n- [ ] 1.1 B\n  - _Depends: 1, 2_\n- [ ] 2. C\n  - _Depends: 1.1, 9_\n")
    assert {name: step.depends_on for name, step in found.items()} == {"1": ("1.1",), "1.1": ("2",), "2": ()}


def test_a_number_that_both_files_have_is_asked_about():
    source = read(requirements=CRITERIA, bugfix="2.1 F\n\n3.1 G\n", tasks="- [ ] 1. A\n  - _Requirements: 2.1, 3.1_\n")
    assert (len(source.claims), source.chores[0].cites, source.chores[0].unclear) == (7, ("KEEP-3.1",), ("2.1",))


def test_past_500_criteria_a_citation_leads_to_the_shared_criterion():
    requirements = "".join(f"### Requirement {number}\n1. A\n2. B\n3. C\n" for number in range(1, 201))
    assert steps("- [ ] 1. A\n  - _Requirements: 7.3_\n", requirements)["1"].ac_refs == ("REQ-7.1",)


@pytest.mark.parametrize(
    ("heading", "title"),
    [("Requirements Document: Export", "Export"), ("Export - Requirements", "Export"), ("要件定義書", "")],
)
def test_the_title_is_the_features_name(heading, title):
    assert read(requirements=f"# {heading}\n{CRITERIA}", tasks="# Implementation Plan\n").title == title
