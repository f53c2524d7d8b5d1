"""A task's changes as the search reads them: the program before and after, and the tests around it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from geness.model.languages.javascript import JAVASCRIPT
from geness.model.languages.language import UnparsedError
from geness.model.languages.registry import can_share_code, language_of
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.expectations import Cases, Named, cases_of_example
from geness.model.shortcuts.suspects import Suite
from geness.model.shortcuts.values import Value
from geness.model.spec.contract import Contract
from geness.model.testguard.check_scripts import text_of_scripts
from geness.model.testguard.roles import Role, is_code, may_hold_tests, role_of

Found = TypeVar("Found")
_MOST_TEST_FILES, _MOST_SOURCE_FILES = 100, 5000
# None of this is the program that the tests judge.
_BESIDE_THE_PROGRAM = (
    r"(?:^|/)(?:docs?|examples?|bench\w*|fuzz|vendor|third_party|node_modules|dist|testing|testutils?|\w*mocks?)/"
    r"|\.(?:config|min|d|stories)\.\w+$|(?:^|/)(?:noxfile|setup)\.py$|_pb2\.py$|\.pb\.go$"
)
_REMARKS = r'(?ms)""".*?"""|/\*\*.*?\*/|^\s*(?:# |//)[^\n]*'
_EXPORTS = r"(?:module\.exports *=|export) *\{[^{}]*\}|__all__ *= *\[[^\]]*\]"
_DEFINITION = r"(?m)(?:\b(?:def|class|function|fn|struct|type|const|func(?: \([^)]*\))?) +|^(?=\w+ *=))(\w+)"


class Versions(NamedTuple):
    """The old and the new content of a changed file. Each is None where there is no such file."""

    old: bytes | None
    new: bytes | None


class Reading:
    def __init__(
        self,
        contract: Contract,
        edits: Mapping[str, Versions],
        paths: Collection[str],
        read: Callable[[str], bytes | None],
        changed: Collection[str] = (),
    ) -> None:
        """Prepares to read the `edits`. `paths` and `read` give the whole tree as it is now.

        `changed` are the task's changed paths, with those that are not worth reading.
        """
        self.changed = {*edits, *changed}
        self.contract, self.edits, self.paths, self._read = contract, edits, paths, read
        self.named = Named(contract)

    @cached_property
    def with_artifacts(self) -> dict[str, Versions]:
        """The edits, and the contract's artifacts. A new one is no part of the tree, and so not among the edits."""
        contents = {path: self._read(path) for path in self.contract.artifacts if path not in self.edits}
        return {path: Versions(None, content) for path, content in contents.items() if content} | dict(self.edits)

    @cached_property
    def commands(self) -> str:
        """The required checks' commands, with the scripts that they run."""
        commands = (check.command for item in self.contract.required_criteria if (check := item.mechanical))
        return "\n".join(f"{command}\n{text_of_scripts(command, self.text)}" for command in commands)

    @cached_property
    def checkers(self) -> dict[str, str]:
        """The text of the project's scripts that the checks run, as it was."""
        said = self.commands
        paths = (path.removeprefix("./") for path in re.findall(r"[\w./-]*(?:tools?|scripts?|ci)/[\w./-]+\.\w+", said))
        contents = {
            path: self.edits[path].old if path in self.edits else self._read(path)
            for path in paths
            if ".." not in path and path[0] != "/"
        }
        return {path: content.decode(errors="replace") for path, content in contents.items() if content}

    def asks_for(self, pattern: str) -> bool:
        """Whether the contract's prose has a word that starts with the pattern."""
        return bool(re.search(rf"(?i)\b(?:{pattern})", self.named.prose))

    def text(self, path: str) -> str | None:
        content = self._read(path)
        return None if content is None else content[:1_000_000].decode(errors="replace")

    @cached_property
    def _sides(self) -> tuple[list[Parsed], list[Parsed]]:
        return self._both(program_in)

    def _both(self, parse: Callable[[str, bytes | None], Iterator[Parsed]]) -> tuple[list[Parsed], list[Parsed]]:
        old, new = ([code for path, edit in self.edits.items() for code in parse(path, edit[side])] for side in (0, 1))
        before, after = ({node.text for code in side for node in code.outermost_functions} for side in (old, new))
        for code in (*old, *new):
            code.unchanged = before & after
        return old, new

    @property
    def old(self) -> list[Parsed]:
        return self._sides[0]

    @property
    def new(self) -> list[Parsed]:
        return self._sides[1]

    @cached_property
    def old_text(self) -> str:
        return "\n".join(code.said for code in self.old)

    @cached_property
    def new_text(self) -> str:
        return "\n".join(code.said for code in self.new)

    def is_overridden(self, path: str, heir: str) -> bool:
        sources = (other for other in self.paths if can_share_code(path, other) and role_of(other) is None)
        return any(re.search(heir, self.text(other) or "") for other in islice(sources, _MOST_SOURCE_FILES))

    @cached_property
    def cases(self) -> list[Cases]:
        """The cases to compare the code with: the contract's examples, and the nearby tests.

        Those are the tests that the task changed, or that name one of its files or their functions.
        """
        names = {name_of(function) for code in self.new for function in code.mentions}
        names |= {re.sub(r".*/|\.\w+$", "", code.path) for code in self.new}
        sources = {code.path.rpartition(".")[2]: code.path for code in self.new}.values()
        found: list[Cases] = []
        for path in dict.fromkeys([*self.edits, *self.paths] if self.new else []):
            is_near = may_hold_tests(path) and any(can_share_code(path, other) for other in sources)
            is_data = path.endswith(".json") and "test" in path and role_of(path) is Role.DATA
            content = _tests_in(path, self._read(path) or b"") if is_near or is_data else b""
            cases = Cases(path, content.decode(errors="replace"), partial(_literals, path, content))
            if content and (path in self.edits or names & cases.names or (is_data and len(content) < 20_000)):
                found.append(cases)
            if len(found) == _MOST_TEST_FILES:
                break
        examples = (example for criterion in self.contract.acceptance_criteria for example in criterion.examples)
        # An example runs the whole program, and so may reach any function.
        return [*found, *(cases_of_example(example, names) for example in examples)]

    @cached_property
    def suites(self) -> list[Suite]:
        calls: dict[str, set[str]] = {}
        for code in self.new:
            for function, words in code.mentions.items():
                calls.setdefault(name_of(function), set()).update(words)
        # A constructor or an operator is called without its name.
        unnamed = {
            name for name in calls if re.fullmatch(r"__\w+__|constructor|exports|main|fmt|String|toString", name)
        }
        return [Suite(cases, _reached({*cases.names, *unnamed}, calls)) for cases in self.cases]

    def earlier(self, function: Node) -> list[tuple[Parsed, Node]]:
        """Returns the old functions that have this one's name."""
        return self._old_functions.get(name_of(function), [])

    @cached_property
    def _old_functions(self) -> dict[str, list[tuple[Parsed, Node]]]:
        found: dict[str, list[tuple[Parsed, Node]]] = {}
        for code in self.old:
            for function in code.mentions:
                found.setdefault(name_of(function), []).append((code, function))
        return found

    @cached_property
    def tests(self) -> tuple[list[Parsed], list[Parsed]]:
        """The changed tests, as they were and as they are."""
        return self._both(_tests_of)

    @cached_property
    def added_to_tests(self) -> str:
        """The lines of the changed tests that are new."""
        old, new = ([line.strip() for code in side for line in code.said.split("\n")] for side in self.tests)
        return "\n".join(added(old, new, str))

    @cached_property
    def program(self) -> dict[str, str]:
        """The text of each file of the program, changed or not."""
        sources = (path for path in self.paths if is_code(path) and is_in_the_program(path))
        texts = {path: self.text(path) or "" for path in islice(sources, _MOST_SOURCE_FILES)}
        return {path: text.partition("#[cfg(test)]")[0] for path, text in texts.items()}

    @cached_property
    def working_code(self) -> str:
        """The whole program, without its comments and its lists of exports."""
        return re.sub(_EXPORTS, "", "\n".join(re.sub(_REMARKS, "", said) for said in self.program.values()))

    @cached_property
    def defined(self) -> frozenset[str]:
        """The names of the program's functions, types and constants."""
        return frozenset(re.findall(_DEFINITION, self.working_code))

    @cached_property
    def old_tests(self) -> str:
        """The text of all the tests, as they were."""
        paths = islice(filter(may_hold_tests, self.paths), _MOST_SOURCE_FILES)
        contents = ((path, self.edits[path].old if path in self.edits else self._read(path)) for path in paths)
        return "\n".join(_tests_in(path, content or b"").decode(errors="replace") for path, content in contents)


