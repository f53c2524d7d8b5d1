"""verification.md: the evidence for each criterion, on the tree that was last verified."""

from collections.abc import Callable, Iterator, Sequence
from textwrap import indent

from geness.model.boundary.manifest import ABSENT
from geness.model.checks.evidence import USER, Evidence, Present, Standing, Verdict, deciding, standings
from geness.model.checks.keeping import fates_in_words, fates_of
from geness.model.documents.drafts import title
from geness.model.documents.markdown import (
    WRITTEN_BY_GENESS,
    block,
    bullets,
    code,
    document,
    inline,
    moment,
    section,
    table,
    with_code,
)
from geness.model.lifecycle import State
from geness.model.redaction import without_system_paths
from geness.model.task import Task
from geness.model.wording import counted, shortened

_MOST_FILES = 200
# How the output of a run is shown.
Shown = Callable[[Evidence], str]


def verification(task: Task, request: str, evidence: Sequence[Evidence]) -> str:
    heading = f"# Verification: {title(request)}"
    if not task.verified_tree:
        return document(heading, WRITTEN_BY_GENESS, "Nothing has been verified yet.")
    needless = task.needless_of(task.contract, task.verified_changes)
    criteria = [item for item in task.contract.acceptance_criteria if item not in needless]
    every = list(standings(criteria, evidence, Present(task.digests, task.verified_tree)))
    overall = deciding(every)
    accepted = (
        section("## Not needed", bullets(f"**{inline(item.id)}**: {inline(item.why_not_needed)}" for item in needless)),
        section(
            "## Changes to existing tests that the user accepted", bullets(map(inline, task.adopted_tests.values()))
        ),
        section(
            "## Rewritten tests, whose old versions still pass",
            bullets(map(inline, (task.rewrites_on(task.verified_tree) or {}).values())),
        ),
        section(
            "## Guarantees that the user gave up after a hold",
            bullets(f"{code(name)}: {inline(outcome)}" for name, outcome in task.given_up.items()),
        ),
    )
    if task.has_short_record:
        files = f"Files changed: {', '.join(_files(task)) or 'none'}. Tree: {code(task.verified_tree)}."
        return document(
            heading,
            f"{_verdict(task, overall)}{_guarantees(task)} {WRITTEN_BY_GENESS}",
            bullets(_in_short(task, standing, evidence) for standing in every),
            *accepted,
            *_strength(task),
            section("## Signs of a shortcut", bullets(_signs(task))),
            files,
        )
    digests = zip(("Contract", "Plan", "Tree"), (*task.digests, task.verified_tree), strict=True)
    return document(
        heading,
        WRITTEN_BY_GENESS,
        _verdict(task, overall) + _guarantees(task),
        table(
            ["Criterion", "Verdict", "Outcome"],
            ([_name(standing), standing.verdict, inline(standing.criterion.outcome)] for standing in overall),
        ),
        *(
            section(
                f"## {_name(standing)}: {standing.verdict}",
                *_failure(task, standing, evidence, _transcript),
                *_observation(standing, _transcript),
            )
            for standing in every
        ),
        *accepted,
        section("## Wrong versions", *_strength(task)),
        section("## Signs of a shortcut", bullets(_signs(task))),
        section("## Files changed", bullets(_files(task))),
        section("## What this holds for", bullets(f"{name}: {code(digest)}" for name, digest in digests)),
    )


def _in_short(task: Task, standing: Standing, evidence: Sequence[Evidence]) -> str:
    """Returns a standing as one item of a list, with a line of each run's output."""
    lines = [f"**{_name(standing)}: {standing.verdict}.** {inline(standing.criterion.outcome)}"]
    for parts in (_failure(task, standing, evidence, _gist), _observation(standing, _gist)):
        if said := "".join(f"\n{indent(part, '    ')}" if part[0] == "-" else f" {part}" for part in parts if part):
            lines.append(said.strip())
    return "\n  - ".join(lines)


def _gist(evidence: Evidence) -> str:
    lines = [line for line in without_system_paths(evidence.excerpt).splitlines() if line.strip()]
    # A runner says first what went wrong, and last what passed. pytest quotes the failing statement, marked with `>`.
    told = (
        lines[-1:]
        if evidence.verdict is Verdict.PASS
        else [line for line in lines if not line.startswith((">", "$ "))][:1]
    )
    first, *more = without_system_paths(evidence.command).strip().split("\n")
    command = [] if evidence.observer or evidence.purpose != "verify" else [first + " …" * bool(more)]
    return ": ".join(code(shortened(text.strip("= "), 300) or " ") for text in (*command, *told))


