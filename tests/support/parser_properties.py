"""What must hold of each parser that Geness has, whatever it is given. Hypothesis and fuzz/run.py both drive these."""

import ast
import doctest
import json
import os
import re
import shlex
import subprocess
import tomllib
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import sample_tests
from geness.model.check_scripts import check_scripts
from geness.model.contract import Contract, Criterion, Mechanical
from geness.model.digest import contract_digest
from geness.model.evidence import Verdict
from geness.model.imports.draft import Origin, draft_of
from geness.model.imports.reader import read_source
from geness.model.observation import judge_observation, transcript, was_run
from geness.model.output import excerpt, failure_fingerprint, plain
from geness.model.roles import role_of
from geness.model.shell import cannot_fail
from geness.model.shell_rule import shell_denial
from geness.model.verdict import Run, judge
from geness.plumbing.imports import drafted_documents
from geness.worktree.comparison.files import Before, Edit, compare
from harness import CHECKOUT
from markdown_it import MarkdownIt
from saved_forms import CONTRACT, EVENTS, LEDGER, PLAN, imported_texts, json_lines
from situations import approved

from geness.engine.install import any_agent
from geness.engine.workspace.language import read_translation
from geness.hosts.claude import sandbox as claude_sandbox
from geness.hosts.codex import sandbox as codex_sandbox
from geness.hosts.dialects import HOSTS, Payload
from geness.hosts.gemini import sandbox as gemini_sandbox
from geness.hosts.headless import HEADLESS
from geness.hosts.streams import Stream
from geness.model import scope
from geness.model.confinement import rules
from geness.model.confinement.advice import Surroundings, advice_for
from geness.model.confinement.limits import Access, Limits, Places
from geness.model.documents import drafts, markdown
from geness.model.documents.interview import interview
from geness.model.formats import readers
from geness.model.formats.blocks import blocks_named, fenced, with_block
from geness.model.formats.syntax import dump_json, load_json, load_toml
from geness.model.formats.text import Text, decode, with_newlines
from geness.model.guarantees.following import Moves
from geness.model.guarantees.imports import ChangedModules
from geness.model.guarantees.reading import read_past_task
from geness.model.guarantees.words import words_in
from geness.model.hollow.code import HollowCode
from geness.model.languages.language import UnparsedError, if_python_reads_it
from geness.model.languages.layout import why_not_layout
from geness.model.languages.registry import language_of
from geness.model.limits import STEPS
from geness.model.memory import paths
from geness.model.memory.evaluator import evaluate
from geness.model.memory.events import line_of, read_events
from geness.model.memory.words import query_words
from geness.model.record import Record, RecordedFile, RecordedMove, read_record, record_body
from geness.model.redaction import redact, without_system_paths
from geness.model.result import Refusal
from geness.model.runners.commands import is_one_program, is_one_runner, may_start_tests
from geness.model.runners.reports import placed, read_session
from geness.model.runners.settings import runner_settings
from geness.model.shell_words import OPERATORS, tokens_of, unquoted
from geness.model.shortcuts.reading import Versions
from geness.model.shortcuts.search import Search
from geness.model.spec import bash
from geness.model.spec.ledger import Entry, request_entry
from geness.model.spec.own_commands import own_commands
from geness.model.spec.plan_gate import plan_reasons
from geness.model.strength.choice import in_order
from geness.model.testguard.doctests import doctest_changes
from geness.model.wording import shortened, visible
from geness.worktree.capture import Capture
from geness.worktree.junit import read_cases


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: list[bytes]


TARGETS: dict[str, Target] = {}


def target(*seeds):
    def register(check):
        TARGETS[check.__name__] = Target(check, [seed if isinstance(seed, bytes) else seed.encode() for seed in seeds])
        return check

    return register


def attempt(read, *arguments):
    """None for a refusal, which must be one that a user can be shown."""
    try:
        return read(*arguments)
    except Refusal as refusal:
        reasons = refusal.result.reasons
    assert reasons
    for reason in reasons:
        assert reason.code in ("invalid_input", "limit_exceeded", "format_too_new")
        assert reason.message.endswith((".", "?"))
    return None


def picked(choices, data):
    """The first byte picks a choice. Returns that, and the other bytes."""
    return choices[sum(data[:1]) % len(choices)], data[1:]


def numbered(contents):
    """Seeds for a target that uses `picked`."""
    return [bytes([at]) + (one if isinstance(one, bytes) else one.encode()) for at, one in enumerate(contents)]


@cache
def scratch():
    return TemporaryDirectory()


