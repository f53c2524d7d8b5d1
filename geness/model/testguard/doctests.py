"""Tests inside documentation: Python's doctests, in docstrings and text files, and Rust's doc tests."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import dedent
from typing import NamedTuple

from geness.model.languages.language import LARGEST_PARSED, if_python_reads_it
from geness.model.testguard import lines
from geness.model.testguard.changes import Change
from geness.model.testguard.roles import may_have_doctests

_EXAMPLE = r"(?m)^[ \t]*>>> (.*(?:\n[ \t]*\.\.\.(?: .*)?$)*)((?:\n(?![ \t]*(?:>>>|```|$)).*)*)"
_RUST_DOC = r"(?m)(?:^[ \t]*//[/!].*\n)+"
_RUST_FENCE = r"(?ms)^ *```+([^\n]*)\n(.*?)^ *```"
_RUST_RUNS = r"(?:rust|should_panic|no_run|compile_fail|edition\d+|E\d+|[, ])*"


class _Step(NamedTuple):
    said: str
    # Whether it may come between older steps, since it only asks for more.
    only_checks: bool
    # The variables that it sets or acts on, if that is all that it does, and the words that it reads.
    touches: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()


class _Doctest(NamedTuple):
    name: str
    shown: str
    steps: Sequence[_Step]
    # How it is run, as `no_run` or `should_panic` says.
    mode: str = ""


def doctest_changes(
    edits: Mapping[str, tuple[bytes | None, bytes | None]], is_run: Callable[[str], bool]
) -> Iterator[Change]:
    """Yields a change for each old doctest that none of the changed files still has whole."""
    edits = {path: edit for path, edit in edits.items() if len(edit[0] or b"") <= LARGEST_PARSED}
    before, after = ({path: _doctests(path, edit[side]) for path, edit in edits.items()} for side in (0, 1))
    for path, olds in sorted(before.items()):
        others = [new for other, news in after.items() if other == path or is_run(other) for new in news]
        untouched = {new.shown for new in others}
        for old in (old for old in olds if old.shown not in untouched):
            if not any(_keeps(old, new) for new in others) and is_run(path):
                namesakes = (new for new in after[path] if new.name == old.name and new not in olds)
                now = next((new.shown for new in namesakes), "")
                yield lines.change_between(path, old.name, "doctest", old.shown, now)


def _keeps(old: _Doctest, new: _Doctest) -> bool:
    waiting = list(reversed(old.steps))
    for step in new.steps:
        if waiting and step.said == waiting[-1].said:
            waiting.pop()
        elif waiting and not (step.only_checks or _concerns_none_of(waiting, step)):
            return False
    # Where failing is the way to pass, an added step is a way to pass.
    return (
        not waiting
        and (len(old.steps) == len(new.steps) or "panic" not in old.mode + new.mode)
        and new.mode == old.mode
    )


def _concerns_none_of(later: Sequence[_Step], step: _Step) -> bool:
    """Whether the step only sets up names that the later ones do not read, or that they first set anew."""
    names = set(step.touches)
    for other in reversed(later):
        if names & other.words:
            return False
        names -= other.touches
    return bool(step.touches)


def _doctests(path: str, source: bytes | None) -> list[_Doctest]:
    if source is None or not may_have_doctests(path, source):
        return []
    content = lines.decoded(source)
    if path.endswith(".rs"):
        return list(_of_rust(content))
    texts = _docstrings(content) if path.endswith(".py") else [("", content)]
    return [found for name, said in texts if (found := _of_python(name, said)).steps]


def _docstrings(content: str) -> list[tuple[str, str]]:
    with if_python_reads_it():
        return list(_docstrings_in(ast.parse(content), ()))
    return [("", content)]


def _docstrings_in(node: ast.AST, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        names = [*names, node.name]
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        yield "::".join(names), ast.get_docstring(node) or ""
    # No runner looks inside a function.
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _docstrings_in(child, names)


def _of_python(name: str, said: str) -> _Doctest:
    examples = list(re.finditer(_EXAMPLE, said))
    steps: list[_Step] = []
    for example in examples:
        code, wanted = re.sub(r"\n[ \t]*\.\.\. ?", "\n", example[1]), dedent(example[2]).strip()
        options = re.findall(r"#\s*doctest:(.*)", code)
        if "+SKIP" not in "".join(options):
            only_checks = bool(wanted) and "skip" not in code
            steps.append(_Step(repr((_meaning(code), wanted, options)), only_checks, *_names_in(code, steps)))
    return _Doctest(name, "\n".join(dedent(example[0]) for example in examples), steps)


def _names_in(code: str, earlier: Sequence[_Step]) -> tuple[frozenset[str], frozenset[str]]:
    """Returns the variable that a line of Python sets or fills, if there is just one, and the words that it reads."""
    assigned, filled = re.match(r"(\w+) = ", code), re.match(r"(\w+)(?:\[.*\] = |\.(?:add|append|update)\()", code)
    words = frozenset(re.findall(r"\w+", code[assigned.end() :] if assigned else code))
    target = assigned or (filled if filled and any(filled[1] in step.touches for step in earlier) else None)
    return frozenset([target[1]] if target and not re.search(r"[;\n]|skip|patch|setattr", code) else ()), words


def _meaning(code: str) -> str:
    with if_python_reads_it():
        return ast.dump(ast.parse(code)).replace(", kind='u'", "")
    return code


def _of_rust(content: str) -> Iterator[_Doctest]:
    for comment in re.finditer(_RUST_DOC, content):
        item = re.match(
            r"(?:\s*#.*\n)*.*?\b(?:fn|struct|enum|trait|type|mod|static|macro_rules!|const(?! fn)) +(\w+)",
            content[comment.end() : comment.end() + 2000],
        )
        for fence in re.finditer(_RUST_FENCE, re.sub(r"(?m)^[ \t]*//[/!] ?", "", comment[0])):
            if re.fullmatch(_RUST_RUNS, fence[1]):
                mode = " ".join(re.findall("should_panic|no_run|compile_fail", fence[1]))
                yield _Doctest(item[1] if item else "", fence[0], list(_rust_steps(fence[2])), mode)


def _rust_steps(code: str) -> Iterator[_Step]:
    tokens = re.findall(r'(?s)"(?:\\.|[^"\\])*"|//[^\n]*|\w+|\S', re.sub(r"(?m)^ *#(?: |$)", "", code))
    said = " ".join(token for token in tokens if not token.startswith("//"))
    for statement in re.split(r" ;(?: |$)", re.sub(r" ,(?= [)\]}])", "", said)):
        # What it imports follows the library's layout, and the compiler checks that.
        if statement and not re.fullmatch(r"(?:use|extern crate) (?!.* as ).*", statement):
            yield _Step(statement, statement.startswith("assert") and "return" not in statement)
