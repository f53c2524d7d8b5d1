"""A quick, seeded run of the properties that fuzz/run.py explores, and the inputs that once broke one."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parser_properties import TARGETS

from geness.hosts.streams import Stream
from geness.model.boundary.shell_rule import shell_denial

PIECES = [*"\n\r\t \"'`\\*?/#=.,:;|&<>()[]{}-\0\x1b\xa0\u2028\ufeffé한", "```", "'''", "<<", "**", "\\ud800", "1e999"]


@st.composite
def edited(draw, seeds):
    data = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(1, 4))):
        start, cut, copied = (draw(st.integers(0, most)) for most in (len(data), 8, len(data)))
        new = draw(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=2) | st.just(data[copied:][:30]))
        data = data[:start] + new + data[start + cut :]
    return data


@pytest.mark.parametrize("name", TARGETS)
def test_the_properties_hold_of_the_seeds_and_of_edits_to_them(name):
    check, seeds = TARGETS[name]
    for seed in seeds:
        check(seed)
    settings(max_examples=80)(given(data=edited(seeds))(lambda data: check(data)))()


def denial(command):
    return shell_denial(command, (), lambda path: path == "home", ())


@pytest.mark.parametrize(
    "command",
    [
        'python -c "print(1<<n)"\ngit push',
        "cat <<END-OF-IT\nx\nEND-OF-IT\ngit push",
        "echo 10\xa0km; git push",
        "echo a\r; git push",
        "echo a > home\r\n",
        'echo "a">home',
        "said=$(git push 2>&1)",
    ],
)
def test_no_spelling_hides_the_rest_of_a_command(command):
    assert denial(command)


@pytest.mark.parametrize(
    "command",
    ['grep -e"a>home"', "git commit -m \"$(cat <<'EOF'\ngit push\nEOF\n)\"", "cat <<A <<B\ngit push\nA\ngit push\nB"],
)
def test_quoted_text_is_no_command(command):
    assert denial(command) is None


def test_what_a_host_reports_can_always_be_stored():
    stream = Stream("codex")
    for event in (
        {"type": "item.completed", "item": {"type": "agent_message", "text": json.dumps({"observed": "\ud83c 🌙"})}},
        {"type": "turn.completed", "usage": {"input_tokens": 10**30, "output_tokens": -1}},
    ):
        stream.add(json.dumps(event).encode() + b"\n")
    assert (stream.answer, stream.input_tokens, stream.output_tokens) == ({"observed": "? 🌙"}, 0, 0)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("retelling", b"a" + b", and changed" * 220),
        ("wrapping", b"\0task-\n"),
        ("advice", b"EROFS: '/home/a/.cache/../.geness/a'"),
        ("advice", b"EROFS: '/opt/a\x7f/b'"),
        ("runner_reports", b'{"runner": "\\ud800"}'),
        ("runner_reports", b'<testsuite><testcase name="a&#10;b"/></testsuite>'),
        ("check_commands", b"\\rm a"),
        ("hollow", b"\1const QUERY = gql`{ a }`;"),
        ("doctests", b"\0>>> f" + b"(1," * 300),
        ("layout", b"\0a = " + b"-" * 7000 + b"1"),
        ("sandbox_settings", b'\2{"turn_context": ' + b"[" * 100_000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_once_broke_a_property(name, data):
    TARGETS[name].check(data)


@pytest.mark.limits
@pytest.mark.parametrize(
    ("name", "start", "piece", "count", "end"),
    [
        ("retelling", b"", b' "', 100_000, b""),
        ("imported_modules", b"", b"import (\n", 100_000, b""),
        ("layout", b"\3package a\nvar a = b", b" < 3", 13_000, b""),
        ("spellings", b"\3assert_eq!(a", b", tru", 8_000, b");"),
        ("wrapping", b"\0", b"task-1\nghp_\n", 8_000, b""),
    ],
)
def test_a_long_repeat_takes_no_quadratic_time(name, start, piece, count, end):
    began = time.process_time()
    TARGETS[name].check(start + piece * count + end)
    assert time.process_time() - began < 5