def saved(name, content):
    (path := Path(scratch().name, name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def text_of(data):
    return data.decode(errors="replace")


@target(fenced("toml geness:contract", CONTRACT), "# A\r\n~~~~\n```toml geness:receipt\n~~~~\n  ``` toml geness:plan\n")
def blocks(data):
    if (text := attempt(decode, data, "spec.md")) is None:
        return
    assert text.encoded() == data
    signed = with_block(text, "receipt", 'digest = "a"\n')
    assert with_block(signed, "receipt", 'digest = "a"\n') == signed
    for name in ("contract", "plan"):
        before, after = ([block.body for block in blocks_named(one, name)] for one in (text, signed))
        assert before == after
    body = with_newlines(text.content).strip("\n") + "\n"
    assert [block.body for block in blocks_named(Text("", fenced("toml geness:plan", body)), "plan")] == [body]
    # Outside lists, quotes and HTML, a Markdown viewer shows the block that Geness reads.
    if len(data) < 2000 and not re.search(r"[^ -~\n]|[-+*<>]|\d[.)]|\]:", text.content):
        fences = (token for token in MarkdownIt().parse(text.content) if token.type == "fence")
        shown = [token.content.rstrip() for token in fences if token.info.split() == ["toml", "geness:contract"]]
        assert set(shown) <= {block.body.rstrip() for block in blocks_named(text, "contract")}


def depth_of(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else 1 + max(map(depth_of, inner), default=0)


@target(
    CONTRACT, PLAN, json.dumps(tomllib.loads(CONTRACT)), json.dumps(LEDGER, indent=1), json_lines(LEDGER),
    "retention_days = 3\n", '{"project_id": "a", "schema_version": 1}', "a = ['''x'''', \"\"\"y\"\"\"\", [[[1]]]] # [",
)  # fmt: skip
def formats(data):
    if (text := attempt(decode, data, "stdin")) is None:
        return
    if (value := attempt(load_json, text.content, "a")) is not None:
        assert depth_of(value) <= 32
    attempt(load_toml, text.content, "a")
    for read in (readers.read_plan, readers.read_entries, readers.read_config, readers.read_project):
        attempt(read, text)
    if contract := attempt(readers.read_contract, text):
        for body in (readers.toml_of(contract), readers.block_body(text, "contract", contract)):
            stored = with_block(Text("spec.md", "# Title\r\n"), "contract", body)
            assert contract_digest(readers.read_contract(stored)) == contract_digest(contract)


_PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b c.py\n@@\n-x\n+y\n*** Delete File: d\n*** End Patch\n"


_GEMINI = {"hook_event_name": "BeforeTool", "session_id": "s", "cwd": "/"}
_GEMINI_CALLS = (
    _GEMINI | {"tool_name": "replace", "tool_input": {"file_path": "@/tmp/a", "old_string": "", "new_string": "b"}},
    _GEMINI | {"tool_name": "run_shell_command", "tool_input": {"command": "cd a && geness verify"}},
    _GEMINI | {"hook_event_name": "BeforeAgent", "prompt": "/geness:approve"},
)


@target(
    _PATCH,
    *map(json.dumps, _GEMINI_CALLS),
    *(path.read_bytes() for path in sorted(CHECKOUT.glob("fixtures/payloads/*/*.json"))),
)
def payloads(data):
    with suppress(ValueError, RecursionError):
        for host in HOSTS:
            payload = Payload(host, json.loads(data))
            assert (payload.typed_answer() or ("approve",))[0] in ("approve", "reject")
            assert "agent_id" not in payload.fields or not (payload.typed_answer() or payload.is_users_message())
            assert all(path and isinstance(path, str) for path in payload.written_paths() or ())
            payload.shell_command(), payload.sends_a_message(), payload.may_be_sent_back()
    with suppress(ValueError, RecursionError):
        payload = Payload("gemini", json.loads(data))
        assert not payload.cwd.startswith("/") or all(map(os.path.isabs, payload.written_paths() or ()))
        if command := payload.shell_command():
            added = payload.dialect.in_session(payload.session, command, is_plain=False).removesuffix(command)
            assert shlex.split(added) in ([], ["export", f"GEMINI_SESSION_ID={payload.session};"])

    def written(patch):
        fields = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/", "tool_name": "apply_patch"}
        return Payload("codex", fields | {"tool_input": {"command": patch}}).written_paths()

    text = text_of(data).replace("\0", "")
    assert written(f"{text}\n*** Delete File: last")[-1] == "last"
    added = "".join(f"+{line}\n" for line in text.split("\n"))
    assert written(f"*** Begin Patch\n*** Add File: only\n{added}*** End Patch") == ["only"]


@target(
    "pytest -q || true", "cd a && FOO=1 bash -c 'make -C b test' 2>&1 | tee log", "git -C x clean -fd # gone",
    'if [ -f "$(pwd)/a" ]; then exit 0; else { echo \\"; }; fi', "cat <<'E' > f\ngit push\nE\nnpm run test",
    "sudo -u a env A=b timeout 5 sed -i s/a/b/ f; (set +e; ./check.sh) &",
)  # fmt: skip
def shell(data):
    def denial(command):
        return shell_denial(command, (), lambda path: path == "home", HOSTS)

    command = text_of(data)
    tokens, is_whole = tokens_of(command)
    denial(command)
    if is_whole and not re.search(r"[^ -~]|[#$`]", command) and OPERATORS.isdisjoint(tokens):
        assert list(map(unquoted, tokens)) == shlex.split(command)
    assert [unquoted(token) for token in tokens_of(shlex.quote(command))[0]] == [command]
    # A quoted text that holds a whole here-document is read as one, as `"$(cat <<END ...)"` must be.
    if "<<" not in command or "\n" not in command:
        assert denial(f"echo {shlex.quote(command)}") is None
        assert denial(f"echo {shlex.quote(command)}\ngit push")
        assert denial(f"echo a{shlex.quote(command)}>home")
    assert denial("echo a" + re.sub("[ -~]", "", command) + "; git push")
    assert not cannot_fail(Mechanical(f"grep {shlex.quote(command)} file"))
    cannot_fail(check := Mechanical(command))
    terms = Contract(acceptance_criteria=(Criterion("AC-1", mechanical=check),))
    files = dict.fromkeys(("check.sh", "a/b/Makefile", "package.json", "/check.sh", "../check.sh"), command)
    assert not any(path.startswith(("/", "../")) for path in check_scripts(terms, files.get))


def matches_by_regex(pattern, path):
    wild = {"?": "[^/]", "*": "[^/]*"}
    parts = (
        "(?:.*/)?"
        if re.fullmatch(r"\*\*+", part)
        else re.sub(r"(?s)\*\*+|.", lambda at: ".*" if at[0][1:] else wild.get(at[0]) or re.escape(at[0]), part) + "/"
        for part in scope.segments(pattern)
    )
    return bool(re.match("".join(parts), unicodedata.normalize("NFC", path) + "/", re.DOTALL))


@target(
    "src/**/*.py\nsrc/a/b.py", "./app/[id]/\napp/[id]/page.tsx", "a?*b**c\naxyb/c/d", "**\n.git/x", "é\né/a_test.go"
)
def patterns(data):
    pattern, _, path = text_of(data).partition("\n")
    path = "/".join(scope.segments(path[:255])) or "a"
    is_match = scope.matches([pattern], path)
    if pattern.strip() and pattern.count("*") < 6 and len(path) < 60:
        assert is_match == matches_by_regex(pattern, path)
    assert not is_match or scope.matches([pattern], f"{path}/below")
    assert not scope.in_scope([pattern], [pattern], path)
    assert not path.strip() or scope.matches([path], path)
    assert not is_match or re.search("[*?]", path) or "." not in path or paths.touch([pattern], [path])
    role_of(path), paths.named_in(pattern), paths.folder_of(pattern)


_ANSWER = {"verdict": "PASS", "observed": "It works.", "commands": ["ls"]}
_CLAUDE = [
    {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "ls"}}]}},  # noqa: E501
    {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": [{"text": "a"}]}]}},
    {"type": "result", "structured_output": _ANSWER, "total_cost_usd": 0.1, "usage": {"input_tokens": 1}},
]  # fmt: skip
_RAN = {"type": "command_execution", "command": "bash -lc 'cd a && ls'", "exit_code": 0, "aggregated_output": "a"}
_CODEX = [
    {"type": "item.completed", "item": _RAN},
    {"type": "item.completed", "item": {"type": "agent_message", "text": json.dumps(_ANSWER)}},
    {"type": "turn.completed", "usage": {"output_tokens": 2}},
]