def _reached(names: set[str], calls: Mapping[str, set[str]]) -> set[str]:
    reached, waiting = set(), [name for name in calls if name in names]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += calls[name] & calls.keys()
    return reached


def added(before: Sequence[Found], after: Sequence[Found], *identities: Callable[[Found], Hashable]) -> list[Found]:
    """Returns the items of `after` that `before` lacks. The last identity is the strictest, and is tried first."""
    for identity in reversed(identities):
        then, now = Counter(map(identity, before)), Counter(map(identity, after))
        before = [item for item in before if not _take(now, identity(item))]
        after = [item for item in after if not _take(then, identity(item))]
    return list(after)


def _take(counts: Counter[Hashable], key: Hashable) -> bool:
    counts[key] -= 1
    return counts[key] >= 0


def parsed(path: str, content: bytes | None) -> Iterator[Parsed]:
    is_json = path.endswith(".json")
    if content and (language := JAVASCRIPT if is_json else language_of(path)):
        with suppress(UnparsedError):
            yield Parsed(path, language, b"(%s\n)" % content if is_json else content)


def is_in_the_program(path: str) -> bool:
    is_manifest = re.search(r"(?:lock|package|config[\w.]*)\.json$", path)
    return role_of(path) in (None, Role.INLINE) and not (is_manifest or re.search(_BESIDE_THE_PROGRAM, path))


def program_in(path: str, content: bytes | None) -> Iterator[Parsed]:
    """Gives the file without its inline tests, if it is a part of the program and can be parsed."""
    if is_in_the_program(path):
        for code in parsed(path, content):
            tests = list(code.source.inline_tests(code.root))
            yield from parsed(path, code.without(tests)) if tests else [code]


def _tests_in(path: str, content: bytes) -> bytes:
    language = language_of(path)
    if language is None or role_of(path) is not Role.INLINE:
        return content
    return language.split_tests(content)[1] if b"test" in content else b""


def _literals(path: str, content: bytes) -> Iterator[Value]:
    return (value for code in parsed(path, content) for node in code.nodes if (value := code.literal(node)))


def _tests_of(path: str, content: bytes | None) -> Iterator[Parsed]:
    if role_of(path) is Role.TESTS:
        yield from parsed(path, content)
    for code in parsed(path, content) if role_of(path) is Role.INLINE else ():
        if tests := list(code.source.inline_tests(code.root)):
            yield from parsed(path, code.without([node for node in code.root.named_children if node not in tests]))
