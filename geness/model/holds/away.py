"""The reasons for task documents that git has put out of reach, in a stash, a branch or an unfinished rebase.

Writing them anew would keep git from bringing them back.
"""

from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.situation import Written
from geness.model.wording import as_argument, phrase


def busy_reason(operation: str) -> Reason:
    return Reason(
        Code.GIT_BUSY, operation, phrase("A {operation} is under way. Finish or abort it first.", operation=operation)
    )


def while_git_is_busy(operation: str) -> Written:
    command = f"git {operation.removeprefix('git ')} --continue"
    way_back = phrase(
        "Finish the {operation}: resolve any conflicts, `git add` those files, and run `{command}`.",
        operation=operation,
        command=command,
    )
    return Written(None, None, (busy_reason(operation),), way_back=way_back)


def kept_elsewhere(folder: str, *, is_gone: bool, branch: str | None, stash: str | None) -> Written:
    """Returns the documents as out of reach in a branch or a stash, with the commands that bring them back.

    `branch` is the one to switch to, if any.
    """
    commands = (branch and f"git switch {as_argument(branch)}", stash and f"git stash pop {as_argument(stash)}")
    first, *later = filter(None, commands)
    way_back = phrase("Run `{command}`.", command=first)
    if later:
        way_back = phrase("Run `{first}`, then `{second}`.", first=first, second=later[0])
    what = folder if is_gone else phrase("A newer {folder}", folder=folder)
    where = phrase("{own_folder} is on the branch {branch}.", own_folder=what, branch=branch)
    if stash:
        where = phrase("{own_folder} is in stash{index}.", own_folder=what, index=stash.removeprefix("stash"))
    message = f"{where} {way_back} " + phrase("To go on here without that, run `geness write-documents --force`.")
    code = Code.DOCUMENT_MISSING if is_gone else Code.DOCUMENTS_STASHED if stash else Code.TASK_ELSEWHERE
    reason = Reason(code, "spec.md" if is_gone else stash or branch or "", message)
    return Written(None, None, (reason,), way_back=way_back)
