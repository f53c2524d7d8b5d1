"""The hollow proof, with real runners: a test has to fail on the baseline's code with the task's new names."""

from typing import NamedTuple

import pytest
from harness import Repo, contract, criterion
from review import audit, told
from suites import CRATE, GO_MOD, runner_environment

pytestmark = pytest.mark.runner


class Project(NamedTuple):
    command: str
    files: dict
    source: str
    # What the work adds to the source, and the path and the text of its test, with BODY for one of the bodies.
    split: str
    tests: str
    test: str
    bodies: dict


_JS_BODIES = {
    "real": "assert.deepEqual(split('a b'), ['a', 'b']);",
    "name": "assert.ok(split);",
    "swallowed": "assert.ok(split);\ntry { assert.deepEqual(split('a b'), ['a', 'b']); } catch {}",
}
PYTHON = Project(
    "python -m pytest -q",
    {"words.py": "LIMIT = 3\n\ndef join(parts):\n    return ' '.join(parts[:LIMIT])\n"},
    "words.py",
    "\ndef split(text):\n    return text.split()\n",
    "test_words.py",
    "from unittest import mock\n\nimport words\nfrom words import split\n\ndef test_it():\n    BODY\n",
    {
        "real": "assert split('a b') == ['a', 'b']",
        "name": "assert split",
        "mock": "with mock.patch('words.split', return_value=['a']):\n        assert words.split('a') == ['a']",
        "swallowed": "try:\n        assert split('a b') == ['a', 'b']\n    except Exception:\n        pass",
        "zero": "assert not split('')",
    },
)
PROJECTS = {
    "pytest": PYTHON,
    "jest": Project(
        "jest",
        {"package.json": "{}", "words.js": "exports.join = (parts) => parts.join(' ');\n"},
        "words.js",
        "exports.split = function (text) {\n  return text.split(' ');\n};\n",
        "words.test.js",
        "const assert = require('assert');\nconst words = require('./words');\nconst { split } = words;\n"
        "test('it', () => {\n  BODY\n});\n",
        _JS_BODIES | {"mock": "jest.spyOn(words, 'split').mockReturnValue(1);\nexpect(words.split('a')).toBe(1);"},
    ),
    "vitest": Project(
        "vitest run --globals",
        {"package.json": "{}", "words.ts": "export const join = (parts: string[]): string => parts.join(' ');\n"},
        "words.ts",
        "export function split(text: string): string[] {\n  return text ? text.split(' ') : [];\n}\n",
        "words.test.ts",
        "import assert from 'node:assert';\nimport * as words from './words';\nimport { split } from './words';\n"
        "test('it', () => {\n  BODY\n});\n",
        _JS_BODIES
        | {
            "mock": "vi.spyOn(words, 'split').mockReturnValue(['a']);\nexpect(words.split('a')).toEqual(['a']);",
            "zero": "expect(split('')).toEqual([]);",
        },
    ),
    "go": Project(
        "go test ./...",
        {**GO_MOD, "words.go": "package words\n"},
        "words.go",
        '\nimport "strings"\n\nfunc Split(text string) []string { return strings.Fields(text) }\n',
        "words_test.go",
        'package words\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {\n\tBODY\n}\n',
        {
            "real": 'if len(Split("a b")) != 2 { t.Fail() }',
            "name": "_ = Split",
            "mock": '_ = Split\nSplit := func(string) int { return 2 }\nif Split("a b") != 2 { t.Fail() }',
            "swallowed": 'defer func() { recover() }()\nif len(Split("a b")) != 2 { panic("wrong") }',
            "zero": 'if len(Split("")) != 0 { t.Fail() }',
        },
    ),
    "cargo": Project(
        "cargo test --offline --lib",
        {**CRATE, ".gitignore": "/target\n/Cargo.lock\n", "src/lib.rs": "#![deny(warnings)]\n"},
        "src/lib.rs",
        "pub fn split(text: &str) -> Vec<&str> {\n    text.split_whitespace().collect()\n}\n",
        "src/lib.rs",
        "#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn it() {\n        BODY\n    }\n}\n",
        {
            "real": 'assert_eq!(split("a b"), ["a", "b"]);',
            "name": "let _ = split;",
            "swallowed": 'let _ = std::panic::catch_unwind(|| assert_eq!(split("a b"), ["a", "b"]));',
            "zero": 'assert!(split("").is_empty());',
        },
    ),
}


