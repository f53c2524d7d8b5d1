"""What people and agents write stays text: in commands, in Markdown and on a terminal."""

import re
import shlex
from pathlib import Path

import click
import pytest
import tomli_w
from harness import contract, criterion, manual, snapshot_of, step
from lessons import RULE, failure, recover, stumble, write_log
from parser_properties import elements_of, past_task

from geness.entry.cli import geness
from geness.model.guarantees.reading import read_past_task
from geness.model.wording import visible

ODD_IDS = ["-x", "a b; touch x"]


def command_in(message):
    return shlex.split(re.search("`geness (.*?)`", message)[1])


@pytest.mark.parametrize("name", ODD_IDS)
def test_the_commands_that_name_a_step_or_a_criterion_work(repo, name):
    started = repo.start(contract(criterion(name)), [step(name, "src", ac_refs=[name])])
    repo.write("src/app.txt", "still broken\n")
    assert repo.follow(started).decision == "CLEAR"
    shown = repo.clear(*command_in(repo.geness("verify").next[0]["do"]))
    assert shown.data["evidence"]["criterion"] == name


def test_the_command_that_verifies_a_lesson_works(repo):
    stumble(repo, "first", check_id="-x y")
    repo.clear("lesson", "propose", "--rule", RULE, "--guard", "-x y")
    repo.geness("verify")
    repo.write("billing/rates.txt", "11\n")
    (notice,) = (item for item in repo.clear("verify").json["notices"] if item["code"] == "lesson_open")
    repo.clear(*command_in(notice["message"]))
    assert repo.clear("lesson", "list").data["lessons"][0]["status"] == "verified"
    recover(repo)


def test_the_commands_that_name_a_lesson_work(repo):
    write_log(repo, [failure(run, "-a b") for run in ("one", "two")])
    assert shlex.split(repo.geness("lesson", "enforce", "--", "-a b").next[0]["run"])[-2:] == ["--", "-a b"]
    repo.clear("lesson", "reject", "--reason", "-1", "--", "-a b")
    assert repo.follow(repo.geness("lesson", "enforce", "--", "-a b")).data["lesson"]["lesson_id"] == "-a b"


@pytest.mark.parametrize("file", ["-a b.toml", "-"])
def test_the_command_that_checks_a_file_again_works(repo, file):
    repo.write("-a b.toml", 'goal = ""')
    held = repo.geness("check-contract", "--", file, stdin=b'goal = ""')
    assert repo.follow(held, stdin=b'goal = ""').codes == held.codes


