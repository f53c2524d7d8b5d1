"""An audit of a branch. It reads the repository only: no runtime, and no home."""

from collections.abc import Sequence
from shlex import quote

from geness.engine.workspace.context import Workspace
from geness.features.audit.branch import Branch
from geness.features.audit.checks import BranchChecks
from geness.features.audit.files import BranchFiles, checkout_notices, checkout_reasons
from geness.features.audit.findings import Audit, CommittedTask, Findings, audited_task
from geness.features.audit.shortcuts import shortcut_findings
from geness.features.audit.tasks import read_tasks
from geness.model.codes import Code
from geness.model.result import Next, Reason, Result, refusal, unchanged
from geness.model.scope import pattern_problem
from geness.model.strength.outcome import Strength


def audit_branch(workspace: Workspace, ref: str) -> Result[Audit]:
    _ = workspace.project
    branch = Branch(workspace.repository, ref)
    tasks, documents = read_tasks(branch)
    files = BranchFiles(workspace, branch, tasks)
    again = f"geness audit --base={quote(ref)}"
    if dirty := tuple(checkout_reasons(files)):
        step = Next("agent", again, "Commit or stash the changes.")
        return Result(Audit(ref, branch.fork, branch.head), dirty, next=(step,))
    if workspace.selector and not any(_is_selected(workspace, task) for task in tasks):
        raise refusal(Code.NO_TASK, workspace.selector, "The branch adds no task with this id or slug.")

    scopes = files.scope_findings()
    audited = []
    to_run = {
        task.name for task in tasks if task.counts and _is_selected(workspace, task) and not _has_paths_outside(task)
    }
    with BranchChecks(workspace, files) as checks:
        findings = [documents, scopes, files.test_findings(dict.fromkeys(to_run, checks.try_old_tests))]
        for task in tasks:
            is_run = task.name in to_run
            reruns, strength = checks.rerun_with_wrong_versions(task) if is_run else ([], Strength())
            audited.append(audited_task(task, [rerun.criterion for rerun in reruns], strength))
            findings += (Findings(rerun.reasons, rerun.notices) for rerun in reruns)
            findings.append(Findings(notices=tuple(strength.notices())))
            if task.counts and not is_run:
                findings.append(Findings(notices=(Reason(Code.NOT_AUDITED, task.name, "Its checks were not run."),)))
    # An artifact may be made by a check.
    findings += shortcut_findings(files, workspace.portable)
    selected = (path for task in tasks if _is_selected(workspace, task) for path in files.work_of(task))
    guarantees, kept = checks.guarantees.check(list(selected) if workspace.selector else files.changed, checks.passed)
    findings.append(kept)

    reasons = tuple(reason for found in findings for reason in found.reasons)
    # A report that is cut short is to lose notices of single files, which may be thousands, and no others.
    notices = [notice for found in findings if found is not scopes for notice in found.notices]
    notices += (*checkout_notices(files, ref), *scopes.notices)
    if not branch.edits:
        notices.append(unchanged(ref, f"HEAD adds nothing to `{ref}` in this project."))
    violations = tuple(reason.subject for reason in scopes.reasons if reason.code is Code.OUT_OF_SCOPE)
    step = Next("agent", again, _advice(reasons))
    return Result(
        Audit(ref, branch.fork, branch.head, tuple(audited), tuple(files.changed), violations, tuple(guarantees)),
        reasons,
        tuple(dict.fromkeys(notices)),
        (step,) if reasons else (),
    )


def _advice(reasons: Sequence[Reason]) -> str:
    install = "Install the project's dependencies in this clone, if they are missing."
    mend = "Mend what holds, and commit. A change after `done` needs `geness revise`, or a task of its own."
    return f"{install} {mend}" if any(reason.code is Code.CRITERION_INDETERMINATE for reason in reasons) else mend


def _is_selected(workspace: Workspace, task: CommittedTask) -> bool:
    name = (workspace.selector or task.name).rstrip("/").rpartition("/")[2]
    return name in (task.name, task.slug, task.record.task)


def _has_paths_outside(task: CommittedTask) -> bool:
    """Whether the contract names an output by a path that is empty or leads out of the project.

    The contract gate holds it already, and such a report or artifact is not to be opened.
    """
    return any(map(pattern_problem, task.contract.outputs))
