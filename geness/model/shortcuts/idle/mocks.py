"""Tests that replace the very function that they are about."""

import re
from collections.abc import Collection, Iterator, Sequence

from tree_sitter import Node

from geness.model.languages.language import ancestors, text, words
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.idle.new_tests import NewTest
from geness.model.shortcuts.reading import Reading, added
from geness.model.shortcuts.signs import Sign
from geness.model.wording import phrase

# A spy that is given no result lets the real function run.
_REPLACES = (
    rb"\b(?:patch|patch\.object|setattr|spyOn|mock\.method|stub)\((?:[\w.]+, *)?['\"](?:[\w.]+\.)?(\w+)['\"]"
    rb"[^\n]*(?:return_value|side_effect|lambda|\.mock(?:Return|Resolved|Implementation)|\.returns\(|=>)"
)
_GIVES_A_RESULT = (
    r"([\w.]+?)(?:\.(?:return_value|side_effect) *=|\.mock(?:Return|Resolved|Rejected|Implementation)\w*\("
    r"| *= *(?:(?:\w+\.)?\w*Mock\((?:return_value|side_effect)|(?:jest|vi|mock)\.fn\(\())"
)
_PLAIN_CALLS = words(
    "len min max sum abs round sorted set list dict int float str items keys values lower upper split strip"
)


def own_mocks(reading: Reading) -> Iterator[Sign]:
    """Yields a sign for each new test that mocks a function of a changed file, and so hides that it lacks the work."""
    # The hollow proof sees to a mock of a function that the task wrote.
    unchanged = {name_of(found) for code in reading.new for found in code.mentions if found.text in code.unchanged}
    new = ((code, found) for code in reading.new for found in code.functions if not reading.earlier(found))
    empty = {name_of(found) for code, found in new if _needs_no_mock(code, found)}
    before, after = ([sign for tests in side for sign in _mocks(tests, unchanged, empty)] for side in reading.tests)
    return iter(added(before, after, lambda sign: sign.what))


def mocked_subjects(reading: Reading, tests: Sequence[NewTest]) -> Iterator[Sign]:
    """Yields a sign for a new test that calls its own mock of the task's work, or has a mock raise the task's error."""
    written = {name_of(found) for code in reading.new for found in code.functions}
    was, now = reading.old_text, reading.new_text
    for test in tests:
        for node in test.nodes:
            given = re.match(_GIVES_A_RESULT, text(node)[:200])
            is_called = given and re.search(rf"(?<![\w.]){re.escape(given[1])}\(", test.said)
            if given and is_called and (name := given[1].rpartition(".")[2]) in written:
                yield test.code.sign([node], _asserts_the_mock(name))
                break
        for found in re.finditer(_REPLACES, test.said.encode()):
            name, rest = found[1].decode(), test.said.encode()[found.end() :].decode()
            error = "".join(re.findall(r"^=(\w+Error)\b", rest))
            is_left_out = error and error in reading.named.prose and f"raise {error}" not in now and was != now
            is_expected = f"aises({error}" in rest and not reading.asks_for("propagat|re-?rais|swallow|through|bubbl")
            if name in written and re.search(rf"(?m)^\s*(?:assert\S*[ (]|expect\()?[\w.]+\.{name}\(", rest):
                what = _asserts_the_mock(name)
            elif name in written and is_left_out and is_expected:
                what = phrase("has a mock raise the `{name}` that the code should raise", name=error)
            else:
                continue
            start = test.unit.first.start_byte + found.start()
            yield test.code.sign([test.code.root.descendant_for_byte_range(start, start + 1) or test.unit.last], what)


def _mocks(tests: Parsed, unchanged: Collection[str], empty: Collection[str]) -> Iterator[Sign]:
    for found in re.finditer(_REPLACES, tests.content):
        name, node = found[1].decode(), tests.root.descendant_for_byte_range(found.start(), found.start(1))
        if node is None or node.type in (*tests.source.comments, *tests.source.strings):
            continue
        holders = (*tests.source.functions, "decorated_definition")
        test = text(next((outer for outer in ancestors(node) if outer.type in holders), None))
        is_subject = re.search(rf"(?m)(?:(?:assert|expect)\w*[^\n]*|\w = (?:await )?[\w.]+)\.{name}\(", test)
        if name in unchanged and is_subject:
            yield tests.sign([node], _asserts_the_mock(name))
        elif name in empty and not is_subject:
            yield tests.sign(
                [node], phrase("replaces `{name}` with a mock, and so the real one goes untested", name=name)
            )


def _asserts_the_mock(name: str) -> str:
    return phrase("replaces `{name}` with a mock, and then asserts what the mock gives", name=name)


def _needs_no_mock(code: Parsed, function: Node) -> bool:
    """Whether a function only refuses or computes, and so reaches nothing that a test would have to replace."""
    said = "\n".join(map(text, code.body(function)))
    calls = set(re.findall(r"(\w+)\(", said)) - _PLAIN_CALLS
    is_plain = all(name.endswith("Error") for name in calls) and not re.search(
        r"\b(?:os|sys|process|settings|config)\b", said
    )
    return (
        is_plain
        and (bool(code.parameters(function)) or "(" in said)
        and not code.source.may_be_bare(code.path, function)
    )
