"""Reads a task's guarantees and decisions from the documents in its folder."""

import json
import re
from collections.abc import Iterator, Mapping

from attrs import evolve

from geness.model.boundary.manifest import ABSENT
from geness.model.documents.markdown import unescaped
from geness.model.formats.blocks import outside_fences
from geness.model.formats.readers import read_contract, read_receipt
from geness.model.formats.text import decode, invalid, text_of, with_newlines
from geness.model.guarantees.guarantee import DOCUMENTS, Decided, Guarantee, PastTask
from geness.model.lifecycle import State
from geness.model.record import Record, record_in_folder
from geness.model.scope import pattern_problem
from geness.model.spec.contract import DEFAULT_PREFIX, Contract, Criterion, Decision
from geness.model.spec.digest import contract_digest, projection
from geness.model.spec.ledger import REQUEST_ID
from geness.model.wording import phrase, shortened

_METHODS = ("mechanical", "examples", "acting", "manual", "artifacts")
# The last label may be a reference in a code span, which can hold anything.
_LABELS = r"\(\w++( from the user)?+[^`)\n]*+(?:(`++).*?(?<!`)\4)?\)"
_ENTRY = rf"(?m)^( *+)- \*\*((?:\\.|[^\\*\n])++)\*\* {_LABELS}: (.*)"
_RUN = r"(?m)^(?:## |- \*\*)(.+?): [A-Z_]+(?:$|\.\*\*)|^(?: +- )?Run by Geness in (\d{1,9}\.\d) s"
_QUOTE = ' In their words: "'
_LONGEST_WORDS = 600


def read_past_task(name: str, documents: Mapping[str, bytes]) -> PastTask | None:
    """Returns None for a task that was never completed. It refuses a folder that is damaged or was edited."""
    slug, _, task_id = name.rpartition("--")
    record = record_in_folder(_present(documents, "run.md"), "run.md", task_id)
    is_under_revision = any(item.earlier_contract == record.contract for item in record.revisions[-1:])
    if record.state != State.COMPLETED and not is_under_revision:
        return None
    spec = decode(_present(documents, "spec.md"), "spec.md")
    contract, receipt = read_contract(spec), read_receipt(spec)
    if {record.contract, receipt.digest if receipt else ""} != {contract_digest(contract)}:
        raise invalid("spec.md", "", phrase("its contract is not the one that was approved."))
    if any(map(pattern_problem, contract.outputs)):
        raise invalid("spec.md", "", phrase("its contract names an output outside the project."))
    prose = {file: with_newlines(text_of(documents.get(file, b""), file, "replace").content) for file in DOCUMENTS[2:]}
    return PastTask(
        *(task_id, slug, record.last_time),
        guarantees=list(_guarantees(slug, record, contract, prose)),
        supersedes=contract.supersedes,
        given_up=record.given_up,
        moves=[(move.old, move.new) for move in record.moves],
        renames=list(_renames(record)),
    )


def _present(documents: Mapping[str, bytes], name: str) -> bytes:
    if name not in documents:
        raise invalid(name, "", phrase("it is missing."))
    return documents[name]


def _guarantees(slug: str, record: Record, contract: Contract, prose: Mapping[str, str]) -> Iterator[Guarantee]:
    own = [file for file in record.files if file.why == "verified"]
    changed = [file.path for file in record.files if file.why in ("verified", "adopted")]
    said, seconds = dict(_users_words(prose["interview.md"])), dict(_seconds(prose["verification.md"]))
    decided = {item.id: _decided(record, item, said) for item in contract.decisions}
    request = Decided(f"{record.task}/{REQUEST_ID}", "", said.get(REQUEST_ID, ("", ""))[0])
    for criterion in contract.acceptance_criteria:
        # A default or a lesson has an owner already, who can end it there.
        if criterion.is_guard or criterion.id.startswith(DEFAULT_PREFIX):
            continue
        covered = [decided[name] for name in criterion.source_refs if name in decided]
        check = criterion.mechanical
        yield Guarantee(
            *(f"{record.task}/{criterion.id}", slug, record.time, criterion.outcome),
            command=check.command if check else "",
            methods=_methods(criterion),
            is_runnable=criterion.check is not None,
            is_lasting=criterion.required and criterion.lasting and criterion.applies_to(changed),
            decisions=covered or [request] * bool(request.words),
            files=[file.path for file in own],
            tests=[f"{file.path}::{test}" for file in own for test in file.tests],
            outputs=evolve(contract, acceptance_criteria=(criterion,)).outputs,
            seconds=seconds.get(criterion.id, 0.0),
        )


def _methods(criterion: Criterion) -> str:
    methods = {name: value for name, value in projection(criterion).items() if name in _METHODS}
    methods.get("mechanical", {}).pop("command", None)
    return json.dumps(methods)


def _decided(record: Record, decision: Decision, said: Mapping[str, tuple[str, str]]) -> Decided:
    # An answer says more of one decision than the request does.
    sources = sorted((name for name in decision.source_refs if name in said), key=lambda name: name == REQUEST_ID)
    return Decided(f"{record.task}/{decision.id}", decision.statement, *(said[sources[0]] if sources else ("", "")))


def _users_words(interview: str) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yields the id of each entry from the user, with their words and the question."""
    if request := re.search(r"(?m)^## Request \(R\)\n\n((?:>.*\n?)+)", interview):
        yield REQUEST_ID, (_plain(re.sub(r"(?m)^> ?", "", request[1])), "")
    question = ""
    for indent, name, is_users, _, said in re.findall(_ENTRY, interview.partition("\n## Superseded\n")[0]):
        said = said.removesuffix(" **Still open.**")
        text, _, quote = said[:-1].partition(_QUOTE) if _QUOTE in said and said.endswith('"') else (said, "", "")
        if is_users:
            yield _plain(name), (_plain(quote or text), question if indent else "")
        elif not indent:
            question = _plain(text)


def _seconds(verification: str) -> Iterator[tuple[str, float]]:
    criterion = ""
    for name, seconds in re.findall(_RUN, outside_fences(verification)):
        criterion = _plain(name) or criterion
        if seconds:
            yield criterion, float(seconds)


def _plain(markdown: str) -> str:
    return shortened(unescaped(markdown), _LONGEST_WORDS)


def _renames(record: Record) -> Iterator[tuple[str, str]]:
    own = [file for file in record.files if file.why == "verified"]
    gone = {file.before: file.path for file in own if file.content == ABSENT}
    return ((gone[file.content], file.path) for file in own if file.before == ABSENT and file.content in gone)
