"""Whether a well-typed contract is complete enough to put before the user."""

import re
from collections.abc import Iterator, Sequence

from geness.model import scope
from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.spec.cannot_fail import cannot_fail
from geness.model.spec.contract import Contract, Criterion, Expect, Mechanical
from geness.model.spec.ledger import Entry, live_entries
from geness.model.wording import phrase


def contract_reasons(contract: Contract, ledger: Sequence[Entry]) -> Iterator[Reason]:
    if not contract.goal:
        yield _incomplete("goal", phrase("Say in `goal` what will be true when the task is done."))
    if not contract.required_criteria:
        yield _incomplete("acceptance_criteria", phrase("Add at least one required criterion."))
    elif all(criterion.paths for criterion in contract.required_criteria):
        yield _incomplete(
            "acceptance_criteria", phrase("Add a required criterion with no `paths`, so that some check applies.")
        )
    sources = {entry.id for entry in ledger} | {decision.id for decision in contract.decisions}
    for criterion in contract.acceptance_criteria:
        yield from _criterion_reasons(criterion, sources)
    yield from _decision_reasons(contract, ledger)
    yield from _scope_reasons(contract)


def _incomplete(subject: str, message: str) -> Reason:
    return Reason(Code.CONTRACT_INCOMPLETE, subject, message)


def _criterion_reasons(criterion: Criterion, sources: set[str]) -> Iterator[Reason]:
    if not criterion.outcome:
        yield _incomplete(criterion.id, phrase("Say in `outcome` what this criterion shows."))
    if not criterion.check and not criterion.procedures:
        yield _incomplete(criterion.id, phrase("Give it a method: `mechanical`, `examples`, `acting` or `manual`."))
    for name in criterion.source_refs:
        if name not in sources:
            yield _incomplete(
                criterion.id, phrase("`source_refs` names {name}, which is no decision or ledger entry.", name=name)
            )
    if criterion.mechanical and criterion.mechanical.known_failures and criterion.mechanical.expect.exit_code:
        yield _incomplete(
            criterion.id, phrase("`known_failures` is for a check that should exit with 0. Remove one of the two.")
        )
    for path in criterion.mechanical.needs.write if criterion.mechanical else ():
        if problem := _grant_problem(path):
            yield _incomplete(
                criterion.id,
                phrase(
                    "`{path}` in `needs.write` {own_problem}. Name a folder, like `~/.m2`.",
                    path=path,
                    own_problem=problem,
                ),
            )
    if criterion.mechanical and cannot_fail(criterion.mechanical):
        message = phrase(
            "`{command}` passes whatever the code does. Use a command that can fail.",
            command=criterion.mechanical.command,
        )
        yield Reason(Code.CHECK_CANNOT_FAIL, criterion.id, message)
    for example in criterion.examples:
        if cannot_fail(Mechanical(example.run, expect=Expect(output_contains=(example.prints,)))):
            message = phrase(
                "The example `{run}` prints the same whatever the code does. Let it run the code.", run=example.run
            )
            yield Reason(Code.CHECK_CANNOT_FAIL, criterion.id, message)


def _grant_problem(path: str) -> str | None:
    if not path.strip():
        return phrase("is empty")
    if re.search(r"[*?$]|^~[^/]", path):
        return phrase("has a wildcard, a variable or another user's home, none of which is expanded")
    return scope.misspelling(path) or (None if path.isprintable() else phrase("has a control character"))


def _decision_reasons(contract: Contract, ledger: Sequence[Entry]) -> Iterator[Reason]:
    recorded = {entry.id for entry in ledger}
    users = {entry.id for entry in live_entries(ledger) if entry.is_users}
    traced = {name for criterion in contract.acceptance_criteria for name in criterion.source_refs}
    for decision in contract.decisions:
        if not decision.statement:
            yield _incomplete(decision.id, phrase("Say in `statement` what was decided."))
        if users.isdisjoint(decision.source_refs):
            message = phrase(
                "Its `source_refs` name no standing entry from the user. Ask, record the answer and cite it."
            )
            yield Reason(Code.DECISION_WITHOUT_USER, decision.id, message)
        elif unknown := [name for name in decision.source_refs if name not in recorded]:
            yield _incomplete(
                decision.id, phrase("`source_refs` names {name}, which is no ledger entry.", name=unknown[0])
            )
        if decision.id not in traced:
            message = phrase("No criterion covers it. Name it in the `source_refs` of the criterion that shows it.")
            yield Reason(Code.DECISION_UNTRACED, decision.id, message)


def _scope_reasons(contract: Contract) -> Iterator[Reason]:
    execution = contract.execution
    if not execution.allowed_scope:
        yield _incomplete("execution.allowed_scope", phrase("List the files and folders that the work may change."))
    checks = (criterion.mechanical for criterion in contract.acceptance_criteria)
    known = (pattern for check in checks if check for pattern in check.known_failures)
    tests = (pattern.partition("::")[0] for pattern in (*execution.test_changes, *known))
    watched = (pattern for criterion in contract.acceptance_criteria for pattern in criterion.paths)
    for pattern in (*execution.allowed_scope, *execution.forbidden_scope, *contract.outputs, *tests, *watched):
        if problem := scope.pattern_problem(pattern) or scope.misspelling(pattern):
            yield _incomplete(
                pattern,
                phrase(
                    "`{pattern}` {own_problem}. Write it from the root, like `src/app.py`.",
                    pattern=pattern,
                    own_problem=problem,
                ),
            )
    for pattern in contract.outputs:
        if not scope.pattern_problem(pattern) and not "".join(scope.segments(pattern)).strip("*"):
            yield _incomplete(
                pattern, phrase("`{pattern}` would hide every new file. Name the output itself.", pattern=pattern)
            )
