"""What people and agents write stays text: in commands, in Markdown and on a terminal."""

import re
import shlex

import click
import pytest
from harness import contract, criterion, step
from lessons import RULE, failure, recover, stumble, write_log

from geness.entry.cli import geness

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
