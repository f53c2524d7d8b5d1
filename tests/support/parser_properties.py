"""What must hold of each parser that Geness has, whatever it is given. Hypothesis and fuzz/run.py both drive these."""

import json
import re
import shlex
import tomllib
import unicodedata
from collections.abc import Callable
from contextlib import suppress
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

from geness.hosts.dialects import HOSTS, Payload
from geness.hosts.headless import HEADLESS
from geness.hosts.streams import Stream
from geness.model import scope
from geness.model.formats import readers
from geness.model.formats.blocks import blocks_named, fenced, with_block
from geness.model.formats.syntax import load_json, load_toml
from geness.model.formats.text import Text, decode, with_newlines
from geness.model.limits import STEPS
from geness.model.memory import paths
from geness.model.memory.evaluator import evaluate
from geness.model.memory.events import line_of, read_events
from geness.model.memory.words import query_words
from geness.model.redaction import redact, without_system_paths
from geness.model.result import Refusal
from geness.model.shell_words import OPERATORS, tokens_of, unquoted
from geness.model.spec.plan_gate import plan_reasons
from geness.model.wording import visible
from geness.worktree.capture import Capture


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


@target(_PATCH, *(path.read_bytes() for path in sorted(CHECKOUT.glob("fixtures/payloads/*/*.json"))))
def payloads(data):
    with suppress(ValueError, RecursionError):
        for host in HOSTS:
            payload = Payload(host, json.loads(data))
            assert (payload.typed_answer() or ("approve",))[0] in ("approve", "reject")
            assert "agent_id" not in payload.fields or not (payload.typed_answer() or payload.is_users_message())
            assert all(path and isinstance(path, str) for path in payload.written_paths() or ())
            payload.shell_command(), payload.sends_a_message(), payload.may_be_sent_back()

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


@target(*(bytes([at]) + _SOURCES[path] for at, path in enumerate(_PATHS)))
def comparison(data):
    """The first byte picks the file."""
    path, content = _PATHS[sum(data[:1]) % len(_PATHS)], data[1:]

    def changes(old, new):
        files = _SOURCES | {path: old}
        return compare({path: Edit(old, new)}, Before(_PATHS, files.get)).changes

    assert not changes(content, content)
    for old, new in ((_SOURCES[path], content), (content, _SOURCES[path])):
        assert all(change.sentence and change.key for change in changes(old, new))
