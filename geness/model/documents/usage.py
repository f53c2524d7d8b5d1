"""The part of run.md on what headless sessions took."""

from collections.abc import Iterable, Sequence

from geness.model.documents.markdown import section, table
from geness.model.task import Usage


def usage_section(usage: Sequence[Usage]) -> str:
    groups: dict[tuple[str, str], list[Usage]] = {}
    for session in usage:
        groups.setdefault((session.role, session.host), []).append(session)
    rows = (
        [
            *group,
            str(len(sessions)),
            _total((session.seconds for session in sessions), "{:,.0f} s"),
            _total((session.input_tokens for session in sessions), "{:,}"),
            _total((session.output_tokens for session in sessions), "{:,}"),
            _total((session.cost_usd for session in sessions), "${:,.4f}"),
        ]
        for group, sessions in groups.items()
    )
    return section(
        "## Headless sessions", table(["Role", "Host", "Runs", "Time", "Tokens in", "Tokens out", "Cost"], rows)
    )


def _total(numbers: Iterable[float | None], form: str) -> str:
    known = [number for number in numbers if number is not None]
    return form.format(sum(known)) if known else "not reported"
