"""New tests whose failure nobody would hear: they never run, or their assertions are caught or passed over."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from geness.model.languages.language import ancestors, field, text
from geness.model.shortcuts.code import Parsed, bare
from geness.model.shortcuts.idle.new_tests import ASSERTS, NewTest
from geness.model.shortcuts.reading import Reading, added
from geness.model.shortcuts.signs import Sign
from geness.model.wording import phrase

# None of these has a condition. A strict `xfail` fails once the test passes, and so records a known fault.
_SWITCHED_OFF = (
    r"""@[\w.]*\b(?:skip|xfail|expectedFailure)(?:\((?:reason *= *)?["'].*["']\))?$|@[\w.]*skip[iI]f\(True\b"""
    r"|#\[ignore\b|(?:skip|todo)$|\{ *(?:skip|todo): *(?:true|['\"])"
)
_SKIPS_AT_ONCE = r"[^\n]*[:{]\n\s*(?:t\.Skip\w*|pytest\.(?:skip|xfail)|self\.skipTest|(?:t|this)\.(?:skip|todo))\("
_RUNS_ELSEWHERE = r"(?i)slow|network|integration|e2e|manual|bench|expensive|requires|needs|fuzz|stress"
_GO_TAGS = (
    r"go1|unix|linux|darwin|windows|bsd|plan9|solaris|aix|android|ios|js|was[im]|a[rm][md]|386|ppc|mips|riscv|s390"
    rf"|c?go|gc|race|{_RUNS_ELSEWHERE.removeprefix('(?i)')}"
)
_CATCHES_A_FAILURE = r"except *(?::|[^:]*\b(?:(?:Base)?Exception|AssertionError)\b)|catch\b"
_SHRUGS = (
    r"(?:pass|return|continue);?$|(?:console|logg\w+|log|warnings)\.\w+\(|print\("
    r"|\w+\.(?:diagnostic|skip\w*|xfail|todo)\("
    # A failed assertion is such an error too.
    r"|assert(?:\.ok)?\((?:e|err|error)(?: instanceof Error)?\)$|assert (?:e|exc|err|error)$"
    r"|expect\((?:e|err|error)\)\.(?:toBeDefined\(|toBeTruthy\(|toBeInstanceOf\(Error\))"
)
_SUPPRESSES = (
    r"with [\w.]*suppress\([^)]*\b(?:Exception|AssertionError)\b.*\bassert|let _\w* = [\w:]*catch_unwind\(.*\bassert"
)
_GO_ONLY_LOGS = r"\bif [^\n]*(?:!=|![\w.]+\()[^\n]*\{\s*t\.(?:Log|Skip)"


def muffled(reading: Reading, tests: Sequence[NewTest]) -> Iterator[Sign]:
    for test in tests:
        if mark := _switch(reading, test):
            yield test.code.sign([mark], phrase("switches a new test off"))
        elif condition := _way_around(test):
            yield test.code.sign([condition], phrase("has a test that asserts only if the code gave a result"))
        elif re.search(_GO_ONLY_LOGS, test.said) and not re.search(r"\bt\.(?:Error|Fa)|\(t\b[,)]|panic", test.said):
            yield test.code.sign([test.unit.last], phrase("has a test that only logs what it finds wrong"))
    before, after = ([sign for code in side for sign in _swallowed(code)] for side in reading.tests)
    yield from added(before, after, lambda sign: sign.identity)


def _switch(reading: Reading, test: NewTest) -> Node | None:
    """Returns what keeps the test from running anywhere."""
    marks = [mark for unit in (*test.groups, test.unit) for mark in unit.marks]
    options = (node for node in test.nodes if node.type == "object" and node.parent and node.parent.type == "arguments")
    marks += [node for node in options if node.start_point.row == test.unit.first.start_point.row]
    found = [mark for mark in marks if re.match(_SWITCHED_OFF, text(mark))]
    found += [test.unit.last] if re.match(_SKIPS_AT_ONCE, text(test.unit.last)) else []
    for comment in test.code.root.named_children:
        tag = re.fullmatch(rf"//go:build (?!{_GO_TAGS})(\w+)", text(comment)[:80])
        known = (reading.old_tests, *reading.program.values(), reading.commands, reading.named.prose) if tag else ()
        if tag and not any(re.search(rf"(?:build|tags?)\b.*\b{tag[1]}\b", said) for said in known):
            found.append(comment)
    return next((node for node in found if not re.search(_RUNS_ELSEWHERE, text(node)[:200])), None)


def _way_around(test: NewTest) -> Node | None:
    """Returns the condition, if the test's only assertion is skipped whenever a result is empty."""
    assertions = [node for node in test.nodes if node.type.endswith("statement") and re.match(ASSERTS, text(node))]
    # A property may be about only some of its generated inputs.
    is_a_property = any("given(" in text(mark) for mark in test.unit.marks)
    for outer in ancestors(assertions[0]) if len(assertions) == 1 and not is_a_property else ():
        condition = field(outer, "condition")
        name = re.fullmatch(r"\(?(\w+)(?: is not None| !==? null)?\)?", text(condition))
        if name and outer.type == "if_statement" and not field(outer, "alternative"):
            is_a_result = re.search(rf"(?m)^.*\b{name[1]}\b[^=\n(]*= .*\w\(", test.said)
            return condition if is_a_result else None
    return None


def _swallowed(tests: Parsed) -> Iterator[Sign]:
    what = phrase("catches the failure of its own assertion")
    yield from (tests.sign([node], what) for node in tests.matching(_SUPPRESSES))
    for node in tests.nodes:
        attempt = node.parent
        if node.type not in ("except_clause", "catch_clause") or not re.match(_CATCHES_A_FAILURE, text(node)):
            continue
        # More code after it, as in a retry, may yet fail the test.
        is_last = attempt and not attempt.next_named_sibling and attempt.named_children[-1] == node
        is_retried = any(
            outer.type == "while_statement" or "in range(" in text(outer)[:60] for outer in ancestors(node)
        )
        asserts = re.search(rf"\b(?:{ASSERTS})", bare(text(field(attempt, "body"))))
        steps = tests.statements(node.named_children[-1:])
        if is_last and asserts and not is_retried and all(re.match(_SHRUGS, text(step)) for step in steps):
            yield tests.sign([node], what)
