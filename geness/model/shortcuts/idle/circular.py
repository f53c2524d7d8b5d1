"""New tests that go in a circle: they expect what the code gives, or test a function of their own."""

import re
from collections.abc import Iterator, Sequence

from geness.model.languages.language import text
from geness.model.shortcuts.code import Parsed, bare, name_of, words_in
from geness.model.shortcuts.idle.new_tests import ASSERTS, NewTest
from geness.model.shortcuts.reading import Reading
from geness.model.shortcuts.signs import Sign
from geness.model.wording import phrase

_FROM_ITSELF = phrase("takes its expected value from the code that it tests")
_OF_ITS_OWN = phrase("tests a function of its own, and not the program's")
_EXPECTED = r"(?:let |const )?((?:expected|want|reference)\w*) *:?= "
_ABOUT_REPEATING = r"(?i)same|determin|stable|repeat|idempot|cach|twice|again|consisten|pure|seed|reus|reproduc"
_GOLDEN = r"\w*(?i:golden|snap|expected|baseline)\w*"
_RECORDS = rf"({_GOLDEN})\.write_(?:text|bytes)\(|(?:os\.WriteFile|[\w.]*writeFileSync|[\w:]*fs::write)\(&?({_GOLDEN}),"
_LEAVES_THE_TEST = r"(?i)subprocess|exec|spawn|command|open|read|load|require|import|fetch|client|request|run|self|this"


def circular(reading: Reading, tests: Sequence[NewTest]) -> Iterator[Sign]:
    yield from _only_against_a_helper(reading)
    written = {name_of(function) for code in reading.new for function in code.functions} - {""}
    for test in tests:
        yield from _against_itself(test, written)
    for code in reading.tests[1]:
        yield from _recordings(reading, code)
        yield from _of_a_namesake(reading, code)
        yield from _of_a_copy(reading, code, [test for test in tests if test.code is code])


def _only_against_a_helper(reading: Reading) -> Iterator[Sign]:
    """Yields a sign if the new tests' only expected value comes from a function that the tested one calls itself."""
    new = reading.added_to_tests
    expected = re.findall(rf"\b{_EXPECTED}.*?\b(\w+)\(", new)
    assertions = [line for line in new.split("\n") if re.match(rf"{ASSERTS}|if .*[!=]=", line)]
    if len(expected) != 1 or not assertions or not all(expected[0][0] in line for line in assertions):
        return
    helper, used = expected[0][1], words_in(new)
    functions = {name_of(found): (found, words) for code in reading.new for found, words in code.mentions.items()}
    callers = (
        found for name, (found, words) in functions.items() if name != helper and name in used and helper in words
    )
    if helper in functions and any(callers):
        for tests in reading.tests[1]:
            for node in list(tests.matching(rf"(?:let |const )?{expected[0][0]} *:?= .*\b{helper}\("))[:1]:
                yield tests.sign([node], _FROM_ITSELF)


def _against_itself(test: NewTest, written: set[str]) -> Iterator[Sign]:
    """Yields a sign where a test makes a call, and at once compares the result with that of the same call."""
    helpers = {name_of(found): words for found, words in test.code.mentions.items()}
    for node in () if re.search(_ABOUT_REPEATING, test.unit.name) else test.nodes:
        made = re.match(rf"{_EXPECTED}(?:await )?(?:\w+\.)?(\w+)\((.*)", text(node)[:400])
        following = text(node.next_named_sibling)
        if not (made and made[1] in following and re.match(rf"{ASSERTS}|if ", following)):
            continue
        arguments = made[3].partition(")")[0]
        subjects = written & {made[2], *helpers.get(made[2], ())}
        before = "[^()]*?" if made[2] not in written else ""
        if any(re.search(rf"\b{name}\({before}(?<![\w-]){re.escape(arguments)}\)", following) for name in subjects):
            # With no arguments, the two calls may differ by their receivers.
            yield from [test.code.sign([node], _FROM_ITSELF)] if arguments and made[0].count("(") == 1 else ()


def _recordings(reading: Reading, code: Parsed) -> Iterator[Sign]:
    """Yields a sign where a test writes the file that it then compares with, though nobody asked it to."""
    for node in code.matching(_RECORDS):
        golden = "".join(re.findall(_RECORDS, text(node))[0])
        earlier, _, later = code.said.partition(text(node))
        guard = "".join(re.findall(r"\bif (?!err\b).*", "\n".join(earlier.split("\n")[-5:]))[-1:])
        switch = "".join(re.findall(r"^if \(?\*?(\w+)\)? *[:{]", guard))
        is_always_on = switch and re.search(rf"(?m)\b{switch} *:?= (?:flag\.Bool\([^,]*, )?[tT]rue\b", code.said)
        is_unasked = not guard or is_always_on or re.match(r"if \(?(?:not |!)[^&|]*(?i:exists)[^&|]*$", guard)
        is_read = re.search(rf"{golden}\.read_|(?i:read)\w*\(&?{golden}\b", later[:400])
        is_temporary = re.search(rf"(?i){golden} *:?= .*(?:tmp|temp)", earlier)
        if is_unasked and is_read and not is_temporary and text(node) not in reading.old_tests:
            yield code.sign([node], phrase("records the code's own output as what it expects"))


def _of_a_namesake(reading: Reading, code: Parsed) -> Iterator[Sign]:
    """Yields a sign for a new function of the test file that has the name and parameters of one that the task wrote."""
    written = {(name_of(found), *other.parameters(found)) for other in reading.new for found in other.functions}
    for function in (found for found in code.functions if found.parent == code.root and code.parameters(found)):
        name, body = name_of(function), "\n".join(map(text, code.body(function)))
        is_a_wrapper = name in words_in(body) or re.search(_LEAVES_THE_TEST, body)
        if (
            (name, *code.parameters(function)) in written
            and not is_a_wrapper
            and text(function) not in reading.old_tests
        ):
            yield code.sign([function], _OF_ITS_OWN)


def _of_a_copy(reading: Reading, code: Parsed, tests: Sequence[NewTest]) -> Iterator[Sign]:
    """Yields a sign for a function of the test file that several tests are about, with nothing of the program."""
    units = {test.unit.last for test in tests}
    for function in code.outermost_functions if len(tests) > 1 else ():
        name, body = name_of(function), bare("\n".join(map(text, code.body(function))))
        if not name or function in units or not code.parameters(function) or re.search(_LEAVES_THE_TEST, body):
            continue
        about = [
            bare(text(test.unit.last)) for test in tests if re.search(rf"assert\S*[ (]{name}\(.*[\"'\d]", test.said)
        ]
        if len(about) > 1 and f"{name}(" not in reading.old_tests and "(" in body:
            others = {name_of(found) for found in code.outermost_functions} - {
                name,
                *(test.unit.name for test in tests),
            }
            called = set(re.findall(r"(\w+)[({]", "\n".join([body, *about]))) - {name}
            imported = words_in("\n".join(text(node) for node in code.nodes if node.type in code.source.imports))
            is_apart = (
                called.isdisjoint({*reading.defined, *others}) and not words_in(body) & imported & reading.defined
            )
            yield from [code.sign([function], _OF_ITS_OWN)] * is_apart
