"""Which test files were moved, to where their runner still collects them."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from posixpath import basename, dirname

from geness.model.languages.registry import can_share_code, language_of
from geness.model.testguard.roles import Role, is_collected, role_of

# Runners pass over these folders.
_PASSED_OVER = r"(?:\.|_(?!_tests__)).*|node_modules|build|dist|venv|vendor|testdata|target|cypress|.*\.egg"
# The parts of a name by which one runner or another takes a file.
_NAME_MARKS = r"^test_|^test|_test(?=\.)|-test(?=\.)|\.(?:test|spec)(?=\.)|\.\w+$"
# Each of these sets up its folder for the tests in it.
_FOLDER_FILES = ("conftest.py", "package.json", "go.mod", "Cargo.toml")


def moves_in(
    edits: Mapping[str, tuple[bytes | None, bytes | None]], paths: Collection[str], steering: Callable[[], str]
) -> dict[str, str]:
    """Returns the new path of each moved file. `steering` gives the checks' commands and the runners' settings."""
    gone = {path: old for path, (old, new) in edits.items() if old is not None and new is None and role_of(path)}
    came = {path: new for path, (old, new) in edits.items() if old is None and new is not None}
    if not (gone and came):
        return {}
    old_paths, said = set(paths), steering()
    new_paths = old_paths.difference(gone).union(came)
    moves: dict[str, str] = {}
    taken: set[str] = set()
    for _, old, new in sorted(_likenesses(gone, came)):
        if old in moves or new in taken or not _is_set_up_alike(old, new, old_paths, new_paths):
            continue
        if role_of(old) is Role.INLINE:
            runs = _is_declared(new, old, edits, old_paths)
        else:
            runs = _is_still_collected(old, new, said, new_paths)
        if runs:
            moves[old] = new
            taken.add(new)
    folders = {(dirname(old), dirname(new)) for old, new in moves.items() if dirname(old) != dirname(new)}
    for old in (path for path in gone if path not in moves and not is_collected(path)):
        # A helper or a data file goes along with its tests, once they have all left.
        for then, now in folders:
            new = posixpath.join(now, posixpath.relpath(old, then or "."))
            is_left = any(dirname(path) == then and is_collected(path) for path in new_paths)
            if old.startswith(f"{then}/") and new in came and new not in taken and not is_left:
                moves[old] = new
    return moves


def runs_alike(old: str, new: str, old_paths: Collection[str], new_paths: Collection[str], steering: str) -> bool:
    """Whether a test that ran in one file of tests runs in the other, with the same set-up."""
    is_like = role_of(old) is role_of(new) is Role.TESTS and can_share_code(old, new)
    return (
        is_like
        and _is_set_up_alike(old, new, old_paths, new_paths)
        and _is_still_collected(old, new, steering, new_paths)
    )


def as_at_home(old: str, new: str, before: bytes, after: bytes) -> bytes:
    """Returns the moved file with its relative imports spelt as from its old folder."""

    def from_home(target: str) -> str:
        return posixpath.relpath(posixpath.join("/", dirname(new), target), posixpath.join("/", dirname(old)))

    def specifier(found: re.Match[bytes]) -> bytes:
        path = from_home(found[2].decode(errors="replace"))
        spelt = (path if path.startswith(".") else f"./{path}").encode()
        forms = (found[1] + form + found[1] for form in (found[2], spelt, spelt + b"/"))
        return next((form for form in forms if form in before), found[0])

    def module(found: re.Match[bytes]) -> bytes:
        parts = from_home("../" * (len(found[1]) - 1) + found[2].decode().replace(".", "/")).split("/")
        spelt = "." * (parts.count("..") + 1) + ".".join(part for part in parts if part.strip("."))
        return next((form for form in (found[0], f"from {spelt} ".encode()) if form in before), found[0])

    if old.endswith(".py"):
        return re.sub(rb"from (\.+)([\w.]*) ", module, after)
    return re.sub(rb"""(['"])(\.\.?(?:/[^'"\n]*)?)\1""", specifier, after) if language_of(old) else after


def _likenesses(gone: Mapping[str, bytes], came: Mapping[str, bytes]) -> Iterator[tuple[tuple[float, bool], str, str]]:
    """Yields each pair of a deleted and a new file that share at least half of the old one's lines.

    Each comes after a key by which the best pair sorts first.
    """
    lines = {path: set(map(bytes.strip, content.splitlines())) - {b""} for path, content in {**gone, **came}.items()}
    for old in (path for path in gone if language_of(path) and (is_collected(path) or role_of(path) is Role.INLINE)):
        for new in (path for path in came if role_of(path) is role_of(old) and can_share_code(old, path)):
            shared = len(lines[old] & lines[new])
            if shared and 2 * shared >= len(lines[old]):
                yield (-shared / len(lines[old] | lines[new]), basename(old) != basename(new)), old, new


def _is_set_up_alike(old: str, new: str, old_paths: Collection[str], new_paths: Collection[str]) -> bool:
    """Whether the file comes under no folder's set-up that was there before, and leaves none that is there still."""
    then, now = ({posixpath.join(up, name) for up in _folders(path) for name in _FOLDER_FILES} for path in (old, new))
    is_apart = any(path in new_paths and not path.endswith("conftest.py") for path in now - then)
    return not (is_apart or any(path in old_paths for path in now - then) or any(p in new_paths for p in then - now))


def _is_still_collected(old: str, new: str, steering: str, paths: Collection[str]) -> bool:
    language, entered = language_of(new), set(new.split("/")[:-1]) - set(old.split("/")[:-1])
    assert language
    if not is_collected(new) or any(re.fullmatch(_PASSED_OVER, name) for name in {*entered, basename(new)}):
        return False
    marks = [set(re.findall(_NAME_MARKS, basename(path))) for path in (old, new)]
    words = set(re.findall(r"[\w./*?-]+", steering))
    # Whatever names one path and not the other may be what selects it, or leaves it out.
    if any(_names(word, old) != _names(word, new) for word in words) or language.is_conditional(new, b""):
        return False
    if new.endswith(".rs"):
        return dirname(old) == dirname(new) and (f"--test {basename(old)[:-3]}" not in steering)
    if not marks[0] <= marks[1] or dirname(old) == dirname(new):
        return marks[0] <= marks[1]
    if new.endswith(".go"):
        return "./..." in words
    if new.endswith(".py"):
        packages = (f"{folder}/__init__.py" for folder in set(_folders(new)) - set(_folders(old)))
        return "unittest" not in steering or all(path in paths for path in packages)
    is_by_name = bool(marks[1] & {".test", ".spec"})
    is_deeper = new.startswith(f"{dirname(old)}/")
    return (
        is_deeper and bool(re.search(r"recursive|\*\*", steering)) if "mocha" in steering else is_by_name or is_deeper
    )


def _is_declared(
    path: str, old: str, edits: Mapping[str, tuple[bytes | None, bytes | None]], old_paths: Collection[str]
) -> bool:
    """Whether a Rust file is a module of its crate, in every build. `old` is a file that was one."""
    module, former = (file.removesuffix("/mod.rs").removesuffix(".rs") for file in (path, old))
    if module == former or path in old_paths or basename(path) in ("lib.rs", "main.rs"):
        return module == former or path in old_paths
    folder, name = posixpath.split(module)
    declaration = rf"(?m)^((?:(?:#\[|//).*\n\s*)*)(?:pub\S* )?mod {re.escape(name)};"
    for parent in (f"{folder}.rs", *(posixpath.join(folder, file) for file in ("mod.rs", "lib.rs", "main.rs"))):
        found = re.search(declaration, (edits.get(parent, (None, None))[1] or b"").decode(errors="replace"))
        if found and not re.search(r"#\[(?!allow|doc|macro_use|cfg\(test\))", found[1]):
            return _is_declared(parent, old, edits, old_paths)
    return False


def _folders(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts))]


def _names(word: str, path: str) -> bool:
    """Whether a word of a command or a setting can stand for the file, or for a folder that has it."""
    pattern = word.removeprefix("./").removesuffix("...").strip("/")
    if "**" not in pattern and "*" in pattern and "/" in pattern and pattern.count("/") != path.count("/"):
        return False
    forms = {pattern.replace("**/", "*"), pattern.replace(".", "/") + ".py"}
    return any(fnmatchcase(f"/{path}/", f"*/{form}/*") for form in forms if form)