def _name(standing: Standing) -> str:
    return inline(standing.criterion.id) + ("" if standing.criterion.required else " (optional)")


def _verdict(task: Task, overall: Sequence[Standing]) -> str:
    required = [standing for standing in overall if standing.criterion.required]
    tally = f"{sum(standing.verdict is Verdict.PASS for standing in required)} of {len(required)}"
    if task.state is State.COMPLETED:
        return f"**Completed.** Required criteria that passed: {tally}."
    return f"**Not completed.** The task is {task.state}. Required criteria that passed when last verified: {tally}."


def _guarantees(task: Task) -> str:
    fates = fates_of(task.findings_on(task.verified_tree) or ()) | dict.fromkeys(task.given_up, "given_up")
    return f" Guarantees of earlier tasks: {fates_in_words(fates.values())}." if fates else ""


def _failure(task: Task, standing: Standing, evidence: Sequence[Evidence], shown: Shown) -> Iterator[str]:
    proof = task.proof_of(standing.criterion.id, task.verified_tree) if standing.method == "mechanical" else None
    if proof and not proof.evidence_id:
        yield f"**Never seen to fail.**{' The user waived that.' if task.is_waived(proof) else ''}"
    for failed in (item for item in evidence if proof and item.id == proof.evidence_id):
        where = "in a scratch copy, " if failed.purpose == "proof" else ""
        yield f"Failed without the work, {where}{moment(failed.started_at)} UTC ({failed.id}). {inline(failed.detail)}"
        if proof and proof.weakness:
            yield f"**This is the weaker proof:** it may have failed only for a missing name. {proof.weakness}"
        elif proof and proof.is_hollow:
            yield "That was the hollow code: the baseline's, with any new names and none of what they do."
        yield shown(failed)


def _transcript(evidence: Evidence) -> str:
    command = "" if evidence.observer else f"$ {evidence.command.rstrip()}\n"
    return block(without_system_paths(command + evidence.excerpt), "console")


def _observation(standing: Standing, shown: Shown) -> Iterator[str]:
    evidence = standing.evidence
    if evidence is None:
        yield inline(standing.reason.message if standing.reason else "")
        return
    when = f"{moment(evidence.started_at)} UTC ({evidence.id})"
    if evidence.observer == USER:
        yield f"Observed by the user, {when}. {inline(evidence.detail)}"
        yield f"Procedure: {inline(evidence.command)}"
    elif evidence.observer:
        yield f"Observed by a verifier ({evidence.observer}), {when}. {inline(without_system_paths(evidence.detail))}"
        yield f"Procedure: {inline(evidence.command)}"
        yield shown(evidence) if evidence.excerpt else ""
    else:
        yield f"Run by Geness in {evidence.seconds:.1f} s, {when}. {inline(evidence.detail)}"
        yield shown(evidence)
        if evidence.tolerated:
            yield "**Known failures.** These tests still fail. They are unchanged, and fail without the work too."
            yield bullets(map(code, evidence.tolerated))
        if evidence.tests_unknown:
            yield "Geness could not tell which tests it ran, so its exit status decided."
    if standing.flaky:
        yield "**Flaky:** it failed on this same tree before it passed three times in a row."
    yield bullets(f"Artifact {code(path)}: {code(digest)}" for path, digest in evidence.artifacts.items())


def _strength(task: Task) -> Iterator[str]:
    if strength := task.strength_on(task.verified_tree):
        yield strength.tally
        yield bullets(f"{code(survivor.subject)}: {with_code(survivor.sentence)}" for survivor in strength.survivors)


def _signs(task: Task) -> Iterator[str]:
    for sign in task.verified_signs.found[:_MOST_FILES]:
        accepted = " The user accepted that." if sign.key in task.adopted_shortcuts else ""
        yield f"{code(sign.subject)} {inline(sign.what)}.{accepted}"


def _files(task: Task) -> Iterator[str]:
    paths = sorted(task.verified_changes)
    for path in paths[:_MOST_FILES]:
        deleted = " (deleted)" if task.verified_changes[path] == ABSENT else ""
        stray = "" if task.contract.execution.covers(path) else " **outside the scope**"
        yield f"{code(path)}{deleted}{stray}"
    if len(paths) > _MOST_FILES:
        yield f"and {counted(len(paths) - _MOST_FILES, 'more file')}"
