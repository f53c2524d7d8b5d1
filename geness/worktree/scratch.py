"""A scratch copy of the tree, in which a check can run on other code than the user has."""

import errno
import glob
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from geness.model import scope
from geness.model.boundary.tree import DEPENDENCY_FOLDERS, is_cache
from geness.model.spec.contract import Contract
from geness.model.wording import phrase
from geness.worktree.originals import LARGEST_READ

_BYTECODE = "__pycache__"
# These would point an environment that the copy shares with the user at the copy.
INSTALLS = r"\b(?:pip[\d.]*|uv pip|poetry|pdm|flit) install\b|\buv sync\b|\bmaturin develop\b|setup\.py develop\b"


class File(NamedTuple):
    kind: str
    content: bytes


class Copy(NamedTuple):
    original: Path
    root: Path

    def moved(self, text: str) -> str:
        # A path that goes on with `..` leads out of the project, to something that the copy does not have.
        inside = rf"(?<![\w./-]){re.escape(str(self.original))}(?![\w.-]|/\.\.(?![\w.-]))"
        return re.sub(inside, lambda _: str(self.root), text)

    def environment(self, given: Mapping[str, str]) -> dict[str, str]:
        moved = {name: value if name in ("HOME", "GENESS_HOME") else self.moved(value) for name, value in given.items()}
        site = str(Path(__file__).with_name("scratch_site"))
        return moved | {
            "GENESS_PROOF_ROOT": str(self.original),
            "GENESS_PROOF_COPY": str(self.root),
            "PYTHONPATH": os.pathsep.join(filter(None, [site, moved.get("PYTHONPATH")])),
            "UV_NO_SYNC": "1",
            "PWD": str(self.root),
            **({"CARGO_TARGET_DIR": str(self.root / "target")} if "CARGO_TARGET_DIR" in given else {}),
        }


@contextmanager
def scratch_copy(
    root: Path, task_id: str, contract: Contract, paths: Collection[str], replaced: Mapping[str, File | None]
) -> Iterator[Copy]:
    """Gives a temporary copy of the tree's `paths`, and removes it afterwards.

    Each file in `replaced` is written as it is given there, or is left out if that is None.
    """
    prefix = f"geness-proof-{task_id}-"
    # What a killed command left behind.
    for left in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
        _remove(left)
    base = Path(tempfile.mkdtemp(prefix=prefix)).resolve()
    try:
        copy = Copy(root, base / root.name)
        folders = {"", *(folder for path in paths for folder in _folders_above(path))}
        for path in (path for path in paths if path not in replaced):
            _copy_entry(copy, path)
        for path, file in replaced.items():
            if file:
                _write(copy.root / path, file)
        copy.root.mkdir(exist_ok=True)
        known = {*replaced, *folders, *paths}
        for folder in folders:
            _share_ignored(copy, folder, contract, known)
        if hoisted := next(
            (above / "node_modules" for above in root.parents if (above / "node_modules").is_dir()), None
        ):
            (base / "node_modules").symlink_to(hoisted)
        yield copy
    finally:
        _remove(base)


class Reusable:
    """A copy that serves one run after another, so that each builds only what differs from the last."""

    def __init__(self, copy: Copy) -> None:
        self._copy = copy
        walked = list(os.walk(copy.root))
        self._at_first = {above: {*folders, *files} for above, folders, files in walked}
        self._stamps = {(path := f"{above}/{name}"): _stamp(path) for above, _, files in walked for name in files}

    def is_intact(self) -> bool:
        """Whether each file that was copied is still as it was then."""
        return all(_stamp(path) == stamp for path, stamp in self._stamps.items())

    @contextmanager
    def replacing(self, replaced: Mapping[str, File | None]) -> Iterator[Copy]:
        """Gives the copy with some files replaced, or left out where they are None, and restores them afterwards.

        It first removes what the last run left, except for builds.
        """
        self._tidy()
        self._clear(replaced)
        for path, file in replaced.items():
            if file:
                _write(self._copy.root / path, file)
        yield self._copy
        self._clear(replaced)
        for path in replaced:
            original = self._copy.original / path
            if original.is_symlink() or original.is_file():
                _copy_entry(self._copy, path)
                # Build tools go by the time.
                os.utime(self._copy.root / path, follow_symlinks=False)
                self._stamps[f"{self._copy.root}/{path}"] = _stamp(f"{self._copy.root}/{path}")

    def _clear(self, paths: Collection[str]) -> None:
        for target in (self._copy.root / path for path in paths):
            # A run may have put a link where a folder was.
            if not target.parent.resolve().is_relative_to(self._copy.root):
                raise OSError(errno.ELOOP, phrase("a link leads out of it"))
            _delete(target)
            # Python trusts its bytecode by size and second, and two versions may share both.
            compiled = target.parent / _BYTECODE
            for stale in () if compiled.is_symlink() else compiled.glob(f"{glob.escape(target.stem)}.*"):
                _delete(stale)
            # Python would take an empty folder for a package.
            with suppress(OSError):
                if os.listdir(target.parent) == [_BYTECODE]:
                    _delete(compiled)
                os.removedirs(target.parent)

    def _tidy(self) -> None:
        for above, folders, files in os.walk(self._copy.root):
            known = self._at_first.get(above, set())
            for name in {*folders, *files} - known:
                is_bytecode = name == _BYTECODE and not os.path.islink(f"{above}/{name}")
                if not (is_bytecode or os.path.isfile(f"{above}/{name}/.rustc_info.json")):
                    _delete(Path(above, name))
            folders[:] = known.intersection(folders)


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.lstat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mode, status.st_mtime_ns, status.st_ctime_ns