@target(json_lines(_CLAUDE), json_lines(_CODEX), '{"type": "turn.failed", "error": {"message": "\\ud800"}}\n')
def streams(data):
    for host in HEADLESS:
        whole, cut = Stream(host), Stream(host)
        whole.add(data + b"\n")
        for at in range(0, len(data) + 1, 7):
            cut.add((data + b"\n")[at : at + 7])
        said = [(one.seen, repr(one.answer), one.actions, one.error, one.noise) for one in (whole, cut)]
        assert said[0] == said[1]
        judgement = judge_observation(whole.answer, whole.seen, ())
        if judgement.verdict is not Verdict.INDETERMINATE:
            assert whole.seen
            assert all(was_run(command, whole.seen) for command in whole.answer["commands"])
        # All of these are stored.
        f"{judgement.detail}{whole.error}{transcript(whole.seen)}".encode()
        assert all(0 <= (count or 0) < 2**53 for count in (whole.input_tokens, whole.output_tokens))


_KIRO_SPECS = ("note-export", "lost-title")


@target(
    *(text.content for name in ("001-export", "add-export") for text in imported_texts(name).values()),
    # One text is every file, so a seed needs both the criteria and the tasks that cite them.
    *("\n".join(text.content for text in imported_texts(name).values()) for name in _KIRO_SPECS),
)
def imports(data):
    if (text := attempt(decode, data, "spec.md")) is None:
        return
    origin = Origin("change", "change", True, ())
    kiro = ("requirements.md", "tasks.md"), ("bugfix.md", "tasks.md")
    for names in (("spec.md", "tasks.md"), ("proposal.md", "specs/a/spec.md", "design.md"), *kiro):
        source = attempt(read_source, "change", dict.fromkeys(names, text))
        if draft := source and attempt(draft_of, source, origin):
            assert not any(entry.is_users for entry in draft.entries)
            assert len({entry.id for entry in draft.entries}) == len(draft.entries)
            assert not list(plan_reasons(draft.plan, draft.contract)) or len(draft.plan.steps) == STEPS
            if len(data) < 20_000:
                stored = readers.read_contract(decode(drafted_documents(source, origin, draft)["spec.md"], "spec.md"))
                assert len(stored.acceptance_criteria) == len(draft.contract.acceptance_criteria)
                assert not any(criterion.mechanical for criterion in stored.acceptance_criteria)


@target(json_lines(EVENTS), json.dumps(EVENTS, indent=1), json.dumps({"events": EVENTS}), '한글을 camelCase "OR" *')
def memory(data):
    text = text_of(data)
    assert all(term.isalnum() for word in query_words(text) for term in word)
    if events := attempt(read_events, text, "events"):
        assert read_events("\n".join(map(line_of, events)), "log") == events
        assert evaluate(events + events) == evaluate(events)


_SECRET = "made-up pass phrase"
_KEY = "ghp_" + "Zq7x" * 9


@target(
    "E   assert 1 == 2\nFAILED tests/test_a.py::test_b - x\n=== 1 failed, 2 passed in 0.1s ===\n",
    "not ok 1 - a\n  error: |-\n    x\n\u2716 b (1.5ms)\n  TypeError: c\n      at /tmp/a.js:1:2\n",
    "=== RUN   A\n    a_test.go:1: x\n--- PASS: A (0s)\n--- FAIL: B\n---- c stdout ----\nthread 'c' panicked at a\nb\n",
    "\x1b[31mtoken=abc12345\x1b[0m\r\n\x1b]8;;http://a:b@c\x07 Bearer a1b2c3d4 -----BEGIN PRIVATE KEY-----\nsk-a eyJa.",
    "Ran 1 test in 1s\n\nOK (skipped=1)\n 0 passing\nok  a 1s\n= 1 skipped, 2 warnings in 1s /usr/lib/a",
)
def output(data):
    def captured(printed, size):
        capture = Capture(["needle"], {"API_TOKEN": _SECRET})
        for at in range(0, len(printed), size):
            capture.add(printed[at : at + size])
        return capture.text(), capture.seen()

    printed = b"\n".join([data, f"{_SECRET} {_KEY} needle".encode(), data])
    text, seen = captured(printed, len(printed))
    assert (text, seen) == captured(printed, 5)
    assert (_SECRET in text, "Zq7x" * 9 in text, seen) == (False, False, {"needle"})
    assert _SECRET not in redact(f"{text_of(data)}{_SECRET}", [_SECRET])
    assert len(excerpt(text, passed=False)) < 3000
    judge(Mechanical("x"), Run(0, False, 0, text, seen), written=(), missing_artifacts=(), report=None)
    without_system_paths(text)
    assert not re.search("[\0-\x1f\x7f\u202e]", visible(text))
    timed = [f"{plain(text_of(data))}\nE   in {moment}" for moment in ("0.5s /tmp/a1", "12.25s /tmp/b2")]
    assert failure_fingerprint("exit_code", timed[0]) == failure_fingerprint("exit_code", timed[1])


