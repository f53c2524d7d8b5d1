"""Sets a project up for an agent that Geness has no hooks in: the skills, and a block in `AGENTS.md`."""

import json
import re
from contextlib import suppress
from pathlib import Path

from geness.engine.install.integrations import installed_program
from geness.hosts.common import ANSWER_SKILLS
from geness.hosts.mcp_clients import registration
from geness.hosts.plugin import plugin_files
from geness.model.codes import Code
from geness.model.formats.text import Text, invalid, text_of
from geness.model.result import Next, Reason, Result, unchanged
from geness.store import files

OTHER = "other"
_INSTRUCTIONS, _SKILLS = "AGENTS.md", ".agents/skills"
_BEGIN, _END = "<!-- geness:begin -->", "<!-- geness:end -->"
_BLOCK = f"""\
{_BEGIN}
<!-- `geness setup --host other` writes these lines, and with `--uninstall` removes them. -->
## Geness

In this project, a code change goes through Geness: the user approves a contract, and Geness checks the work against it.

- Begin with `geness status`. If a task is unfinished, follow `{_SKILLS}/geness-resume/SKILL.md`. For a new change,
  follow `{_SKILLS}/geness-brief/SKILL.md`. Each other skill that they name is in the folder beside them.
- Only the user answers a card. When one waits, ask them to run `geness approve` in a terminal of their own, and end
  your turn. Never run `geness approve` or `geness reject` yourself.
- Change no code before `geness impl`, and nothing outside the scope that it gives. `geness verify` holds the task for
  any other change.
- Call the work done only when `geness done` gives the state `COMPLETED`.
{_END}"""


def install_instructions(root: Path) -> Result[tuple[str, ...]]:
    """Writes the skills and the block. The result's data says what changed."""
    instructions, changes = _with_block(_read(root)), []
    written = [name for name, content in _skills().items() if _write(root / name, content)]
    if written:
        changes.append(f"Wrote {len(written)} skills to {root / _SKILLS}.")
    if _write(root / _INSTRUCTIONS, instructions.encoded()):
        changes.append(f"Wrote Geness's block to {root / _INSTRUCTIONS}. Commit it with the skills.")
    notices = () if changes else (unchanged(OTHER, "The skills and the block in AGENTS.md are there already."),)
    return Result(tuple(changes), notices=notices, next=_left_to_the_user())


def uninstall_instructions(root: Path | None) -> Result[tuple[str, ...]]:
    changes = []
    if root and _is_marked(root / _INSTRUCTIONS) and (text := _read(root)) and (found := _find_block(text)):
        left, path = _without_block(text, *found), root / _INSTRUCTIONS
        if left is None:
            path.resolve().unlink()
        else:
            files.replace(path.resolve(), left.encoded())
        changes.append(f"Took Geness's block out of {path}.")
    if root and (skills := [root / name for name in _skills() if (root / name).is_file()]):
        for skill in skills:
            skill.unlink()
        for folder in (*(skill.parent for skill in skills), root / _SKILLS, (root / _SKILLS).parent):
            with suppress(OSError):
                folder.rmdir()
        changes.append(f"Removed Geness's skills from {root / _SKILLS}.")
    notices = () if changes else (unchanged(OTHER, "This project has no skills or block of Geness's."),)
    return Result(tuple(changes), notices=notices)


def has_instructions(root: Path) -> bool:
    return any((root / name).is_file() for name in _skills())


def examine_instructions(root: Path) -> Result[str]:
    wanted = _skills() | {_INSTRUCTIONS: _with_block(_read(root)).encoded()}
    # git may have checked the skills out with other line endings.
    is_current = all(
        (root / name).is_file() and (root / name).read_bytes().splitlines() == content.splitlines()
        for name, content in wanted.items()
    )
    message = "The skills or the block in AGENTS.md are not those of this Geness. Run `geness setup --host other`."
    return Result(f"skills and {_INSTRUCTIONS}", () if is_current else (Reason(Code.GUARD_OFF, OTHER, message),))


def _left_to_the_user() -> tuple[Next, ...]:
    server = json.dumps(json.loads(registration(OTHER, installed_program())), ensure_ascii=False)
    hook = "No hook runs in this agent, so a stray write is caught at `verify`. Have git check each commit too."
    mcp = (
        "If the agent has no shell, or its sandbox cannot write GENESS_HOME, install `geness[mcp]` and add this to "
        f"its MCP settings: {server}"
    )
    return Next("user", "geness setup --pre-commit", hook), Next("user", "geness doctor", mcp)


def _skills() -> dict[str, bytes]:
    """Returns the skills by path. Their names get a prefix, because the project's own skills share the folder."""
    shipped = plugin_files(Path()).items()
    texts = {path.split("/")[1]: content.decode() for path, content in shipped if path.endswith("/SKILL.md")}
    names = "|".join(texts)
    mention = rf"(?m)(?<=^name: )(?=(?:{names})$)|(?<=`)(?=(?:{names})`(?: and `\w+`)? skills?\b)"
    return {
        f"{_SKILLS}/geness-{name}/SKILL.md": re.sub(mention, "geness-", text).encode()
        for name, text in texts.items()
        if name not in ANSWER_SKILLS
    }


def _is_marked(path: Path) -> bool:
    return path.is_file() and _BEGIN in text_of(path.read_bytes(), errors="replace").content


def _read(root: Path) -> Text | None:
    path = root / _INSTRUCTIONS
    return files.read_text(path, _INSTRUCTIONS) if path.exists() else None


def _write(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    return files.replace_if_changed(path.resolve(), content)


def _find_block(text: Text) -> tuple[int, int] | None:
    """Returns where the block starts and ends. A marker counts only on a line of its own."""
    marks = list(re.finditer(rf"(?<![^\r\n])(?:{_BEGIN}|{_END})(?=[ \t]*(?:[\r\n]|\Z))", text.content))
    if marks and [mark[0] for mark in marks] != [_BEGIN, _END]:
        problem = f"it must have the line `{_BEGIN}` once, and `{_END}` once after it. Mend or remove these lines."
        raise invalid(_INSTRUCTIONS, "", problem)
    return (marks[0].start(), marks[1].end()) if marks else None


def _with_block(text: Text | None) -> Text:
    """Returns the text with Geness's block updated, or appended if it has none.

    The line breaks around an appended block tell what was added, so any clone can restore the user's bytes.
    """
    if text is None:
        return Text(_INSTRUCTIONS, f"{_BLOCK}\n")
    content, ending = text.content, text.line_ending
    block = _BLOCK.replace("\n", ending)
    if found := _find_block(text):
        return text._replace(content=content[: found[0]] + block + content[found[1] :])
    if not content or content.endswith(("\n", "\r")):
        return text._replace(content=f"{content}{ending}{block}{ending}")
    return text._replace(content=f"{content}{ending}{ending}{block}")


def _without_block(text: Text, start: int, end: int) -> Text | None:
    """Returns the file as it was before the block, or None if Geness made it."""
    before, after, ending = text.content[:start], text.content[end:], text.line_ending
    if not before and not after.strip():
        return None
    rest = after.removeprefix(ending)
    # With text of the user's after the block, the line before it must still end.
    for _ in range(2 if not after else 1 if not rest or before.endswith(ending * 2) else 0):
        before = before.removesuffix(ending)
    return text._replace(content=before + rest)
