"""Dates and times of events, as seconds since 1970 in UTC."""

import re
from datetime import UTC, datetime

DAY = 86_400
# `fromisoformat` takes more forms, and not the same ones in each version of Python.
_MOMENT = re.compile(
    r"\d{4}-\d\d-\d\d([T ](?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?[0-5]\d)?)?", re.ASCII
)


def seconds_of(moment: str, *, end_of_day: bool = False) -> int | None:
    """Returns an ISO 8601 date, with or without a time, as seconds since 1970. None for any other text.

    A time with no zone is in UTC.
    """
    if not (found := _MOMENT.fullmatch(moment)):
        return None
    try:
        time = datetime.fromisoformat(moment)
    except ValueError:
        return None
    seconds = int(time.replace(microsecond=0, tzinfo=time.tzinfo or UTC).timestamp())
    return seconds + (DAY - 1 if end_of_day and not found[1] else 0)