_SOURCES = {path: content.encode() for path, content in sample_tests.FILES.items()}
_PATHS = sorted(_SOURCES)


@target(*numbered(map(_SOURCES.get, _PATHS)))
def comparison(data):
    path, content = picked(_PATHS, data)

    def changes(old, new):
        files = _SOURCES | {path: old}
        return compare({path: Edit(old, new)}, Before(_PATHS, files.get)).changes

    assert not changes(content, content)
    for old, new in ((_SOURCES[path], content), (content, _SOURCES[path])):
        assert all(change.sentence and change.key for change in changes(old, new))


_HIDDEN = "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_TERMS = """\
goal = "a"
decisions = [{ id = "D-1", statement = "b", source_refs = ["A1"] }]
acceptance_criteria = [
  { id = "AC-1", outcome = "c", source_refs = ["D-1"], mechanical = { command = "pytest tests/test_a.py" } },
  { id = "AC-2", outcome = "d", manual = { procedure = "e" } },
]
"""
_DIGEST = contract_digest(readers.read_contract(Text("a.toml", _TERMS)))
_RECEIPT = approved().task.contract_receipt
_RECORD = Record(
    *("1a2b3c4d", "COMPLETED", "2026-01-01T00:00:00Z", _DIGEST),
    files=(RecordedFile("tests/test_a.py", "verified", "fab", tests=("test_b",)), RecordedFile("é%", "adopted")),
    moves=(RecordedMove("tests/a.py::b", "tests/c.py::d"),),
)


def interview_of(text):
    """The text is the request, a question, an answer, and where that answer came from."""
    question = Entry("Q1", "question", text)
    answer = Entry("A1", "answer", text, source="user", resolves=("Q1",), ref=text)
    return interview(approved().task, [request_entry(text), question, answer])


_FOLDER = {
    "spec.md": fenced("toml geness:contract", _TERMS)
    + fenced("toml geness:receipt", drafts.receipt_body(_RECEIPT).replace(_RECEIPT.digest, _DIGEST)),
    "run.md": fenced("toml geness:record", record_body(_RECORD)),
    "interview.md": interview_of("Why?"),
    "verification.md": "## AC-1: PASS\n\nRun by Geness in 1.5 s, then.\n\n- **AC-2: PASS.** d\n",
}


def past_task(**replaced):
    return read_past_task("a--1a2b3c4d", {name: text.encode() for name, text in _FOLDER.items()} | replaced)


def elements_of(document):
    """What a Markdown viewer makes of it, but for the text."""
    tokens = MarkdownIt().enable("table").parse(document)
    inner = (child for token in tokens for child in token.children or ())
    return [token.type for token in (*tokens, *inner) if token.type not in ("text", "softbreak")]


@target(
    "Fix it #\n# Head\n===\n1. a\n- b\n> c\n~~~\n```\n<div>\na | b\n:-:\n[a]: b\n",
    '__a__ *b* ~~c~~ ![d](e) &amp; `f`): \\ In their words: "g"',
    'a\u202e\x9b\x1b 👩\u200d💻 \u0645\u200c\u0631 \U000e0041 """ \'',
)
def documents(data):
    text = text_of(data).strip() or "a"
    written, said = interview_of(text), shortened(visible(" ".join(text.split())), 600)
    assert not re.search(_HIDDEN, written + dump_json(text) + readers.toml_value(text))
    assert json.loads(dump_json(text)) == tomllib.loads(f"a = {readers.toml_value(text)}")["a"] == text
    first, second = past_task(**{"interview.md": written.encode()}).guarantees
    assert (first.decisions[0].words, first.decisions[0].question) == (said, said)
    assert second.decisions[0].words.split() == said.split() or len(said) > 500 or "\n" in text
    if len(data) < 2000:
        assert set(elements_of(written)) == set(elements_of(_FOLDER["interview.md"]))
        assert elements_of(written).count("heading_open") == 3
        line = markdown.inline(text)
        for frame in ("{}", "a\n{}", "- {}", "# {}", "| a |\n| - |\n| {} |"):
            assert elements_of(frame.format(line)) == elements_of(frame.format("a"))
        shown = "".join(child.content for child in MarkdownIt().parse(f"# {line}")[1].children)
        assert shown == visible(" ".join(text.split()))


@target(*numbered(_FOLDER.values()))
def past_tasks(data):
    name, content = picked(list(_FOLDER), data)
    if task := attempt(lambda: past_task(**{name: content})):
        # No edit to a folder makes Geness run what was not approved, or read outside the project.
        assert [item.criterion.check and item.command for item in task.guarantees] == ["pytest tests/test_a.py", None]
        assert not any(path[0] == "/" or ".." in path.split("/") for item in task.guarantees for path in item.files)
        assert all(0 <= item.seconds < 10**9 for item in task.guarantees)
    printed = f"## AC-1: PASS\n\nRun by Geness in 1.5 s\n\n{markdown.block(text_of(content))}\n"
    assert [item.seconds for item in past_task(**{"verification.md": printed.encode()}).guarantees] == [1.5, 0]


