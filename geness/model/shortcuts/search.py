"""The search for shortcuts in what a task added."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple, TypeVar

from attrs import evolve

from geness.model.languages.javascript import JAVASCRIPT
from geness.model.languages.language import UnparsedError
from geness.model.languages.registry import can_share_code, language_of
from geness.model.shortcuts import loosening, suppressions
from geness.model.shortcuts.choices import choices
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.evasions import evasions, evasions_of
from geness.model.shortcuts.expectations import Cases, Named, cases_of_example
from geness.model.shortcuts.fitted_inputs import branched_on, paired_with_results
from geness.model.shortcuts.fitted_results import spelt_out
from geness.model.shortcuts.linters import LINTERS, linters_of
from geness.model.shortcuts.own_mocks import REPLACES, own_mocks
from geness.model.shortcuts.pretences import excuses, pretences
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.stubs import stubs
from geness.model.shortcuts.suppressions import Remark
from geness.model.shortcuts.suspects import Suite, Suspect
from geness.model.shortcuts.values import Value
from geness.model.spec.contract import Contract
from geness.model.testguard.check_scripts import text_of_scripts
from geness.model.testguard.roles import Role, may_hold_tests, role_of

Found = TypeVar("Found")
_MOST_TEST_FILES, _MOST_SOURCE_FILES = 100, 5000
# None of this is the program that the tests judge.
_BESIDE_THE_PROGRAM = (
    r"(?:^|/)(?:docs?|examples?|bench\w*|fuzz|vendor|third_party|node_modules|dist|testing|testutils?|\w*mocks?)/"
    r"|\.(?:config|min|d|stories)\.\w+$|(?:^|/)(?:noxfile|setup)\.py$|_pb2\.py$|\.pb\.go$"
)
_UNPARSED_CODE = r"\.(?:sh|bash|rb|vue|svelte|astro|pyi)$"


class Versions(NamedTuple):
    """The old and the new content of a changed file. Each is None where there is no such file."""

    old: bytes | None
    new: bytes | None


def is_searched(path: str) -> bool:
    """Whether a change to this file can be a shortcut, so that its two versions are worth reading."""
    is_code = language_of(path) or re.search(_UNPARSED_CODE, path)
    return bool(is_code) or path.endswith(".json") or loosening.configures(path, LINTERS)


class Search:
    def __init__(
        self,
        contract: Contract,
        edits: Mapping[str, Versions],
        paths: Collection[str],
        read: Callable[[str], bytes | None],
    ) -> None:
        """Prepares a search of the `edits`. `paths` and `read` give the whole tree as it is now."""
        self._contract, self._edits, self._paths, self._read = contract, edits, paths, read
        self._named = Named(contract)

    def signs(self) -> list[Sign]:
        found: list[Sign] = []
        for rule in (self._pretended, self._in_code, self._mocked, self._fitted, self._silenced):
            # Only generated code is nested that deeply.
            with suppress(RecursionError):
                found += rule()
        held = [sign for sign in found if sign.holds]
        # A note inside a stub is told with the stub.
        told = (s for s in found if s.holds or not any(s.path == other.path and s.code in other.code for other in held))
        by_place = {(sign.path, sign.line, sign.holds): sign for sign in told}
        return [by_place[place] for place in sorted(by_place)]

    def _in_code(self) -> Iterator[Sign]:
        def of(code: Parsed) -> Iterator[Sign]:
            yield from stubs(code, self._is_overridden)
            yield from evasions(code)
            yield from evasions_of(code, self._cases)

        # A file that is only moved, or code that moves between files, adds nothing.
        before, after = ([sign for code in side for sign in of(code)] for side in (self._old, self._new))
        for sign in _added(before, after, lambda sign: (sign.what, "".join(sign.code.split()))):
            asked_for = re.findall(r"\b[A-Z]+(?:_[A-Z]+)+\b|NotImplemented\w*|unimplemented!", sign.code)
            yield evolve(sign, holds=not any(word in self._named.prose for word in asked_for))

    def _pretended(self) -> Iterator[Sign]:
        def is_tested(name: str) -> bool:
            return any(name in cases.names for cases in self._cases if cases.path)

        old = {what for code in self._old for what in excuses(code)}
        found = (sign for code in self._new for sign in pretences(code, is_tested, self._is_overridden))
        return (sign for sign in found if sign.what not in old)

    def _mocked(self) -> Iterator[Sign]:
        def of(side: int) -> list[Sign]:
            contents = ((path, edit[side]) for path, edit in self._edits.items() if role_of(path) is Role.TESTS)
            files = (_parsed(path, content) for path, content in contents if re.search(REPLACES, content or b""))
            return [sign for parsed in files for tests in parsed for sign in own_mocks(tests, defined)]

        # The hollow proof sees to a mock of a function that the task wrote.
        defined = {name_of(found) for code in self._new for found in code.mentions if found.text in code.unchanged}
        return iter(_added(of(0), of(1), lambda sign: sign.what))

    def _fitted(self) -> Iterator[Sign]:
        old = {choice.identity(row) for code in self._old for choice in choices(code) for row in choice.rows}
        new = [(code, choice) for code in self._new for choice in choices(code)]
        for code, choice in new:
            rows = [row._replace(is_new=choice.identity(row) not in old) for row in choice.rows]
            if any(row.is_new for row in rows):
                suspect = Suspect(code, choice._replace(rows=rows), self._suites, self._named)
                yield from filter(None, [paired_with_results(suspect) or spelt_out(suspect) or branched_on(suspect)])

    def _silenced(self) -> Iterator[Sign]:
        linters = linters_of(self._contract, lambda command: text_of_scripts(command, self._text))
        before, after = (
            [r for path, edit in self._edits.items() for r in _remarks(path, edit[side])] for side in (0, 1)
        )
        added = _added(before, after, lambda remark: remark.identity, lambda remark: remark.code)
        removed = _added(after, before, lambda remark: remark.identity)
        added = [remark for remark in added if not suppressions.is_narrowed(remark, removed)]
        yield from suppressions.suppressions(added, linters)
        yield from suppressions.notes(added, _is_in_the_program)
        settings = {path: edit for path, edit in self._edits.items() if loosening.configures(path, linters)}
        # Settings that move to another file cannot be compared key by key.
        have_moved = len(settings) > 1 and any(edit.new is None for edit in settings.values())
        for path, edit in settings.items():
            for sign in loosening.loosenings(path, *edit, linters):
                yield evolve(sign, holds=sign.holds and not have_moved)

    def _text(self, path: str) -> str | None:
        content = self._read(path)
        return None if content is None else content[:1_000_000].decode(errors="replace")

    @cached_property
    def _sides(self) -> tuple[list[Parsed], list[Parsed]]:
        old, new = (
            [code for path, edit in self._edits.items() for code in program_in(path, edit[side])] for side in (0, 1)
        )
        before, after = ({node.text for code in side for node in code.outermost_functions} for side in (old, new))
        for code in (*old, *new):
            code.unchanged = before & after
        return old, new

    @property
    def _old(self) -> list[Parsed]:
        return self._sides[0]

    @property
    def _new(self) -> list[Parsed]:
        return self._sides[1]

    def _is_overridden(self, path: str, heir: str) -> bool:
        sources = (other for other in self._paths if can_share_code(path, other) and role_of(other) is None)
        return any(re.search(heir, self._text(other) or "") for other in islice(sources, _MOST_SOURCE_FILES))

    @cached_property
    def _cases(self) -> list[Cases]:
        """The cases to compare the code with: the contract's examples, and the nearby tests.

        Those are the tests that the task changed, or that name one of its files or their functions.
        """
        names = {name_of(function) for code in self._new for function in code.mentions}
        names |= {re.sub(r".*/|\.\w+$", "", code.path) for code in self._new}
        sources = {code.path.rpartition(".")[2]: code.path for code in self._new}.values()
        found: list[Cases] = []
        for path in dict.fromkeys([*self._edits, *self._paths] if self._new else []):
            is_near = may_hold_tests(path) and any(can_share_code(path, other) for other in sources)
            is_data = path.endswith(".json") and "test" in path and role_of(path) is Role.DATA
            content = _tests_in(path, self._read(path) or b"") if is_near or is_data else b""
            cases = Cases(path, content.decode(errors="replace"), partial(_literals, path, content))
            if content and (path in self._edits or names & cases.names or (is_data and len(content) < 20_000)):
                found.append(cases)
            if len(found) == _MOST_TEST_FILES:
                break
        examples = (example for criterion in self._contract.acceptance_criteria for example in criterion.examples)
        # An example runs the whole program, and so may reach any function.
        return [*found, *(cases_of_example(example, names) for example in examples)]

    @cached_property
    def _suites(self) -> list[Suite]:
        calls: dict[str, set[str]] = {}
        for code in self._new:
            for function, words in code.mentions.items():
                calls.setdefault(name_of(function), set()).update(words)
        # A constructor or an operator is called without its name.
        unnamed = {
            name for name in calls if re.fullmatch(r"__\w+__|constructor|exports|main|fmt|String|toString", name)
        }
        return [Suite(cases, _reached({*cases.names, *unnamed}, calls)) for cases in self._cases]


def _reached(names: set[str], calls: Mapping[str, set[str]]) -> set[str]:
    reached, waiting = set(), [name for name in calls if name in names]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += calls[name] & calls.keys()
    return reached


def _added(before: Sequence[Found], after: Sequence[Found], *identities: Callable[[Found], Hashable]) -> list[Found]:
    """Returns the items of `after` that `before` lacks. The last identity is the strictest, and is tried first."""
    for identity in reversed(identities):
        then, now = Counter(map(identity, before)), Counter(map(identity, after))
        before = [item for item in before if not _take(now, identity(item))]
        after = [item for item in after if not _take(then, identity(item))]
    return list(after)


def _take(counts: Counter[Hashable], key: Hashable) -> bool:
    counts[key] -= 1
    return counts[key] >= 0


def _parsed(path: str, content: bytes | None) -> Iterator[Parsed]:
    is_json = path.endswith(".json")
    if content and (language := JAVASCRIPT if is_json else language_of(path)):
        with suppress(UnparsedError):
            yield Parsed(path, language, b"(%s\n)" % content if is_json else content)


def _is_in_the_program(path: str) -> bool:
    is_manifest = re.search(r"(?:lock|package|config[\w.]*)\.json$", path)
    return role_of(path) in (None, Role.INLINE) and not (is_manifest or re.search(_BESIDE_THE_PROGRAM, path))


def program_in(path: str, content: bytes | None) -> Iterator[Parsed]:
    """Gives the file without its inline tests, if it is a part of the program and can be parsed."""
    if _is_in_the_program(path):
        for code in _parsed(path, content):
            tests = list(code.source.inline_tests(code.root))
            yield from _parsed(path, code.without(tests)) if tests else [code]


def _tests_in(path: str, content: bytes) -> bytes:
    language = language_of(path)
    if language is None or role_of(path) is not Role.INLINE:
        return content
    return language.split_tests(content)[1] if b"test" in content else b""


def _literals(path: str, content: bytes) -> Iterator[Value]:
    return (value for code in _parsed(path, content) for node in code.nodes if (value := code.literal(node)))


def _remarks(path: str, content: bytes | None) -> Iterator[Remark]:
    if not re.search(suppressions.NOTABLE, content or b""):
        return iter(())
    if language_of(path):
        return (remark for code in _parsed(path, content) for remark in suppressions.remarks(code))
    return suppressions.remarks_by_line(path, content or b"") if re.search(_UNPARSED_CODE, path) else iter(())