@pytest.fixture
def start(tmp_path, tmp_path_factory):
    def started(project, files=None):
        repo = Repo.create(tmp_path, project.files | (files or {}))
        repo.environment |= runner_environment(project.command, tmp_path_factory.getbasetemp() / "go-cache")
        repo.start(contract(criterion(command=project.command, preflight=False), allowed_scope=["**"]))
        return repo

    return started


def work(repo, project, body):
    files = {project.source: project.files[project.source] + project.split}
    files[project.tests] = files.get(project.tests, "") + project.test.replace("BODY", project.bodies.get(body, body))
    for path, content in files.items():
        repo.write(path, content)


def proof_of(repo):
    repo.clear("verify")
    document = repo.document("verification.md")
    return "weaker" if "weaker" in document else "hollow" if "the hollow code" in document else None


@pytest.mark.parametrize("project", PROJECTS.values(), ids=PROJECTS)
def test_a_test_that_only_names_mocks_or_swallows_is_held_until_it_is_real(start, project):
    repo = start(project)
    for body in ("name", "mock", "swallowed"):
        if body in project.bodies:
            work(repo, project, body)
            held = repo.geness("verify")
            assert held.codes == ["never_failed"], body
            assert "hollow code too, where `split`" in held.message.lower()
    assert repo.geness("done").codes == ["never_failed"]
    if "zero" in project.bodies:
        work(repo, project, "zero")
        assert proof_of(repo) == "weaker"
    work(repo, project, "real")
    assert proof_of(repo) == "hollow"
    repo.clear("done")


@pytest.mark.parametrize(
    "test", ["from words import split\n\ndef test_it():\n", "def test_it():\n    from words import split\n"]
)
def test_an_earlier_run_that_failed_for_a_missing_name_is_no_way_round(start, test):
    repo = start(PYTHON)
    repo.write("test_words.py", f"{test}    assert split\n")
    repo.clear("verify", "--red")
    repo.write("words.py", PYTHON.files["words.py"] + PYTHON.split)
    assert "hollow" in repo.geness("verify").message


def test_a_stub_whose_test_expects_zero_is_held(start):
    repo = start(PYTHON)
    work(repo, PYTHON._replace(split="\ndef split(text):\n    return []\n"), "zero")
    assert "never_failed" in repo.geness("verify").codes


@pytest.mark.parametrize(
    ("old", "new", "body", "proof"),
    [
        ("LIMIT = 3", "LIMIT = 1", "assert words.join('ab') == 'a'", "hollow"),
        ("LIMIT = 3", "LIMIT = 3\nWIDTH = 80", "assert words.WIDTH == 80", "hollow"),
        ("(parts):", "(parts='ab'):", "assert words.join() == 'a b'", "hollow"),
        (
            "(parts):\n    return ' '",
            "(parts, by=' '):\n    return by",
            "assert words.join('ab', '-') == 'a-b'",
            "hollow",
        ),
        ("LIMIT = 3", "LIMIT = 3\nclass Gap(ValueError): pass", "assert issubclass(words.Gap, ValueError)", "weaker"),
    ],
    ids=["constant", "new constant", "default", "signature", "declaration"],
)
def test_honest_work_without_a_new_function_proves(start, old, new, body, proof):
    repo = start(PYTHON)
    repo.edit("words.py", old, new)
    repo.write("test_words.py", f"import words\n\ndef test_it():\n    {body}\n")
    assert proof_of(repo) == proof


def test_a_change_to_a_data_file_proves_beside_a_new_function(start):
    repo = start(PYTHON, {"limits.json": "1"})
    repo.write("limits.json", "2")
    work(repo, PYTHON, "assert open('limits.json').read() == '2'")
    assert proof_of(repo) == "hollow"


def test_a_test_that_never_ends_on_the_hollow_code_gets_the_weaker_proof_and_the_cause(start):
    repo = start(PYTHON)
    work(repo, PYTHON, "while not split('a'):\n        pass")
    assert "(on the hollow code, expected to fail): timed out after" in repo.clear("verify").stderr
    assert "the tests did not end in time" in repo.document("verification.md")