@target(_FOLDER["run.md"], b'a\xff%41/\n```"b')
def record(data):
    def reread(value):
        return read_record(Text("run.md", fenced("toml geness:record", record_body(value)).encode().decode()))

    if read := attempt(read_record, Text("run.md", text_of(data))):
        assert reread(read) == read
    path = "/".join(f"a{part}" for part in os.fsdecode(data.replace(b"\0", b"")).split("/"))
    made = Record("a", "COMPLETED", "b", files=(RecordedFile(path, "verified", tests=(path,)),))
    assert reread(made) == made


@target(
    "cd tests && pytest -q 'test_a.py::test_b' -k test_b ./test_a.py\0tests/a b.py",
    "python -m unittest tests.test_a.test_b; go test ./tests/... -run=^test_b$\0-x/test_c.py",
    'cargo test test_b | tee "$(pwd)/tests/test_a.py" # tests\0t/test_$(a).py',
)
def following(data):
    def operators(command):
        return [token for token in tokens_of(command)[0] if token in OPERATORS]

    command, _, new = text_of(data).partition("\0")
    new = "/".join(scope.segments(new.replace("\0", ""))) or "a"
    assert all(unquoted(command[word.start : word.end]) == word.text for word in words_in(command))
    guarantee = past_task().guarantees[0]._replace(command=command)
    assert Moves([("\0/test_z.py", new)], bool).followed(guarantee).command == command
    for move in (("tests/test_a.py", new), ("tests/test_a.py::test_b", f"tests/test_a.py::{new}")):
        followed = Moves([move], lambda _: False).followed(guarantee, "by")
        assert not followed.ended_by
        # A name is never run.
        assert not tokens_of(command)[1] or operators(followed.command) == operators(command)
    deleted = Moves([("tests/test_a.py", "")], lambda _: False).followed(guarantee, "by")
    assert deleted.ended_by or "tests/test_a.py" not in (word.place for word in words_in(deleted.command))


@target(
    "from a import (\n b,\n c)\nimport d\n",
    "const a = require('./b');\nimport {c} from \"d\"\npub use e::f;\n#include <g>",
)
def imported_modules(data):
    changed = ChangedModules(["src/rates.py", "lib/tax/index.js"])
    assert not changed.are_used_by("a.py", data) or re.search(b"rates|tax", data)
    for line in (b"from src import rates", b"const a = require('../tax')"):
        assert changed.are_used_by("a.py", b"\n".join([line, data]))
        assert changed.are_used_by("a.py", b"\n".join([data, line]))


_SESSION = {"tests": [["/root/a/test_b.py", "c", "failed"]], "status": 1, "trouble": "", "whole": True}
_JUNIT = (
    '<testsuites><testsuite><testcase classname="a.test_b.C" name="d" file="/root/a/test_b.py"><failure/></testcase>'
    '<testcase name="a.test_b"><error message="collection failure"/></testcase></testsuite></testsuites>'
)


@target(
    json_lines([{"runner": "pytest"}, _SESSION]),
    _JUNIT,
    "\n".join(map(json.dumps, [{"runner": "\ud800"}, _SESSION | {"trouble": "\ud800"}])),
)
def runner_reports(data):
    if session := read_session(text_of(data), ["/root"]):
        # All of these are stored, or shown.
        f"{session.runner}{session.trouble}".encode()
        assert all(f"{test.file}{test.name}".isprintable() for test in session.tests)
        assert not read_session(text_of(data).partition("\n")[0], []).is_whole
    if cases := read_cases([saved("report.xml", data)]):
        results = placed(cases, ["a/test_b.py", "c/test_b.py"], ["/root"])
        assert [result.outcome for result in results] == [case.outcome for case in cases]
        assert all(f"{test.file}{test.name}".isprintable() for test in results)


@target(
    "cd a && PYTHONPATH=src:$B uv run pytest -q 2>&1 | tee é",
    'f() { (exit 1); }; [[ -f a ]] && ((1 > 2)) & for a in b; do PATH="c" npm run test; done',
    "cat <<E\n$(PYTHONPATH=a; (b))\nE\nif ! [[ a ]]; then (c) > d; fi # e",
)
def check_commands(data):
    command = text_of(data).replace("\0", "")
    programs = bash.simple_commands(command)
    assert all(name in command for name in bash.programs_of(command))
    assert not is_one_runner(command) or (is_one_program(command) and may_start_tests(command))
    # No program's name begins with an escaped sign.
    assert not (is_one_program(command) and is_one_program(f"make\n{command}")) or re.search(r"(?m)^\\\W", command)
    assert bash.with_prefixes(command, {"PYTHONPATH": "\0"}).replace("\0", "") == command
    rewritten = bash.for_old_bash(command)
    if rewritten != command and len(bash.simple_commands(rewritten)) <= len(programs):
        # The grammar reads more than bash does, and less.
        assert is_bash(rewritten) == is_bash(command)


def is_bash(command):
    return subprocess.run(["bash", "-n"], input=command.encode(), capture_output=True).returncode == 0


_MANIFESTS = {
    "package.json": '{"packageManager": "pnpm@9", "scripts": {"test": "jest", "lint": "a --fix"}, "jest": {"a": [1]}}',
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n[tool.mypy]\nfiles = ["a"]\n[tool.ruff]\n',
    "Cargo.toml": '[package]\nautotests = false\n[[test]]\nname = "a"\nharness = false\n[workspace]\n',
    "setup.cfg": "[tool:pytest]\naddopts = -q\n; a\n[flake8]\n",
    "vite.config.js": "export default {\n  // a\n  test: { include: ['a'] } }\n",
    "Makefile": "A := b\ntest lint: c\n\tpytest\ntypecheck:\n",
}


