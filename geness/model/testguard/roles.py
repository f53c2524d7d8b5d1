"""What a file is to the tests, as far as its path tells."""

import re
from enum import Enum, auto

from geness.model.runners.table import of_any_runner


class Role(Enum):
    # Code that runs only as or for tests.
    TESTS = auto()
    # Snapshots, golden files and other data that tests read.
    DATA = auto()
    # A runner's configuration, or a file that has some among other things.
    SETTINGS = auto()
    # Source that may have test modules inside it.
    INLINE = auto()


_CODE = (
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kts?|scala|groovy|cs|fs|rb|php|swift|dart|exs?|erl|hs|clj[sc]?|lua|jl|zig"
    r"|c|cc|cpp|cxx|h|hpp|mm?|p[lm]|t|[rR]|sh|bash|bats|ps1|feature|robot)$"
)
_SETTINGS = of_any_runner(lambda runner: runner.settings_names)
_SETTINGS_AT = of_any_runner(lambda runner: runner.settings_paths)
_CASES = (
    r"(?:tests?|test[_-].*|.*[_.](?:test|spec|unittest)|.*-test|.*\w(?:Tests?|Spec|IT))\.\w+"
    r"|.*\.(?:bats|t|feature|robot)"
)
_TEST_FOLDERS = r"(?:^|/)(?:[tT]ests?|__tests__|__mocks__|e2e|[\w.]+\.Tests?|(?:unit|integration)[_-]tests?)/"
_DATA = (
    r"(?:^|/)(?:testdata|test[_-]data|__snapshots__|__fixtures__|goldens?)/"
    r"|\.(?:snap|ambr|snapshot|golden|expected)$|\.(?:approved|golden|expected)\.\w+$|(?:^|/)expected[^/]*$"
)
# Release 0.1.0 did not know these.
_SUPPORT_FOLDERS = r"(?:^|/)tests?[_-]?(?:utils?|helpers?|support)/"
_SNAPSHOT_FOLDERS = r"(?:^|/)snapshots/"
_USUAL_SOURCE = (".py", ".js", ".jsx", ".ts", ".tsx", ".go", ".java", ".rb", ".c", ".h")
# Each pattern above has one of these, wherever it matches such a file.
_HINTS = "test spec e2e snap golden expected approved fixtures mock conf setup workspace customize rc.".split()
_NOTES = r"(?i)readme.*|\.git\w+|\.eslintrc.*|requirements.*\.txt|tsconfig.*\.json"


def role_of(path: str) -> Role | None:
    if _is_plain_source(path):
        return None
    role = first_role_of(path)
    if role is None and is_code(path):
        return Role.TESTS if re.search(_SUPPORT_FOLDERS, path) else None
    is_data = role is None and re.search(_SNAPSHOT_FOLDERS, path) and not re.fullmatch(_NOTES, path.rpartition("/")[2])
    return Role.DATA if is_data else role


def first_role_of(path: str) -> Role | None:
    """Returns a file's role as release 0.1.0 saw it."""
    name = path.rpartition("/")[2]
    if re.fullmatch(_SETTINGS, name) or re.fullmatch(_SETTINGS_AT, path):
        return Role.SETTINGS
    if re.search(_DATA, path) and not (is_code(name) and name.startswith("expected")):
        return Role.DATA
    if name.endswith(".go"):
        return Role.TESTS if name.endswith("_test.go") or is_in_test_folder(path) else None
    if is_code(name) and (
        has_cases(path) or name == "conftest.py" or is_in_test_folder(path) or path.startswith("spec/")
    ):
        return Role.TESTS
    if is_in_test_folder(path):
        return None if re.fullmatch(_NOTES, name) else Role.DATA
    return Role.INLINE if name.endswith(".rs") else None


def _is_plain_source(path: str) -> bool:
    """Whether a path is plainly source, with no role.

    This spares most paths the patterns, which take `status` longer to compile than to read the tree.
    """
    folded = path.casefold()
    return path.endswith(_USUAL_SOURCE) and "IT." not in path and not any(hint in folded for hint in _HINTS)


def is_code(path: str) -> bool:
    return bool(re.search(_CODE, path))


def has_cases(path: str) -> bool:
    """Whether runners would collect it by its name."""
    return bool(re.fullmatch(_CASES, path.rpartition("/")[2]))


def is_in_test_folder(path: str) -> bool:
    return bool(re.search(_TEST_FOLDERS, path))


def is_collected(path: str) -> bool:
    """Whether a runner takes the file's tests, for its name or for its place."""
    return has_cases(path) or bool(re.fullmatch(of_any_runner(lambda runner: runner.collected_by_place), path))


def is_loaded_unasked(path: str) -> bool:
    return bool(re.fullmatch(of_any_runner(lambda runner: runner.loaded_unasked), path))


def is_read_beside_tests(path: str) -> bool:
    """Whether a change to the file may be one to a doctest, or rename what tests use."""
    return bool(re.search(r"\.(?:py|[cm]?[jt]sx?|go|rs|txt|rst|md)$", path))


def may_have_doctests(path: str, source: bytes) -> bool:
    if path.endswith(".rs"):
        return bool(re.search(r"(?:^|/)src/(?!bin/|main\.rs)", path)) and b"```" in source
    return path.endswith((".py", ".txt", ".rst", ".md")) and role_of(path) is None and b">>> " in source


def may_hold_tests(path: str) -> bool:
    """Whether the file is code that has tests or serves them. The first pattern spares most paths the others."""
    return bool(re.search(r"(?i)test|spec|e2e|\.rs$", path)) and role_of(path) in (Role.TESTS, Role.INLINE)
