"""The search for shortcuts, repeated on a branch's commits."""

from collections.abc import Callable, Iterator

from geness.engine.task.shortcuts import signs_in
from geness.features.audit.files import BranchFiles, BranchTests
from geness.features.audit.findings import Findings, of_newer_rules
from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.shortcuts.signs import Sign


def shortcut_findings(files: BranchFiles, redacted: Callable[[str], str]) -> Iterator[Findings]:
    """Yields the findings for each sign of a shortcut in the tasks' work.

    Where tasks share a file, a sign holds only if it does under each one's contract, and nobody accepted it.
    """
    tasks = files.claims.tasks
    found = [
        (task, signs_in(BranchTests(files, task.contract, files.work_of(task)), task.contract, redacted))
        for task in tasks
    ]
    holding = {task.name: {sign.key for sign in signs if sign.holds} for task, signs in found}
    accepted = {key: task for task in tasks for key in task.record.adopted_shortcuts}
    told: set[Sign] = set()
    for task, signs in found:
        for sign in (sign for sign in signs if sign not in told):
            authors = files.authors(sign.path) if sign.line else [task]
            if not sign.holds:
                yield Findings(notices=(sign.reason,))
            elif sign.key in accepted:
                message = f"{sign.sentence} The user accepted that under {accepted[sign.key].slug}, says run.md."
                yield Findings(notices=(Reason(Code.TO_VOUCH_FOR, sign.subject, f"{message}\n{sign.code}".rstrip()),))
            elif all(sign.key in holding[author.name] for author in authors):
                message = f"{sign.sentence} No task records the user's agreement.\n{sign.code}".rstrip()
                oldest = next((author for author in authors if author.record.follows_first_rules), task)
                yield of_newer_rules(oldest, [Reason(Code.SHORTCUT, sign.subject, message)])
            else:
                message = f"{sign.sentence} Another task's contract allows it.\n{sign.code}".rstrip()
                yield Findings(notices=(Reason(Code.TO_VOUCH_FOR, sign.subject, message),))
        told.update(signs)