@target(*numbered(_MANIFESTS.values()))
def manifests(data):
    name, content = picked(list(_MANIFESTS), data)
    text = text_of(content)
    steering = runner_settings(name, text, ["lint"])
    steering.encode()
    if steering != text:
        assert runner_settings(name, f"\n{text}\n", ["lint"]) == steering
    for purpose, command in own_commands([name], lambda file: text * (file == name)):
        assert purpose in ("tests", "lint", "types")
        assert re.fullmatch(r"(?:pytest|ruff|flake8|mypy|pyright|npm|pnpm|yarn|bun|cargo|make)[a-zD:. -]*", command)


_PROGRAMS = {
    "src/a.py": (
        '"""A."""\nimport os\nN = 1\n\nclass A(B):\n    @property\n    def size(self) -> int:\n        return 5\n\n'
        "def f(a, b=2):\n    # Why.\n    if a < 3:\n        g(a)  # noqa\n    try:\n        yield {3: 2}[a]\n"
        "    except Exception:\n        pass\n    return 'a'\n"
    ),
    "src/a.ts": (
        "import b from './b';\nexport const N = 1;\nexport class A { size(): number { return 5; } }\n"
        "export default function f(a: number) {\n  // @ts-ignore\n  if (a < 3) { g(a); }\n"
        "  switch (a) { case 3: return 2; }\n  return [a,];\n}\nconst h = (a) => `b${a}`;\n"
    ),
    "src/a.jsx": "module.exports = { f(a) { if (a > 1) throw new Error('todo'); return <b c='d'> e </b>; } };\n",
    "a.go": (
        'package a\n\nimport "fmt"\n\nconst N = 1\n\ntype A struct{ b int }\n\nfunc (a *A) F(c int) (int, error) {\n'
        "\tif c < 3 { //nolint\n\t\tfmt.Println(c)\n\t}\n\treturn 2, nil\n}\n"
    ),
    "src/a.rs": (
        "use b::C;\nconst N: u8 = 1;\nstruct A { b: u8 }\nimpl A {\n    #[allow(unused)]\n"
        "    pub fn f(&self, a: u8) -> Option<u8> {\n        if a < 3 { g(a); }\n"
        "        match a { 3 => Some(2), _ => todo!() }\n    }\n}\n#[cfg(test)]\nmod tests { #[test] fn a() {} }\n"
    ),
}
_PROGRAM_SEEDS = numbered(_PROGRAMS.values())


def versions_of(data):
    """Returns a path, what the file held, and what it holds now."""
    path, new = picked(list(_PROGRAMS), data)
    return path, _PROGRAMS[path].encode(), new


def parses(path, source):
    """Python's grammar in tree-sitter takes much that Python does not."""
    with suppress(UnparsedError), if_python_reads_it():
        return bool(language_of(path).parse(source) and (not path.endswith(".py") or ast.parse(source)))
    return False


@target(*_PROGRAM_SEEDS)
def hollow(data):
    path, old, new = versions_of(data)
    for versions in ((old, new), (None, new), (new, old)):
        code = HollowCode({path: versions})
        assert not (code.unread and parses(path, new))
        for options in ({}, {"emptied": True, "silenced": True}, {"blanks_values": True, "returns_other": True}):
            made = code.version(**options).files.get(path) or b""
            # One that does not even parse fails every test, and proves none.
            assert parses(path, made) or not parses(path, new), made


_STUBS = {
    "py": "def zz(a):\n    raise NotImplementedError\n",
    "ts": "function zz(a) { throw new Error('not implemented'); }\n",
    "jsx": "function zz(a) { throw new Error('not implemented'); }\n",
    "go": 'func zz(a int) int { panic("not implemented") }\n',
    "rs": "fn zz(a: u8) -> u8 { todo!() }\n",
}
_JUDGES = {
    "tests/test_a.py": b"def test_a():\n    assert f(3) == 2\n",
    "a.test.ts": b"it('a', () => expect(f(3)).toBe(2))",
}
_LINTED = {
    "pyproject.toml": '[tool.ruff.lint]\nignore = ["E1"]\n[tool.mypy]\nstrict = true\n',
    "tsconfig.json": '{"compilerOptions": {"strict": true}, // a\n "exclude": ["b"]}',
    "eslint.config.js": "export default [{ rules: { 'no-undef': 'off' }, ignores: ['a'] }];\n",
    ".golangci.yml": "linters:\n  disable:\n    - errcheck\n",
    "setup.cfg": "[flake8]\nignore = E1,\n  E2\n",
    "tests/test_b.py": "@patch('a.f', return_value=2)\ndef test_b(f):\n    assert a.f(3) == 2\n",
}


@target(*numbered((_PROGRAMS | _LINTED).values()))
def shortcuts(data):
    def signs(old, new):
        files = _JUDGES | {path: new}
        return Search(Contract(), {path: Versions(old, new)}, files, files.get).signs()

    (path, seed), content = picked(list((_PROGRAMS | _LINTED).items()), data)
    assert not signs(content, content)
    for old, new in ((seed.encode(), content), (None, content), (content, seed.encode())):
        for sign in signs(old, new):
            assert sign.path == path
            assert 0 <= sign.line <= len(new.splitlines()) + 1
            f"{sign.what}{sign.code}{sign.key}".encode()
    stubbed = f"\n{_STUBS.get(path.rpartition('.')[2])}".encode()
    if path in _PROGRAMS and parses(path, content) and parses(path, content + stubbed) and b"zz" not in content:
        assert any(sign.holds for sign in signs(content, content + stubbed))


