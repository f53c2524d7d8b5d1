"""The files of a tree, and the tree's identity.

Each path has a content: a kind (`f` file, `x` executable, `l` link) and a SHA-256 in hex. For a whole
tree the contents are packed end to end, because at 100,000 files a string for each, or a dict, costs as
much as `git status` does.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

from geness.model.spec.digest import digest_of_bytes

# Some paths and their contents. In a difference, a path that is gone is ABSENT.
Contents = Mapping[str, str]
ABSENT = ""
WIDTH = 65
# Packed contents are compared this many at a time.
BLOCK = 128


class Manifest(Mapping[str, str]):
    def __init__(self, paths: list[str], packed: bytes) -> None:
        """Takes sorted paths, none of them ABSENT, and their packed contents."""
        self.paths = paths
        self.packed = packed

    def __getitem__(self, path: str) -> str:
        at = bisect_left(self.paths, path)
        if self.paths[at : at + 1] != [path]:
            raise KeyError(path)
        return unpack(self.packed, at)

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)

    def has_folder(self, folder: str) -> bool:
        at = bisect_left(self.paths, f"{folder}/")
        return any(path.startswith(f"{folder}/") for path in self.paths[at : at + 1])

    def has_file_or_folder(self, path: str) -> bool:
        return path in self or self.has_folder(path)

    def tree_id(self) -> str:
        return digest_of_bytes("\0".join(self.paths).encode("utf-8", "surrogateescape"), b"\0\0", self.packed)

    def difference_to(self, later: bytes) -> dict[str, str]:
        """Returns each path that differs in `later`, with its content there. `later` is packed for the same paths."""
        difference = {}
        for start in range(0, len(self), BLOCK):
            block = slice(start * WIDTH, (start + BLOCK) * WIDTH)
            if later[block] != self.packed[block]:
                for at in range(start, min(start + BLOCK, len(self))):
                    if (content := unpack(later, at)) != unpack(self.packed, at):
                        difference[self.paths[at]] = content
        return difference

    def changed_by(self, difference: Contents) -> "Manifest":
        paths: list[str] = []
        pieces: list[bytes | memoryview] = []
        packed, start = memoryview(self.packed), 0
        for path in sorted(difference):
            at = bisect_left(self.paths, path, start)
            paths += self.paths[start:at]
            pieces.append(packed[start * WIDTH : at * WIDTH])
            start = at + (self.paths[at : at + 1] == [path])
            if difference[path] != ABSENT:
                paths.append(path)
                pieces.append(pack(difference[path]))
        return Manifest(paths + self.paths[start:], b"".join([*pieces, packed[start * WIDTH :]]))


def manifest_of(paths: list[str], packed: bytes) -> Manifest:
    """Returns the manifest of sorted paths and their packed contents, without the paths that are ABSENT."""
    absent, at = {}, packed.find(b" ")
    while at >= 0:
        absent[paths[at // WIDTH]] = ABSENT
        at = packed.find(b" ", at + WIDTH)
    return Manifest(paths, packed).changed_by(absent)


def pack(content: str) -> bytes:
    return content.encode().ljust(WIDTH)


def unpack(packed: bytes, at: int) -> str:
    return packed[at * WIDTH : (at + 1) * WIDTH].decode().strip()


def paths_between(one: Contents, other: Contents) -> list[str]:
    """Returns the paths at which two differences from the same baseline disagree."""
    return sorted(path for path in {*one, *other} if one.get(path) != other.get(path))
