"""A repository's ignore rules as data, so that the baseline's can be applied after they changed.

Rules are keyed by the path of their `.gitignore` from the project root. The user's own are under `GLOBAL`; the
repository's, and those of folders above the root, are joined under `OUTER`.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from geness.model.formats.text import unmarked
from geness.worktree.git import Repository

GLOBAL = ".git/global"
OUTER = ".git/info/exclude"


def is_rule_file(path: str) -> bool:
    return path == ".gitignore" or path.endswith("/.gitignore")


def read_rules(repository: Repository, rule_files: Iterable[str]) -> dict[str, str]:
    """Returns the text of each ignore file that applies, keyed by its path from the repository's `folder`."""
    top_level = repository.top_level
    outer = [_read(repository.common_dir / "info/exclude")]
    above = ""
    for name in repository.prefix.split("/")[:-1]:
        outer.append(_rebased(_read(top_level / above / ".gitignore"), above))
        above += f"{name}/"
    # git does not follow a linked .gitignore.
    inner = {path: _read(file) for path in rule_files if not (file := repository.folder / path).is_symlink()}
    rules = {GLOBAL: _read(top_level / repository.global_excludes), OUTER: "\n".join(outer), **inner}
    return {path: text for path, text in rules.items() if text}


@contextmanager
def as_option(repository: Repository, rules: Mapping[str, str]) -> Iterator[str]:
    """Gives the option that makes `git ls-files` apply these rules and no others."""
    import tempfile

    # The last pattern that matches wins, so deeper folders come later.
    inner = sorted(rules.keys() - {GLOBAL, OUTER}, key=lambda path: path.count("/"))
    rebased = (_rebased(rules[path], repository.prefix + path.removesuffix(".gitignore")) for path in inner)
    with tempfile.NamedTemporaryFile(prefix="geness-ignore-") as file:
        file.write(os.fsencode("\n".join([rules.get(GLOBAL, ""), rules.get(OUTER, ""), *rebased, ""])))
        file.flush()
        yield f"--exclude-from={file.name}"


def _read(path: Path) -> str:
    try:
        return os.fsdecode(unmarked(path.read_bytes()).replace(b"\r\n", b"\n"))
    except OSError:
        return ""


def _rebased(rules: str, folder: str) -> str:
    """Returns the rules of a folder, rewritten to mean the same from the top level."""
    literal = re.sub(r"([\\*?\[])", r"\\\1", folder).replace("\n", "?")
    lines = []
    for line in rules.split("\n"):
        negation, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
        if pattern.strip(" /") and not line.startswith("#"):
            is_anchored = "/" in pattern.rstrip(" ").removesuffix("/")
            lines.append(f"{negation}/{literal}{'' if is_anchored else '**/'}{pattern.removeprefix('/')}")
    return "\n".join(lines)