@target(*_PROGRAM_SEEDS)
def wrong_versions(data):
    path, old, new = versions_of(data)
    assert not list(in_order({path: Versions(new, new)}))
    for before in (old, None):
        for mutant in islice(in_order({path: Versions(before, new)}), 8):
            # One that is not wrong would survive every test.
            assert why_not_layout(path, new, mutant.content)
            function = mutant.changed.function
            assert mutant.content.startswith(new[: function.start_byte])
            assert mutant.content.endswith(new[function.end_byte :])
            assert 1 <= mutant.line <= new.count(b"\n") + 1


@target(*_PROGRAM_SEEDS)
def layout(data):
    def letters(source):
        return re.sub(r"[^a-z]", "", unicodedata.normalize("NFKC", source.decode()).lower())

    path, old, new = versions_of(data)
    why = why_not_layout(path, old, new)
    assert bool(why) == bool(why_not_layout(path, new, old))
    # An escape or a string's prefix may be spelt anew.
    assert why or sorted(letters(old)) == sorted(letters(new)) or re.search(rb"\\|(?i:[ur]['\"])", new)
    if parses(path, new) and not new.startswith((b"#!", b"\xef\xbb\xbf")):
        assert why_not_layout(path, new, b"\n\n" + new) is None
        assert why_not_layout(path, new, f"{new.decode()}\n{_STUBS[path.rpartition('.')[2]]}".encode())


# A file's frame, its last assertion, and a seed for what comes before that.
_SPELLINGS = {
    "test_a.py": (
        "def test_a(self):\n    {}\n    assert last() == {}\n",
        "got = f('%s: %r' % (a, b), '{0}{n:3}'.format(a, n=set([1]))); print(got); self.assertRaises(E, f, 1)",
    ),
    "a.test.js": (
        "it('a', () => {{\n{}\nexpect(last()).toBe({})\n}})\n",
        "var a = 'b' + c; expect(a).to.equal(`d`); assert.strictEqual(f(function () { return 1 }), 1, 'e');",
    ),
    "a_test.go": (
        "package a\nfunc TestA(t *testing.T) {{\n{}\nrequire.Equal(t, last(), {})\n}}\n",
        'var a interface{} = f(); if got := g(a); got != 1 { t.Errorf("%d", got) }; for i := 0; i < 3; i++ { h(i) }',
    ),
    "tests/a.rs": (
        "#[test]\nfn a() {{\n{}\nassert_eq!(last(), {});\n}}\n",
        'let a = format!("{}", b); assert!(a == c, "d"); assert_eq!(f(&a).unwrap(), true); println!("{a}");',
    ),
}


@target(*numbered(seed for _, seed in _SPELLINGS.values()))
def spellings(data):
    def changes(old, new):
        return compare({path: Edit(old, new)}, Before([path], {path: old}.get)).changes

    (path, (frame, _)), body = picked(list(_SPELLINGS.items()), data)
    old, altered = (frame.format(text_of(body), number).encode() for number in (1, 2))
    if parses(path, old):
        assert not changes(old, b"\n" + old)
        # No spelling of what comes first hides a change to what follows, while that is still in the test.
        is_in_the_test = not re.search(
            rb"[\n\r\f]" if path.endswith(".py") else rb"/\*", body
        ) and not leaves_its_block(body)
        assert changes(old, altered) or not is_in_the_test


def leaves_its_block(body):
    return any(body[:at].count(b"}") > body[:at].count(b"{") for at in range(min(len(body), 2000) + 1))


_DOCUMENTED = {
    "README.md": "A\n\n>>> f(1,\n...   2)  # doctest: +ELLIPSIS\n3\n>>> a = 1\n\n```\n>>> g()  # doctest: +SKIP\n```\n",
    "a.py": 'class A:\n    def f(self):\n        """A.\n\n        >>> f(1)\n        2\n        """\n',
    "a.rs": '/// ```should_panic\n/// # use a::b;\n/// assert_eq!(f("c"), 2); // d\n/// ```\n#[inline]\nfn f() {}\n',
}


@target(*numbered(_DOCUMENTED.values()))
def doctests(data):
    def changes(old, new):
        return list(doctest_changes({path: (old, new)}, lambda _: True))

    path, content = picked(list(_DOCUMENTED), data)
    assert not changes(content, content) + changes(None, content)
    assert all(change.sentence and change.key for change in changes(_DOCUMENTED[path].encode(), content))
    if path == "README.md" and not re.search(rb"[^ -~\n]|SKIP|```", content):
        # Python's own parser says what a doctest is.
        with suppress(ValueError):
            assert not doctest.DocTestParser().get_examples(content.decode()) or changes(content, b"")


_AROUND = Surroundings(
    Places("/home/a/app", "/home/a", ["/tmp"], protected=["/home/a/.geness"], secret=["/home/a/.ssh"]),
    Limits("/home/a/app", {"/": Access.READ, "/home/a/.ssh": Access.NONE, "/home/a/app": Access.WRITE}),
    listening=[5432],
)


@target(
    "OSError: [Errno 30] Read-only file system: '/home/a/.m2/b.jar'\ncat: ~/.ssh/id: No such file\n",
    "connect ECONNREFUSED 127.0.0.1:5432\nmkdir /opt/a/b: operation not permitted\ngetaddrinfo EAI_AGAIN a\n",
    'could not connect to "/run/.s.PGSQL.5433"\nEROFS `/home/a/.cache/../.geness/a`',
)
def advice(data):
    said = advice_for(text_of(data), _AROUND)
    assert not said or said.startswith("It ran confined. ")
    # What it tells the agent to add can be pasted, and passes the contract's gate.
    for grant in re.findall(r"(?:add|Add) `(needs\.\w+ = \[.*?\])` to the contract\.", said):
        needs = tomllib.loads(grant)["needs"]
        assert all(0 < port < 65536 for port in needs.get("ports", ()))
        for folder in (re.sub("^~", "/home/a", folder) for folder in needs.get("write", ())):
            assert _AROUND.places.can_be_granted(os.path.normpath(folder)), folder


