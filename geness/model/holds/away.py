"""Task documents that git has put out of reach. Writing them anew would keep git from bringing them back."""

from shlex import quote

from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.situation import Written


def busy_reason(operation: str) -> Reason:
    return Reason(Code.GIT_BUSY, operation, f"A {operation} is under way. Finish or abort it first.")


def while_git_is_busy(operation: str) -> Written:
    command = f"git {operation.removeprefix('git ')} --continue"
    way_back = f"Finish the {operation}: resolve any conflicts, `git add` those files, and run `{command}`."
    return Written(None, None, (busy_reason(operation),), way_back=way_back)


def kept_elsewhere(folder: str, *, is_gone: bool, branch: str | None, stash: str | None) -> Written:
    """`branch` is the one to switch to, if any."""
    commands = (branch and f"`git switch {quote(branch)}`", stash and f"`git stash pop {quote(stash)}`")
    way_back = f"Run {', then '.join(filter(None, commands))}."
    place = f"in {stash}" if stash else f"on the branch {branch}"
    instead = "To go on here without that, run `geness write-documents --force`."
    if is_gone:
        reason = Reason(Code.DOCUMENT_MISSING, "spec.md", f"{folder} is {place}. {way_back} {instead}")
    else:
        code = Code.DOCUMENTS_STASHED if stash else Code.TASK_ELSEWHERE
        reason = Reason(code, stash or branch or "", f"A newer {folder} is {place}. {way_back} {instead}")
    return Written(None, None, (reason,), way_back=way_back)
