"""Checks the guarantees of earlier tasks that a task has to keep, and records how each one fared."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from geness.engine.checks.confine import enclosure_for
from geness.engine.checks.guarantee_trial import GuaranteeTrial
from geness.engine.checks.runs import record_run
from geness.engine.guarantees.moved_tests import moves_of
from geness.engine.task.changed_tests import tests_of
from geness.engine.task.changes import record
from geness.engine.task.lease import heartbeat
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.boundary.manifest import paths_between
from geness.model.checks.evidence import Verdict
from geness.model.checks.keeping import Finding, fates_in_words, fates_of
from geness.model.codes import Code
from geness.model.guarantees.covering import Passed
from geness.model.guarantees.following import Moves
from geness.model.guarantees.picking import unpacked
from geness.model.result import Reason
from geness.model.runners.results import Results
from geness.model.situation import Situation
from geness.model.wording import listed, phrase

_ENDED = phrase("The user agreed to delete its tests, so it ends when this task is completed.")


def write_findings(workspace: Workspace, just_run: Mapping[str, Results]) -> None:
    """Checks the guarantees that are due, and records the findings with the task.

    `just_run` has the results of the task's own checks that this command ran, by criterion.
    """
    situation = observe(workspace)
    task, work = situation.task, situation.work
    pick, tests = unpacked(task.keeping), tests_of(workspace, task, situation.contract, work)
    earlier = () if just_run else task.findings_on(work.tree) or ()
    open_again = {name for item in earlier if item.fate in ("broken", "left") for name in item.guarantees}
    due = [item for item in pick.to_run if item.id not in task.given_up and (not earlier or item.id in open_again)]
    moves = Moves(moves_of(situation, tests), tests.tree.has_file_or_folder)
    followed = [moves.followed(item, task.id) for item in due]
    trial = GuaranteeTrial(
        workspace,
        tests.tree,
        enclose=enclosure_for,
        watch=heartbeat,
        record=lambda finished: record_run(workspace, finished, "verify").id,
        work=tests,
        old_commands={item.id: item.command for item in due},
        outputs=situation.contract.outputs,
        seconds=workspace.config.guarantee_seconds,
        passed=list(_passed(situation, just_run)),
        suspects={name for item in task.findings if item.fate == "broken" for name in item.guarantees},
        is_same_tree=task.findings_tree == work.tree,
    )
    ended = tuple(item.id for item in followed if item.ended_by)
    findings = [
        *(item for item in earlier if item.fate not in ("broken", "left")),
        *trial.findings([item for item in followed if not item.ended_by]),
        *[Finding("ended", ended, _ENDED)] * bool(ended),
    ]
    after = observe(workspace).work
    if written := paths_between(work.difference, after.difference):
        message = phrase(
            "The check of a guarantee wrote {name_list}. If that is its output, list it in `generated`.",
            name_list=listed(written),
        )
        workspace.notices.append(Reason(Code.CHECK_WRITES_FILES, "guarantees", message))
    findings = _merged(findings)
    checked = evolve(workspace.task(), findings=tuple(findings), findings_tree=work.tree)
    record(
        workspace, checked, "guarantees", f"Guarantees of earlier tasks: {fates_in_words(fates_of(findings).values())}."
    )


def _passed(situation: Situation, just_run: Mapping[str, Results]) -> Iterator[Passed]:
    for standing in situation.standings:
        if standing.method == "mechanical" and standing.verdict is Verdict.PASS and (check := standing.criterion.check):
            yield Passed(check, just_run.get(standing.criterion.id, Results()))


def _merged(findings: Sequence[Finding]) -> list[Finding]:
    """Returns the findings with all `kept` ones merged into one, and all `left` ones into another.

    That keeps the task's record small, which matters because every command reads it.
    """
    merged = [item for item in findings if item.fate not in ("kept", "left")]
    for fate in ("left", "kept"):
        alike = [item for item in findings if item.fate == fate]
        if names := tuple(dict.fromkeys(name for item in alike for name in item.guarantees)):
            merged.append(evolve(alike[0], guarantees=names))
    return merged
