"""A program that was written against a release's Python names keeps working."""

import pytest
from python_surface import break_of
from surface import RELEASED


@pytest.mark.parametrize("stored", sorted(RELEASED.glob("*/python.txt")), ids=lambda file: file.parent.name)
def test_every_name_is_there_and_takes_the_calls_that_it_took(stored):
    breaks = {line: break_of(line) for line in stored.read_text().splitlines()}
    assert {line: why for line, why in breaks.items() if why} == {}


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("geness.model.nowhere module", "gone"),
        ("geness.model.wording:unlisted function (names)", "gone"),
        ("geness.model.wording:listed function (most, names)", "positional"),
        ("geness.model.wording:listed function (names, most=6)", "default"),
        ("geness.model.wording:listed function (names, most=5, *, sort=False)", "no longer takes"),
        ("geness.model.wording:counted function (number)", "now needs"),
        ("geness.model.wording:listed class (names)", "no longer a class"),
        ("geness.model.lease:Lease.owner attribute", "gone"),
        ("geness.model.lease:Lease is Exception", "no longer a"),
        ("geness.model.limits:STEPS value str", "no longer a"),
        ("geness.model.lifecycle:State.PAUSED member 'paused'", "value"),
        ("geness.model.formats.text:Text tuple source content", "unpacks"),
    ],
)
def test_each_kind_of_break_is_seen(line, why):
    assert why in break_of(line)


def test_a_moved_module_is_one_module_under_both_names():
    import geness.model.report.graph
    import geness.worktree.comparison.files

    from geness.engine.task import observe as moved
    from geness.plumbing import observe

    assert observe is moved
    assert geness.model.report.graph.__name__ == "geness.features.report.graph"
    assert geness.worktree.comparison.files.language_of("a.py")


def test_the_names_that_geness_no_longer_uses_give_what_they_gave(tmp_path):
    from geness.plumbing.workspace import Workspace
    from geness.worktree.comparison.rust import split_tests

    from geness.hosts import claude, dialects, programs

    assert (dialects.SKILL_PREFIX["codex"], dialects.LONGEST_MESSAGE["claude"]) == ("$", 9_500)
    assert dialects.deny("No.")["hookSpecificOutput"]["permissionDecisionReason"] == "No."
    assert dialects.tell("Stop", user="Hello.") == {"systemMessage": "Hello."}
    fields = {"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": "/", "tool_input": {}}
    assert dialects.rewrite(dialects.Payload("codex", fields), "ls")["hookSpecificOutput"]["permissionDecision"]
    assert programs.TESTED_VERSIONS.keys() >= {"claude", "codex"}
    assert claude.settings_path({"CLAUDE_CONFIG_DIR": str(tmp_path)}) == tmp_path / "settings.json"
    assert split_tests(b"fn f() {}\n#[test]\nfn t() {}") == (b"fn f() {}\n", b"#[test]\nfn t() {}")
    assert not hasattr(dialects, "NO_SUCH_NAME")

    workspace = Workspace(tmp_path, {"HOME": str(tmp_path / "user"), "GENESS_HOME": str(tmp_path / "home")})
    workspace.root, workspace.epoch, workspace.surveyed = tmp_path / "repo", 3, ("basis", None)
    workspace.forget_tree()
    assert (workspace.writer.epoch, workspace.surveyed, workspace.relocated(f"{tmp_path}/repo/a")) == (3, None, "./a")
