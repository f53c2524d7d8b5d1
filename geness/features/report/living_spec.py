"""The living spec: every guarantee by its folder, with its decision and its last known result."""

from collections.abc import Mapping

from geness.engine.guarantees.last_results import LastResult
from geness.features.report.review import Chapter, Item, Promise
from geness.model.checks.evidence import Verdict
from geness.model.guarantees.catalog import Catalog
from geness.model.guarantees.guarantee import ENDINGS, Decided, Guarantee
from geness.model.speech import tr
from geness.model.wording import shortened

_MOST_FILES = 12


def living_spec(catalog: Catalog, results: Mapping[str, LastResult]) -> tuple[Chapter, ...]:
    """Returns the guarantees as one chapter for each folder.

    In each, the broken ones come first and the ended ones last. Otherwise the oldest come first.
    """
    slugs = {item.task: f"{item.slug} ({item.time[:10]})" for item in catalog.criteria}
    folders: dict[str, list[Promise]] = {}
    for item in (item for item in catalog.criteria if item.is_lasting):
        folders.setdefault(item.folder, []).append(_promise(item, results.get(item.id), slugs))
    return tuple(
        Chapter(
            f"{folder or '.'}/", tuple(sorted(found, key=lambda it: (it.has_ended, it.verdict is not Verdict.FAIL)))
        )
        for folder, found in sorted(folders.items())
    )


def _promise(guarantee: Guarantee, last: LastResult | None, slugs: Mapping[str, str]) -> Promise:
    verdict, result = _result(guarantee, last, slugs)
    more = len(guarantee.files) - _MOST_FILES
    return Promise(
        *(guarantee.id, guarantee.outcome, slugs[guarantee.task]),
        checks=tuple(filter(None, (guarantee.command, *guarantee.examples))),
        procedures=guarantee.procedures,
        decisions=tuple(map(_decision, guarantee.decisions)),
        files=(*guarantee.files[:_MOST_FILES], *[tr("and {count} more", count=f"{more:,}")] * (more > 0)),
        result=result,
        verdict=verdict,
        has_ended=bool(guarantee.ended_by),
    )


def _result(guarantee: Guarantee, last: LastResult | None, slugs: Mapping[str, str]) -> tuple[Verdict, str]:
    if ender := guarantee.ended_by:
        task = ", ".join(filter(None, [ender, slugs.get(ender)]))
        return Verdict.NOT_RUN, tr("{own_ending} under task {task}", own_ending=ENDINGS[guarantee.ended_how], task=task)
    if not guarantee.is_runnable:
        return Verdict.NOT_RUN, tr("Unchecked since it was observed on {day}", day=guarantee.time[:10])
    if last is None:
        return Verdict.PASS, tr("Passed on {day}, says its task's record", day=guarantee.time[:10])
    if last.has_passed:
        return Verdict.PASS, tr("Passed here on {day}", day=last.time[:10])
    return Verdict.FAIL, tr("Failed here on {day}", day=last.time[:10])


def _decision(decided: Decided) -> Item:
    words, question = decided.words, shortened(decided.question, 200)
    if question:
        said = tr("The user said: “{words}” to “{question}”", words=words, question=question)
    else:
        said = (
            tr("The user said: “{words}”", words=words)
            if decided.statement
            else tr("The user asked: “{words}”", words=words)
        )
    return Item(decided.statement, said if words else "")