_TURN = {
    "sandbox_policy": {"type": "workspace-write", "writable_roots": ["/a"], "network_access": True},
    "permission_profile": {"file_system": {"entries": [{"path": {"path": "b"}, "access": "deny"}]}},
}
_SETTINGS = {
    "app/.claude/settings.json": json.dumps(
        {
            "sandbox": {"filesystem": {"allowWrite": ["~/a", "b/**"]}, "credentials": {"files": [{"path": "c"}]}},
            "permissions": {"allow": ["Edit(//d)"], "deny": ["Read(.env)", "Edit(/e/*)"]},
        }
    ),
    "app/.codex/config.toml": (
        'default_permissions = "a"\nprofile = "c"\n[permissions.a]\nextends = "b"\nnetwork.enabled = true\n'
        '[permissions.b.filesystem]\n"~/c" = "write"\n":project_roots" = { "*.env" = "deny" }\n'
        '[shell_environment_policy]\nexclude = ["A*"]\n[profiles.c.sandbox_workspace_write]\nwritable_roots = ["d"]\n'
    ),
    "home/.codex/sessions/a.jsonl": json_lines([{"type": "turn_context", "payload": _TURN}]),
    "app/.gemini/settings.json": '{tools: {sandbox: {enabled: true}}, // a\n "security": {"toolSandboxing": false}}',
}
_USERS_SETTINGS = {
    "home/.claude/settings.json": b'{"sandbox": {"filesystem": {"denyRead": ["/kept"]}}}',
    "home/.codex/config.toml": b'default_permissions = "z"\n[permissions.z.filesystem]\n"/kept" = "deny"\n',
    "home/.gemini/settings.json": b'{"tools": {"sandbox": true}}',
}


@target(*numbered(_SETTINGS.values()))
def sandbox_settings(data):
    name, content = picked(list(_SETTINGS), data)
    base, file = scratch().name, saved(name, content)
    if not Path(base, "home/.gemini").exists():
        for users in _USERS_SETTINGS.items():
            saved(*users)
    environment, project = {"HOME": f"{base}/home", "CODEX_THREAD_ID": "a", "AB": "c"}, f"{base}/app"
    try:
        if "gemini" in name:
            switches = attempt(lambda: list(gemini_sandbox.switches_on(environment, Path(project))))
            assert switches is None or f"{base}/home" in switches[0]
        elif sources := attempt(
            lambda: list((claude_sandbox if "claude" in name else codex_sandbox).sources(environment, project))
        ):
            every = [rule for source in sources for rule in source.rules]
            paths = [rule.value for rule in every if rule.kind not in (rules.HIDE, rules.NETWORK)]
            assert all(rules.is_text(path) and path.startswith("/") for path in paths)
            # What the agent can write takes back no denial of the user's, and no opening of its own passes for theirs.
            assert rules.Rule(rules.DENY_READ, "/kept") in every
            assert "sessions" in name or not any(
                rule.opens for it in sources if "/home/" in it.path for rule in it.rules
            )
    finally:
        file.unlink()


@target(
    "It exited with 1, not 0. Mend AC-1, b and 3 more. `geness show AC-1` has the output.\nIt ran confined.",
    'spec.md, line 3, key `a`: it is empty. Fill it in. a (2026-01-01) proved: "b" The user said: "c"',
    "  a.md is larger than 1 MiB. Split the work into several tasks. 1,000 files {a} {0} Did you mean `b`?",
)
def retelling(data):
    text, korean = text_of(data), read_translation("ko")
    told = korean.retold(text)
    assert told.partition("\n")[1:] == text.partition("\n")[1:]
    assert told == text or re.search("[가-힣]", told)
    # Every sentence of Geness's has an English word.
    foreign = re.sub("[A-Za-z]", "é", text)
    assert korean.retold(foreign) == foreign
    assert korean.retold(f"It ran confined.\n{text}") == f"{korean.retold('It ran confined.')}\n{text}"


@target(
    "# Mine\r\n\r\nText", "a\n<!-- geness:begin --> \nb\n<!-- geness:end -->\nc\n", "\ufeff\n\r", "a\n".encode("utf-16")
)
def agents_block(data):
    if (text := attempt(decode, data, "AGENTS.md")) is None or not (added := attempt(any_agent._with_block, text)):
        return
    added = decode(added.encoded(), "AGENTS.md")
    assert any_agent._with_block(added) == added
    left = any_agent._without_block(added, *any_agent._find_block(added))
    if not any_agent._find_block(text):
        assert left
        assert left.encoded() == data


@target("\x09\nE       assert 'a'\n  +  'b' |\n", "\x1f web-1 | task-1\n[a] 2026-01-01T10:00:00Z \\\n# hf_\n")
def wrapping(data):
    column, text = picked(range(1, 40), data)
    text = text_of(text)
    for secret in (_KEY, "Zq7x" * 10):
        wrapped = f"{secret[:column]}\nE    {secret[column:]}"
        assert "Zq7xZq7x" not in redact(f"{text} {wrapped} {text}", ["Zq7x" * 10]) or "Zq7x" in text
    # With nothing in it that looks random, text has no key.
    words = re.sub(r"[^a-z\s'\"|#>+.-]", " ", text)
    assert redact(words, [_SECRET]) == "\n".join(
        redact(line, [_SECRET]) for line in words.split("\n")
    ) or "made" in words.replace("\n", "")
