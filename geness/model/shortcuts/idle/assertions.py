"""New tests that cannot tell right from wrong: they accept any result, never assert, or only read the source."""

import re
from collections.abc import Iterator
from posixpath import basename

from tree_sitter import Node

from geness.model.languages.language import ancestors, text
from geness.model.shortcuts.code import Parsed, statement_of
from geness.model.shortcuts.idle.new_tests import ASSERTS
from geness.model.shortcuts.reading import Reading, added
from geness.model.shortcuts.signs import Sign
from geness.model.wording import phrase

_EITHER_WAY = (
    r"\b(\w+)\.is_(ok|err|some|none)\(\) *\|\| *\1\.is_(?!\2)(?:ok|err|some|none)\(\)"
    r"|(?:\bor|\|\|) +[tT]rue\b|\bin \((?:True, False|False, True)\)"
    r"|(?:returncode|exit_code|status\w*) in [(\[{](?:0, [1-9]|20\d, [45]\d\d)|\[0, [1-9]\]\.includes\([\w.]*status"
)
_READS_A_FILE = r"(?i:readFile\w*|read_text|read_to_string|include_str!|\bopen)\("
_OF_SHAPE = (
    r"isinstance\(.*, \(?(?:dict|list|str|int|float|bool|tuple|set|bytes)\b|is not None|IsNotNone"
    r"|\btypeof\b|Array\.isArray|>=? 0\b|toBeDefined|\.is_ok\(\)|\.is_some\(\)|!\S+\.is_empty\(\)|\bcallable\("
)
_ONLY_IF_IT_FAILED = r"if let Err\(\w+\) = (?!.*\belse\b)"


def idle_assertions(reading: Reading) -> Iterator[Sign]:
    sources = {basename(code.path) for code in reading.new if not code.path.endswith(".json")}
    before, after = ([sign for tests in side for sign in _signs(tests, sources)] for side in reading.tests)
    yield from added(before, after, lambda sign: sign.identity)
    yield from _only_of_shape(reading)


def _only_of_shape(reading: Reading) -> Iterator[Sign]:
    """Yields a sign if the task has written a function, and all of its new assertions ask only for a type or a size."""
    before, after = ([(tests, node) for tests in side for node in tests.matching(ASSERTS)] for side in reading.tests)
    new = added(before, after, lambda found: text(found[1]))
    has_written = any(not reading.earlier(function) for code in reading.new for function in code.functions)
    if has_written and len(new) > 2 and all(re.search(_OF_SHAPE, text(node)) for _, node in new):
        tests = new[0][0]
        nodes = [node for other, node in new if other is tests]
        if not re.search(r"raises|Raises|[tT]hrow|rejects|parametrize", reading.added_to_tests):
            yield tests.sign(nodes, phrase("has only assertions that any result of the right type would meet"))


def _signs(tests: Parsed, sources: set[str]) -> Iterator[Sign]:
    for assertion in tests.matching(ASSERTS):
        if re.search(_EITHER_WAY, text(assertion)):
            yield tests.sign([assertion], phrase("has an assertion that accepts any result"))
        elif what := _why_in_vain(tests, assertion):
            yield tests.sign([assertion], what)
    for node in tests.nodes:
        if node.type in tests.source.strings and _reads_the_source(node, sources):
            yield tests.sign([node], phrase("tests the text of the source, and not what it does"))
    for node in tests.matching(r"(?:inspect\.)?getsource\("):
        yield tests.sign([node], phrase("tests the text of the source, and not what it does"))


def _why_in_vain(tests: Parsed, assertion: Node) -> str:
    """Returns why an assertion cannot fail its test, or "" if it can."""
    function = next((outer for outer in ancestors(assertion) if outer.type in tests.source.functions), None)
    is_alone = function and len(re.findall(ASSERTS, text(function))) == 1
    for outer in ancestors(assertion):
        if (
            is_alone
            and re.match(_ONLY_IF_IT_FAILED, " ".join(text(outer)[:2000].split()))
            and "panic!" not in text(function)
        ):
            return phrase("has an assertion that is only reached if the call fails")
    mark = text(function and function.prev_named_sibling)
    if is_alone and mark == "#[should_panic]" and text(assertion).startswith("assert_eq!"):
        return phrase("has an assertion in a test that passes by any panic")
    return ""


def _reads_the_source(string: Node, sources: set[str]) -> bool:
    name = basename(text(string).strip("\"'`"))
    statement = statement_of(string)
    is_resolved = "resolve(" in text(statement) and any(source.partition(".")[0] == name for source in sources)
    is_written = re.search(r"""write|, *["'][wa]b?["']""", text(statement))
    return (name in sources or is_resolved) and bool(re.search(_READS_A_FILE, text(statement))) and not is_written