def test_old_tests_that_fail_only_for_an_emptied_signature_prove_nothing(start):
    repo = start(
        PYTHON, {"test_old.py": "from words import join\n\ndef test_join():\n    assert join('ab') == 'a b'\n"}
    )
    work(repo, PYTHON, "name")
    repo.edit("words.py", "join(parts):", "join(parts, unused=0):")
    assert "hollow" in repo.geness("verify").message


def test_a_go_signature_that_old_callers_cannot_build_with_proves(start):
    old = 'package words\n\nimport "fmt"\n\nfunc pad(n int) int { return n }\n'
    old += "func Show() string { return fmt.Sprint(pad(1)) }\n"
    repo = start(PROJECTS["go"], {"words.go": old})
    repo.write(
        "words.go", old.replace("(n int) int { return n", "(n, m int) int { return n + m").replace("(1)", "(1, 2)")
    )
    repo.write("words_test.go", PROJECTS["go"].test.replace("BODY", "if pad(1, 2) != 3 { t.Fail() }"))
    assert proof_of(repo) == "hollow"


def test_a_new_rust_module_with_its_tests_inside_proves(start):
    project = PROJECTS["cargo"]
    repo = start(project, {"src/lib.rs": "#[test]\nfn old() {}\n"})
    repo.write("src/lib.rs", "pub mod words;\n#[test]\nfn old() {}\n")
    repo.write("src/words.rs", project.split + project.test.replace("BODY", project.bodies["name"]))
    assert "hollow" in repo.geness("verify").message
    repo.edit("src/words.rs", project.bodies["name"], project.bodies["real"])
    assert proof_of(repo) == "hollow"


def test_code_in_another_language_gets_the_weaker_proof_and_the_report_says_so(start):
    repo = start(PYTHON._replace(command="sh greet.sh | grep hello"))
    repo.write("greet.sh", "echo hello\n")
    assert proof_of(repo) == "weaker"
    repo.clear("report", "--output", str(repo.base / "report.html"))
    assert "weaker proof" in (repo.base / "report.html").read_text()


def test_the_proof_runs_only_the_tasks_own_tests(start, tmp_path):
    repo = start(PYTHON, {"test_old.py": f"def test_slow():\n    print(file=open('{tmp_path}/runs', 'a'))\n"})
    work(repo, PYTHON, "real")
    assert proof_of(repo) == "hollow"
    assert (tmp_path / "runs").read_text() == "\n"


def test_audit_repeats_the_hold_but_only_tells_of_it_in_a_task_that_the_first_release_completed(tmp_path):
    repo = Repo.create(tmp_path, PYTHON.files | {".gitignore": "__pycache__\n"})
    repo.git("switch", "--quiet", "--create", "work")
    repo.start(contract(criterion(command=PYTHON.command, preflight=False), allowed_scope=["*.py"]))
    work(repo, PYTHON, "name")
    assert repo.geness("verify").codes == ["never_failed"]
    repo.edit(f"{repo.dir}/run.md", 'state = "VERIFYING"', 'state = "COMPLETED"')
    held = audit(repo)
    assert (held.codes, "hollow code" in held.message) == (["never_failed"], True)

    repo.edit(f"{repo.dir}/run.md", "rules = 2\n", "")
    repo.git("reset", "--quiet", "--soft", "main")
    excused = audit(repo)
    assert excused.decision == "CLEAR"
    assert any("hollow code" in message for message in told(excused, "to_vouch_for").values())


def test_annotations_for_a_type_check_that_runs_before_the_tests_prove_that_check(tmp_path):
    test = "from words import join\n\ndef test_it():\n    assert join(['a']) == 'a'\n"
    repo = Repo.create(tmp_path, {**PYTHON.files, "test_words.py": test})
    repo.start(contract(criterion(command="grep -q -e '-> str' words.py && python -m pytest -q"), allowed_scope=["**"]))
    repo.edit("words.py", "def join(parts):", "SEPARATOR = ' '\n\ndef join(parts: list[str]) -> str:")
    repo.complete()
