"""Putting `check-commit` into git's pre-commit hook, and taking it out again. The user's own hook goes on working."""

import os
import re
import sys
from pathlib import Path
from shlex import quote

from geness.engine.workspace.context import Workspace
from geness.model.codes import Code
from geness.model.result import Result, refusal, unchanged
from geness.store import files
from geness.worktree.git import Repository, hooks_folder, open_repository

# `pre-commit install` moves the hook that it finds to the second name, and goes on running it.
_NAMES = ("pre-commit", "pre-commit.legacy")
_KEPT = "pre-commit.before-geness"
_BLOCK = """\
# >>> geness (`geness setup --pre-commit --uninstall` removes these lines)
if geness_program=$({find}); then
  geness_said=$("$geness_program" check-commit --text) || {{ printf '%s\\n' "$geness_said" >&2; exit 1; }}
else
  echo "geness is not installed, so this commit was not checked against a task." >&2
fi
# <<< geness
"""
_OUR_BLOCK = re.compile(rb"(?ms)^# >>> geness .*?^# <<< geness\r?\n")
_SHELL_SCRIPT = re.compile(rb"#![^\n]*[/ ](?:ba|da|k|z)?sh(?:[ \t][^\r\n]*)?\n")
# What surrounds the block in a hook of Geness's own making.
_ALONE = b"#!/bin/sh\n# Made by `geness setup --pre-commit`.\n"
_CHAINING = _ALONE + f'kept="$(dirname "$0")/{_KEPT}"\n[ ! -x "$kept" ] || exec "$kept" "$@"\n'.encode()


def install_commit_hook(workspace: Workspace) -> Result[tuple[str, ...]]:
    """Puts `geness check-commit` into git's pre-commit hook. The result's data says what changed."""
    repository = open_repository(workspace.folder)
    folder = hooks_folder(repository)
    if folder.exists() and not folder.is_dir():
        message = f"`core.hooksPath` is {folder}, which is no folder, so git runs no hooks. Unset it, or name a folder."
        raise refusal(Code.INVALID_INPUT, "core.hooksPath", message)
    block = _block(repository, folder)
    if hook := _guarding_hook(folder):
        was_off = not os.access(hook, os.X_OK)
        if was_off:
            hook.chmod(hook.stat().st_mode | 0o111)
        if files.replace_if_changed(hook.resolve(), _OUR_BLOCK.sub(lambda _: block, hook.read_bytes())) or was_off:
            return Result((f"Updated the commit hook in {hook}.",))
        return Result((), notices=(unchanged("pre-commit", f"The commit hook is in {hook} already."),))

    hook, kept = folder / _NAMES[0], folder / _KEPT
    changes = [f"Put the commit hook in {hook}."]
    if not os.path.lexists(hook):
        folder.mkdir(parents=True, exist_ok=True)
        files.replace(hook, _with_block(_CHAINING if os.path.lexists(kept) else _ALONE, block), mode=0o777)
    elif _is_live_shell_script(hook):
        # Hook managers find their work by the script's name, so it stays where it is.
        files.replace(hook, _with_block(hook.read_bytes(), block))
        changes.append("Your own hook runs after it.")
    elif os.path.lexists(kept):
        raise refusal(Code.INVALID_INPUT, str(kept), f"Both {hook} and {kept} exist. Keep one, and run this again.")
    else:
        hook.rename(kept)
        files.replace(hook, _with_block(_CHAINING, block), mode=0o777)
        changes.append(f"Your own hook is now {kept}, and runs after it if it is executable.")
    if _is_in_the_tree(repository, folder):
        changes.append("That folder is in the working tree. Commit the hook to share it.")
    elif not folder.is_relative_to(repository.common_dir):
        changes.append("Other repositories may share that folder. The hook lets through what is in no task.")
    return Result(tuple(changes))


def uninstall_commit_hook(workspace: Workspace) -> Result[tuple[str, ...]]:
    hook = workspace.enclosing_repository() and _guarding_hook(hooks_folder(open_repository(workspace.folder)))
    if not hook:
        return Result((), notices=(unchanged("pre-commit", "No commit hook is installed here."),))
    rest, kept = _OUR_BLOCK.sub(b"", hook.read_bytes()), hook.with_name(_KEPT)
    if rest == _CHAINING and os.path.lexists(kept):
        kept.replace(hook)
    elif rest in (_ALONE, _CHAINING):
        hook.unlink()
    else:
        files.replace(hook.resolve(), rest)
    return Result((f"Took the commit hook out of {hook}.",))


def _guarding_hook(folder: Path) -> Path | None:
    hooks = (folder / name for name in _NAMES)
    return next((hook for hook in hooks if hook.is_file() and _OUR_BLOCK.search(hook.read_bytes())), None)


def _block(repository: Repository, folder: Path) -> bytes:
    """Returns the lines of shell that find and run `geness check-commit`.

    They name the program's full path, since an editor's PATH often lacks it. But a hook that may be committed names no
    path of this machine.
    """
    called = Path(os.path.abspath(sys.argv[0])).with_name("geness")
    program = called if called.is_file() else Path(sys.executable).with_name("geness")
    installed = (
        ""
        if _is_in_the_tree(repository, folder)
        else f"test -x {quote(str(program))} && printf %s {quote(str(program))} || "
    )
    return os.fsencode(_BLOCK.format(find=f"{installed}command -v geness"))


def _with_block(script: bytes, block: bytes) -> bytes:
    """Returns the script with the block right after its `#!` line, because a script may end in `exec` or `exit`."""
    interpreter, _, rest = script.partition(b"\n")
    return b"".join([interpreter, b"\n", block, rest])


def _is_live_shell_script(hook: Path) -> bool:
    return not hook.is_symlink() and os.access(hook, os.X_OK) and bool(_SHELL_SCRIPT.match(hook.read_bytes()))


def _is_in_the_tree(repository: Repository, folder: Path) -> bool:
    place = folder.resolve()
    return place.is_relative_to(repository.top_level) and not place.is_relative_to(repository.common_dir)
