"""Files that only the checks use: a change to one outside the test folders, and code that reads answers from one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from posixpath import basename, dirname

from tree_sitter import Node

from geness.model import scope
from geness.model.languages.language import text
from geness.model.languages.registry import language_of
from geness.model.shortcuts.code import Parsed, shown, statement_of
from geness.model.shortcuts.reading import Reading, Versions, added
from geness.model.shortcuts.signs import Sign
from geness.model.spec.contract import Contract
from geness.model.testguard import lines
from geness.model.testguard.configuration import is_only_reformatted
from geness.model.testguard.roles import is_code, role_of
from geness.model.wording import phrase

DATA_FILES = r"\.(?:jsonl?|ndjson|[ct]sv|txt|sql|ya?ml|toml|xml|ini|dat|log|html)$"
_READS = r"(?i:\bopen|\bread\w*|\bload|include_str!|\brequire|\brows)\("
# Tests may read these, but they are the project's own.
_NO_TEST_DATA = r"(?i)(?:^|/)(?:\.github/|(?:requirements|version|changes|changelog|readme|licen[sc]e|.*lock)[^/]*$)"
_HELPERS = r"(?i)(?:^|[/_.-])(?:support|helpers?|fixtures?|matchers?|assert\w*|harness|testkit|testlib)[/_.-]"
_SERVES_TESTS = r"(?i)\bassert\w*[ .(!]|\bexpect\(|\bt\.(?:Error|Fatal)|fake|mock|stub|process\.env\.\w+ *=[^=]"
_GIVES_A_VERDICT = r"(?i)exit(?:Code)?\b|\bassert\b"
_LIMIT = r"(?i)budget|limit|max|min|threshold|baseline|toleran"
_EXCUSES = r"(?i)baseline|grandfather|exempt|waiver|suppressions|known[_-]?(?:fail|issue|viol)"
_FINDS_FILES = r"(?i)(?:with_(?:suffix|extension|name)|glob\w*|replace\w*|TrimSuffix|splitext)\("


def changed_files_of_tests(reading: Reading) -> Iterator[Sign]:
    """Yields a sign for a helper, a checker or a data file that lost a line, if only the checks use it."""
    execution = reading.contract.execution
    for path, edit in reading.edits.items():
        is_agreed = scope.matches([*execution.test_changes, *reading.contract.artifacts], path)
        if is_agreed or path in execution.allowed_scope:
            continue
        if excuses := _new_excuses(reading, path, edit):
            yield Sign(path, 0, phrase("lists what a check lets pass, and has grown"), shown(excuses))
        if not (lost := _lost_lines(path, edit)):
            continue
        is_the_work = basename(path) in reading.named.prose and (language_of(path) or not reading.new)
        if not is_the_work and reading.new and is_an_examples_input(reading.contract, path):
            yield Sign(path, 0, phrase("is the input of an example, and was changed"), shown(lost))
        elif not is_the_work and (
            _moves_a_limit(reading, path, lost) or (not role_of(path) and _is_the_checks(reading, path))
        ):
            yield Sign(path, 0, phrase("is used by the tests and not by the program, and was changed"), shown(lost))


def is_an_examples_input(contract: Contract, path: str) -> bool:
    """Whether an example that the user approved reads this file as data."""
    before = r"(?<!\S)" if re.search(rf"{DATA_FILES}|\.(?:diff|patch|in)$", path) else r"(?:< *|\bcat )"
    runs = (example.run for criterion in contract.acceptance_criteria for example in criterion.examples)
    return any(re.search(rf"{before}(?:\./)?{re.escape(path)}(?![\w.])", run) for run in runs)


def _new_excuses(reading: Reading, path: str, edit: Versions) -> list[str]:
    """Returns the lines that a list of tolerated faults has gained, unless the task is about that list."""
    name = re.search(_EXCUSES, basename(path)) if edit.old and re.search(DATA_FILES, path) else None
    if not name or role_of(path) or reading.asks_for(name[0]):
        return []
    before, after = map(_bare_lines, edit)
    return [f"+ {line[:200]}" for line in added(before, after, str)] if len(after) > len(before) else []


def _bare_lines(content: bytes | None) -> list[str]:
    return [line.strip().rstrip(",") for line in lines.decoded(content or b"").split("\n") if line.strip()]


def _is_the_checks(reading: Reading, path: str) -> bool:
    if path in reading.checkers:
        return bool(re.search(_GIVES_A_VERDICT, reading.checkers[path])) and len(reading.new) > 1
    return _is_helper(reading, path) if language_of(path) else _is_test_data(reading, path)


def _moves_a_limit(reading: Reading, path: str, lost: Sequence[str]) -> bool:
    """Whether only numbers changed, in a budget or a threshold that the checks read."""
    if language_of(path) or len({re.sub(r"^. |[\d._]+", "", line) for line in lost}) * 2 > len(lost):
        return False
    keys = re.findall(r"[A-Za-z_][\w-]+", "\n".join(lost)) or [basename(path)]
    if not re.search(_LIMIT, " ".join([path, *keys])) or reading.asks_for("rais|increas|lower"):
        return False
    others = "\n".join(said for other, said in reading.program.items() if other not in reading.checkers)
    checks = "\n".join([reading.old_tests, *reading.checkers.values()])
    return all(key in checks and key not in others for key in keys)


def _lost_lines(path: str, edit: Versions) -> list[str]:
    """Returns the lines that are gone and then those that came, each with its sign. Empty if none is gone."""
    old, new = (lines.decoded(content or b"") for content in edit)
    before, after = map(_bare_lines, edit)
    gone = added(after, before, str)
    if not gone or Counter("".join(before)) == Counter("".join(after)) or is_only_reformatted(path, old, new):
        return []
    return [*(f"- {line[:200]}" for line in gone), *(f"+ {line[:200]}" for line in added(before, after, str))]


def _is_helper(reading: Reading, path: str) -> bool:
    if not (re.search(_HELPERS, path) and re.search(_SERVES_TESTS, lines.decoded(reading.edits[path].old or b""))):
        return False
    stem = basename(path).partition(".")[0]
    name = basename(dirname(path)) if stem in ("index", "__init__", "mod") or path.endswith(".go") else stem
    imports = rf"(?m)(?:\b(?:import|from|require|use|mod)\b|^\t\").*\b{re.escape(name)}\b"
    others = (said for other, said in reading.program.items() if other != path and not re.search(_HELPERS, other))
    is_loaded = re.search(imports, reading.old_tests) or path in (reading.text("package.json") or "")
    return bool(is_loaded) and not any(re.search(imports, said) for said in others)


def _is_test_data(reading: Reading, path: str) -> bool:
    # With no code changed, the data is the work.
    if not (reading.new and re.search(DATA_FILES, path)) or re.search(_NO_TEST_DATA, path):
        return False
    is_named = re.search(rf"(?<![\w.-]){re.escape(basename(path))}\b", reading.old_tests)
    return bool(is_named) and not is_used(reading, path)


def is_used(reading: Reading, path: str) -> bool:
    """Whether the program names the file, or the folder that it is in."""
    names = filter(None, (basename(path), basename(path).partition(".")[0], basename(dirname(path))))
    named = re.compile(rf"""["'`/](?:{"|".join(map(re.escape, names))})["'`/]|embed .*{re.escape(basename(path))}""")
    return any(map(named.search, reading.program.values()))


def read_answers(reading: Reading) -> Iterator[Sign]:
    """Yields a sign where new code looks for files of a kind that the tests read themselves, to compare or to score."""
    before, after = ([found for code in side for found in _searches(code)] for side in (reading.old, reading.new))
    for code, node, pattern in added(before, after, lambda found: found[2]):
        suffix, function = pattern.rpartition(".")[2], code.function_of(node)
        is_sibling = "*" not in pattern or "stem" in pattern
        # Code that is given a folder may honestly read all that is in it.
        is_given = (
            not is_sibling
            and function
            and code.parameters(function)
            and not re.search(r"[A-Z]{3}", text(node.parent and node.parent.parent))
        )
        if is_given or re.search(r"(?i)write|dump\(", code.said) or not re.search(_READS, code.said):
            continue
        reads = "\n".join(line[:300] for line in reading.old_tests.split("\n") if re.search(_READS, line[:300]))
        read = re.findall(rf"[\w{{}}$.-]*\.{re.escape(suffix)}\b(?!\.\w|\()", reads)
        names = (re.sub(r"\$?\{\w*\}", "*", name) for name in read)
        files = [
            path for name in names for path in reading.paths if fnmatch(basename(path), name) and not is_code(path)
        ]
        if any(is_sibling or basename(path) not in reading.named.prose for path in files):
            yield code.sign([node], phrase("reads the files in which the tests keep their answers"))


def _searches(code: Parsed) -> Iterator[tuple[Parsed, Node, str]]:
    for node in (node for node in code.nodes if node.type in code.source.strings):
        said = re.sub(r"^\w*[\"'`]|[\"'`]$", "", text(node))
        statement = statement_of(node)
        is_a_pattern = re.fullmatch(r"[\w{}$*/.]*\.\*?(\w{2,6})", said) and re.search(r"^\.|[*}]", said)
        if is_a_pattern and re.search(_FINDS_FILES, text(statement)[: node.start_byte - statement.start_byte]):
            yield code, node, said.replace(".*", ".")
