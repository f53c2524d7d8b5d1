"""Input past a limit is refused before it costs much. The kernel ends a command that takes more than its cap."""

import json
import resource
import subprocess
from pathlib import Path

import pytest
from harness import GENESS, Repo, contract, criterion

from geness.model import limits

pytestmark = pytest.mark.limits
MIB = 1024 * 1024
FACT = '{"id": "F", "kind": "fact", "text": "x"}'


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (400 * MIB, 400 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (4, 4))


def filled(start, piece, end=""):
    """As far past its own limit as the limit of size allows."""
    return start + piece * ((MIB - len(start) - len(end)) // len(piece)) + end


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    """Shared, since a refusal changes nothing."""
    repo = Repo.create(tmp_path_factory.mktemp("limits"))
    repo.clear("brief", "start", "--quick", "Fix the app")
    return repo


def under_cap(repo, command, *arguments, **options):
    return repo.finish(repo.launch(*command.split(), *arguments, preexec_fn=capped, **options))


def sparse(path):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.truncate(4096 * MIB)
    return path


PAST = {
    "one byte": ("contract", "a.md", "x" * (MIB + 1), "1 MiB"),
    "33 arrays": ("hash-json", "a.json", "[" * 33 + "]" * 33, "32"),
    "a million arrays": ("brief record", "a.json", filled("", "["), "32"),
    "objects": ("evaluate-memory --events", "a.json", filled("", '{"a":'), "32"),
    "objects on a line": ("evaluate-memory --events", "a.jsonl", '{"a":' * 33 + "1" + "}" * 33, "32"),
    "dotted keys": ("contract", "a.toml", filled("a", ".a", " = 1"), "32"),
    "inline tables": ("hash-plan", "a.toml", filled("a = ", "{a = "), "32"),
    "after four quotes": ("contract", "a.toml", filled("a = ['''x'''', ", "["), "32"),
    "after four double quotes": ("contract", "a.toml", filled('a = ["""x"""", ', "["), "32"),
    "dots in tables": ("contract", "a.toml", "a = " + ("{a" + ".a" * 30 + " = ") * 30 + "1" + "}" * 30, "32"),
    "lists to import": ("import", "spec.md", filled("", "- ", "a"), "32"),
    "quotes to import": ("import", "spec.md", filled("", ">"), "32"),
    "501 criteria": ("contract", "a.json", contract(*(criterion(f"AC-{n}") for n in range(501))), "500"),
    "300,000 criteria": ("contract", "a.json", filled('{"acceptance_criteria": [', "{},", "{}]}"), "500"),
    "criteria to import": ("import", "spec.md", "".join(f"- FR-{n}: a\n" for n in range(70_000)), "spec.md"),
    "501 steps": ("hash-plan", "a.toml", "[[steps]]\n" * 501, "500"),
    "100,000 steps": ("hash-plan", "a.toml", filled("", "[[steps]]\n"), "500"),
    "10,001 entries": ("brief record", "a.jsonl", f"{FACT}\n" * 10_001, "10,000"),
    "300,000 entries": ("brief record", "a.json", filled("[", "{},", "{}]"), "10,000"),
}


@pytest.mark.parametrize("case", PAST)
def test_past_a_limit(drafted, case):
    command, name, content, said = PAST[case]
    outcome = under_cap(drafted, command, drafted.scratch(name, content))
    assert (outcome.codes, said in outcome.message) == (["limit_exceeded"], True)


@pytest.mark.parametrize("command", ["hash-json", "contract", "brief record", "evaluate-memory --events"])
def test_a_huge_file_and_an_endless_stdin(drafted, tmp_path, command):
    assert under_cap(drafted, command, sparse(tmp_path / "a.json")).codes == ["limit_exceeded"]
    with subprocess.Popen(["yes", FACT], stdout=subprocess.PIPE) as endless:
        assert under_cap(drafted, command, "-", stdin=endless.stdout).codes == ["limit_exceeded"]


def test_huge_files_that_geness_opens_by_itself(drafted, tmp_path):
    assert under_cap(drafted, "import", sparse(tmp_path / "change/proposal.md").parent).codes == ["limit_exceeded"]
    for path in (drafted.path / drafted.spec, drafted.path / ".geness/project.json", drafted.home / "config.toml"):
        path.rename(tmp_path / "kept")
        sparse(path)
        outcome = under_cap(drafted, "contract")
        (tmp_path / "kept").rename(path)
        assert (outcome.codes, path.name in outcome.message) == (["limit_exceeded"], True)


def test_the_hook_denies_a_payload_that_never_ends(drafted):
    hook = [Path(GENESS).with_name("geness-hook"), "claude", "PreToolUse"]
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        options = {"cwd": drafted.path, "env": drafted.environment, "stdin": endless.stdout, "preexec_fn": capped}
        answer = json.loads(subprocess.check_output(hook, **options))["hookSpecificOutput"]
    assert (answer["permissionDecision"], "64 MiB" in answer["permissionDecisionReason"]) == ("deny", True)


WITHIN = {
    "half a million mistakes": ("a.json", filled('{"non_goals": [', "1,", "1]}")),
    "mistakes in each table": ("a.json", filled('{"decisions": [', "{},", "{}]}")),
    "an empty key among spaces": ("a.json", filled("{", " ", '"": 1}')),
    "a long key twice": ("a.json", '{"K": 1, "K": 1}'.replace("K", "k" * 400_000)),
}


@pytest.mark.parametrize("case", WITHIN)
def test_bad_input_within_the_limits_is_as_cheap_and_the_answer_is_short(drafted, case):
    outcome = under_cap(drafted, "contract", drafted.scratch(*WITHIN[case]))
    assert (set(outcome.codes), len(outcome.stdout) < 20_000) == ({"invalid_input"}, True)


@pytest.mark.parametrize(
    ("spec", "task"),
    [
        ("## " + "\uff08" * 50_000, "a"),
        ("", "depends on " + "1" * 100_000),
        ("", " ".join(f"d{n}/" for n in range(20_000))),
    ],
    ids=["brackets", "digits", "folders"],
)
def test_a_long_line_to_import_takes_no_quadratic_time(repo, tmp_path, spec, task):
    (tmp_path / "feature").mkdir()
    repo.scratch("feature/spec.md", f"- FR-001: It works.\n{spec}")
    repo.scratch("feature/tasks.md", f"- [ ] T001 {task}")
    assert under_cap(repo, "import", tmp_path / "feature").state == "INTERVIEWING"


def test_output_far_past_its_limit_is_streamed(repo):
    def small():
        resource.setrlimit(resource.RLIMIT_AS, (400 * MIB, 400 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    repo.start(contract(criterion(command="head -c 500000000 /dev/zero", regression=True, preflight=False)))
    repo.clear("verify", preexec_fn=small)
    (log,) = repo.stored("tasks/*/evidence/*.log")
    assert abs(log.stat().st_size - 2 * limits.OUTPUT_BYTES) < 200
