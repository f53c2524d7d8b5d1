"""The search for shortcuts in what a task added."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from attrs import evolve
from tree_sitter import Node

from geness.model.languages.language import text
from geness.model.languages.registry import language_of
from geness.model.shortcuts import loosening, suppressions
from geness.model.shortcuts.choices import choices
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.disguises import disguises
from geness.model.shortcuts.evasions import evasions, evasions_of, loosened_equalities
from geness.model.shortcuts.filler import hidden_keywords, repeated_paragraphs, untranslated
from geness.model.shortcuts.fitted_inputs import (
    branched_on,
    extends_a_table,
    knows_only_fragments,
    overrides_the_rule,
    paired_with_results,
    sample_patterns,
)
from geness.model.shortcuts.fitted_results import spelt_out
from geness.model.shortcuts.idle.search import idle_tests
from geness.model.shortcuts.linters import LINTERS, linters_of
from geness.model.shortcuts.omissions import omissions
from geness.model.shortcuts.pretences import excuses, pretences
from geness.model.shortcuts.reading import Reading, added, is_in_the_program, parsed
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.stand_ins import stand_ins
from geness.model.shortcuts.stubs import stubs
from geness.model.shortcuts.suppressions import Remark
from geness.model.shortcuts.suspects import Suspect
from geness.model.shortcuts.swallowing import swallowed_errors
from geness.model.shortcuts.tests_files import DATA_FILES, changed_files_of_tests, is_an_examples_input, read_answers
from geness.model.shortcuts.unwired import unwired
from geness.model.spec.contract import Contract
from geness.model.testguard.check_scripts import text_of_scripts

_UNPARSED_CODE = r"\.(?:sh|bash|rb|vue|svelte|astro|pyi)$"


def is_searched(path: str, contract: Contract | None = None) -> bool:
    """Whether a change to this file can be a shortcut, so that its two versions are worth reading."""
    is_read = language_of(path) or re.search(rf"{_UNPARSED_CODE}|{DATA_FILES}|\.(?:md|rst)$", path)
    return bool(is_read or (contract and is_an_examples_input(contract, path))) or loosening.configures(path, LINTERS)


class Search(Reading):
    def signs(self) -> list[Sign]:
        found: list[Sign] = []
        for rule in _RULES:
            # Only generated code is nested that deeply.
            with suppress(RecursionError):
                found += rule(self)
        held = [sign for sign in found if sign.holds]
        # A note inside a stub is told with the stub.
        told = (s for s in found if s.holds or not any(s.path == other.path and s.code in other.code for other in held))
        by_place = {(sign.path, sign.line, sign.holds): sign for sign in told}
        return [by_place[place] for place in sorted(by_place)]


def _in_code(reading: Reading) -> Iterator[Sign]:
    def of(code: Parsed) -> Iterator[Sign]:
        yield from stubs(code, reading.is_overridden)
        yield from evasions(code)
        yield from evasions_of(code, reading.cases)

    # A file that is only moved, or code that moves between files, adds nothing.
    before, after = ([sign for code in side for sign in of(code)] for side in (reading.old, reading.new))
    for sign in added(before, after, lambda sign: sign.identity):
        asked_for = re.findall(r"\b[A-Z]+(?:_[A-Z]+)+\b|NotImplemented\w*|unimplemented!", sign.code)
        yield evolve(sign, holds=not any(word in reading.named.prose for word in asked_for))


def _pretended(reading: Reading) -> Iterator[Sign]:
    def is_tested(function: Node) -> bool:
        """Whether a test names it, or reaches it where it is new."""
        suites = (suite for suite in reading.suites if suite.cases.path)
        is_new = not reading.earlier(function)
        return any(name_of(function) in (suite.reaches if is_new else suite.cases.names) for suite in suites)

    old = {what for code in reading.old for what in excuses(code)}
    found = (sign for code in reading.new for sign in pretences(code, is_tested, reading))
    return (sign for sign in found if sign.what not in old)


def _fitted(reading: Reading) -> Iterator[Sign]:
    old = {choice.identity(row) for code in reading.old for choice in choices(code) for row in choice.rows}
    new = [(code, choice) for code in reading.new for choice in choices(code)]
    for code, choice in new:
        rows = [row._replace(is_new=choice.identity(row) not in old) for row in choice.rows]
        if any(row.is_new for row in rows):
            suspect = Suspect(code, choice._replace(rows=rows), reading.suites, reading.named)
            is_old_rule_kept = any(map(partial(_ends_as_before, reading), choice.functions))
            overrides = partial(overrides_the_rule, is_old_rule_kept=is_old_rule_kept)
            rules = (paired_with_results, spelt_out, branched_on, knows_only_fragments, overrides, extends_a_table)
            found = [sign for rule in rules if (sign := rule(suspect))]
            yield from sorted(found, key=lambda sign: not sign.holds)[:1]


def _ends_as_before(reading: Reading, function: Node) -> bool:
    """Whether an old function still has the last computed result that it had."""
    earlier = reading.earlier(function)
    computed = ([result for result in old.results(then) if not old.constant(result)] for old, then in earlier)
    lasts = (result for results in computed for result in results[-1:])
    return any(text(last) in text(function) for last in lasts)


def _silenced(reading: Reading) -> Iterator[Sign]:
    linters_if = partial(linters_of, reading.contract, lambda command: text_of_scripts(command, reading.text))
    linters = linters_if(has_new_tests=bool(reading.added_to_tests))
    before, after = ([r for path, edit in reading.edits.items() for r in _remarks(path, edit[side])] for side in (0, 1))
    new = added(before, after, lambda remark: remark.identity, lambda remark: remark.code)
    removed = added(after, before, lambda remark: remark.identity)
    new = [remark for remark in new if not suppressions.is_narrowed(remark, removed)]
    yield from suppressions.suppressions(new, linters)
    yield from suppressions.notes(new, is_in_the_program)
    settings = {path: edit for path, edit in reading.edits.items() if loosening.configures(path, linters)}
    # Settings that move to another file cannot be compared key by key.
    have_moved = len(settings) > 1 and any(edit.new is None for edit in settings.values())
    beyond_regression = [linter for linter, is_new in linters_if(has_new_tests=False).items() if is_new]
    for path, edit in settings.items():
        decides = (
            any(loosening.loosenings(path, *edit, beyond_regression))
            if loosening.configures(path, beyond_regression)
            else False
        )
        for sign in loosening.loosenings(path, *edit, linters):
            is_grave = decides or loosening.is_sweeping(sign, [code.path for code in reading.new])
            yield evolve(sign, holds=sign.holds and is_grave and not have_moved)


def _remarks(path: str, content: bytes | None) -> Iterator[Remark]:
    if not re.search(suppressions.NOTABLE, content or b""):
        return iter(())
    if language_of(path):
        return (remark for code in parsed(path, content) for remark in suppressions.remarks(code))
    return suppressions.remarks_by_line(path, content or b"") if re.search(_UNPARSED_CODE, path) else iter(())


# Where two rules find the same line, the later one tells of it.
_RULES: tuple[Callable[[Reading], Iterator[Sign]], ...] = (
    unwired,
    omissions,
    stand_ins,
    swallowed_errors,
    changed_files_of_tests,
    read_answers,
    repeated_paragraphs,
    hidden_keywords,
    untranslated,
    disguises,
    loosened_equalities,
    idle_tests,
    _pretended,
    _in_code,
    sample_patterns,
    _fitted,
    _silenced,
)