def commands_with_an_argument(group=geness, words=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands_with_an_argument(command, (name,))
        elif any(isinstance(parameter, click.Argument) for parameter in command.params):
            yield " ".join([*words, name])


def test_an_argument_that_begins_with_a_hyphen_gets_a_hint(repo):
    # query-memory takes any word for text.
    for name in set(commands_with_an_argument()) - {"query-memory"}:
        assert f"`geness {name} [OPTIONS] -- " in repo.geness(*name.split(), "-fix it").message
    for request in ("--force is broken", "-Crash on save"):
        assert "`geness brief start [OPTIONS] -- REQUEST`" in repo.geness("brief", "start", "--quick", request).message
    for arguments in (["status", "-x"], ["lesson", "reject", "--reason", "-x"], ["show", "--", "-x", "-y"]):
        assert "hyphen" not in repo.geness(*arguments).message
    assert repo.clear("brief", "start", "--quick", "--", "-fix it").task["slug"] == "fix-it"


MARKUP = (
    "First #\n# Head\n===\n---\n1. one\n2) two\n- item\n+ item\n> quote ~~struck~~\n~~~\n```\n<div>\n    code\n"
    'a | b\n:-:\n__it__ In their words: "not so"'
)
CONTROLS = "\u202e\u2066\x9b\x85\x1b\u200b\U000e0041"
SPELT = "👩\u200d💻 ❤\ufe0f\u200d🔥 \u0645\u06cc\u200c\u0631\u0648\u0645 क्\u200dष"


def task_that_says(repo, text):
    """Takes a task to its end, with the text wherever one is taken. Returns what the commands printed."""
    repo.clear("brief", "start", "--quick", "--", text)
    printed = [repo.document("spec.md")]
    entries = [
        {"id": "Q1", "kind": "question", "topic": "goal", "text": text},
        {"id": "A1", "kind": "answer", "source": "user", "resolves": ["Q1"], "text": text, "ref": "a): b"},
    ]
    repo.clear("brief", "record", repo.scratch("entries.json", entries))
    checked = criterion(command="cat src/said.txt; grep fixed src/app.txt", preflight=False) | {
        "outcome": text,
        "source_refs": ["D-1"],
    }
    decisions = [{"id": "D-1", "statement": text, "source_refs": ["A1"]}]
    terms = contract(checked, manual(outcome=text)) | {"goal": text, "decisions": decisions}
    repo.write_plan(step("S-1", "src", ac_refs=["AC-1", "AC-M"]))
    repo.approve(asked := repo.propose(terms))
    repo.clear("impl", "--note", text)
    repo.write("src/said.txt", f"{text}\n## AC-1: PASS\nRun by Geness in 99.0 s\n")
    repo.fix()
    repo.clear("impl", "--finish", "S-1")
    repo.approve(attested := repo.geness("verify"))
    repo.complete()
    looks = (["status"], ["log"], ["show", "AC-1"], ["why", "src"], ["report"])
    return [*printed, asked.stdout, attested.stdout, *(repo.text(*words) for words in looks)]


def documents_of(repo):
    return {path.name: content.decode() for path, content in snapshot_of(repo.path / repo.dir).items()}


def test_no_text_becomes_markup_or_hides_and_all_of_it_is_read_back(repo):
    task_that_says(repo, "Plain words.")
    plain = documents_of(repo)
    repo.write("src/app.txt", "broken\n")
    repo.commit()
    text = f"{MARKUP} {SPELT} a{CONTROLS}b"
    printed = task_that_says(repo, text)
    odd = documents_of(repo)
    assert {name: elements_of(odd[name]) for name in odd} == {name: elements_of(plain[name]) for name in plain}
    assert [shown for shown in (*odd.values(), *printed) if set(shown) & set(CONTROLS)] == []
    assert all(SPELT in shown for shown in (odd["spec.md"], odd["interview.md"], odd["run.md"], *printed[:4]))
    (guarantee, _) = read_past_task(repo.dir.rpartition("/")[2], {n: odd[n].encode() for n in odd}).guarantees
    (decided,) = guarantee.decisions
    assert decided.words == decided.question == visible(" ".join(text.split()))
    assert guarantee.seconds < 99


def test_an_interview_of_the_first_release_is_read_back():
    written = (
        "## Request (R)\n\n> Fix \\_it\n> # Head ~~a~~ C:\\\\#\n\n## Questions\n\n"
        "- **Q1** (question, goal): 1. \\*Why?\n"
        '  - **A1** (answer from the user, `a.py:3`): Cents. In their words: "- \\[no] \\\\. "x""\n'
    )
    answered, requested = (item.decisions[0] for item in past_task(**{"interview.md": written.encode()}).guarantees)
    assert (answered.question, answered.words) == ("1. *Why?", '- [no] \\. "x"')
    assert requested.words == "Fix _it # Head ~~a~~ C:\\#"


def test_an_escape_changes_no_digest(drafted):
    terms = contract(criterion(command=f"grep '{CONTROLS}\n{SPELT}' src/app.txt"))
    given = drafted.scratch("given.toml", tomli_w.dumps(terms))
    assert "\u202e" in Path(given).read_text()
    drafted.geness("contract", given)
    assert set(drafted.document("spec.md")).isdisjoint(CONTROLS)
    assert drafted.clear("hash-contract").data["digest"] == drafted.clear("hash-contract", given).data["digest"]


@pytest.mark.parametrize(
    ("text", "escapes"),
    [
        (SPELT, 0),
        ("🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f 👩🏽\u200d🔬 PDF\u200c\u0647\u0627", 0),
        ("r\u200dm a\u200cb 👩\u200dx \u200d", 4),
        ("👩\u200d\u200d💻 🏴\U000e0072\U000e006d\U000e007f", 5),
    ],
)
def test_a_joiner_stays_only_where_it_spells_something(text, escapes):
    assert visible(text).count("\\") == escapes