def _delete(target: Path) -> None:
    if target.is_dir() and not target.is_symlink():
        _remove(target)
    elif os.path.lexists(target):
        target.unlink()


def _folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _copy_entry(copy: Copy, path: str) -> None:
    source, target = copy.original / path, copy.root / path
    target.parent.mkdir(parents=True, exist_ok=True)
    if not source.is_symlink():
        shutil.copy2(source, target)
        return
    # A link stays inside the copy if it was inside the project, and else leads where it did.
    leads_to = Path(os.path.normpath(source.parent / os.readlink(source)))
    is_inside = leads_to.is_relative_to(copy.original)
    target.symlink_to(copy.root / leads_to.relative_to(copy.original) if is_inside else leads_to)


def _write(target: Path, file: File) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if file.kind == "l":
        target.symlink_to(os.fsdecode(file.content))
        return
    with open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755 if file.kind == "x" else 0o644), "wb") as out:
        out.write(file.content)


def _share_ignored(copy: Copy, folder: str, contract: Contract, known: Collection[str]) -> None:
    """Gives the copy what a folder has besides the tree: links to dependencies, and copies of loose files like .env.

    Other ignored folders are left out, since they may hold a build of today's code.
    """
    if not (copy.root / folder).is_dir() or (copy.root / folder).is_symlink():
        return
    for entry in os.scandir(copy.original / folder):
        path = f"{folder}/{entry.name}".lstrip("/")
        if path in known or entry.name == ".git" or os.path.lexists(copy.root / path):
            continue
        if entry.name == "node_modules":
            _share_modules(copy, path)
        elif entry.is_dir() and (entry.name in DEPENDENCY_FOLDERS or _is_environment(entry.path)):
            (copy.root / path).symlink_to(entry.path)
        elif is_cache(entry.name) or entry.name.endswith(".pyc") or scope.matches(contract.outputs, path):
            continue
        elif entry.is_symlink() or (entry.is_file() and entry.stat().st_size <= LARGEST_READ):
            _copy_entry(copy, path)


def _share_modules(copy: Copy, folder: str) -> None:
    """Links the user's `node_modules` into the copy, package by package.

    That way a workspace's own packages are the copy's, and no cache is written to the user's folder.
    """
    (copy.root / folder).mkdir()
    for entry in os.scandir(copy.original / folder):
        path = f"{folder}/{entry.name}"
        # A package manager rewrites its own notes, such as `.modules.yaml`, in place.
        if entry.is_symlink() or (entry.name.startswith(".") and entry.is_file()):
            _copy_entry(copy, path)
        elif entry.name.startswith("@") or entry.name == ".bin":
            _share_modules(copy, path)
        elif not entry.name.startswith((".cache", ".vite", ".tmp")):
            (copy.root / path).symlink_to(entry.path)


def _is_environment(folder: str) -> bool:
    return os.path.isfile(f"{folder}/pyvenv.cfg") or os.path.isdir(f"{folder}/conda-meta")


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    # A check may leave read-only folders, as Go does in its module cache.
    for above, inner, _ in os.walk(folder):
        for name in inner:
            with suppress(OSError):
                if not os.path.islink(path := f"{above}/{name}"):
                    os.chmod(path, stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
