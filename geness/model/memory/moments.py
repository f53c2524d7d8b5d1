"""Dates and times of events, as seconds since 1970 in UTC."""

import re
from functools import lru_cache

DAY = 86_400
_MOMENT = re.compile(
    r"(\d{4}-\d\d-\d\d)"
    r"(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?(?:Z|([+-])([01]\d|2[0-3]):?([0-5]\d))?)?",
    re.ASCII,
)


def seconds_of(moment: str, *, end_of_day: bool = False) -> int | None:
    """None for what is not an ISO 8601 date, with or without a time."""
    found = _MOMENT.fullmatch(moment)
    days = _days(found[1]) if found else None
    if found is None or days is None:
        return None
    _, hour, minute, second, sign, zone_hours, zone_minutes = found.groups()
    if hour is None:
        return days * DAY + (DAY - 1 if end_of_day else 0)
    zone = int(f"{sign}1") * (int(zone_hours) * 3600 + int(zone_minutes) * 60) if sign else 0
    return days * DAY + int(hour) * 3600 + int(minute) * 60 + int(second or 0) - zone


@lru_cache(maxsize=4096)
def _days(date: str) -> int | None:
    year, month, day = map(int, date.split("-"))
    is_leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    lengths = (31, 28 + is_leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
    if not (1 <= month <= 12 and 1 <= day <= lengths[month - 1]):
        return None
    leap_days = (year - 1) // 4 - (year - 1) // 100 + (year - 1) // 400 - 477
    return (year - 1970) * 365 + leap_days + sum(lengths[: month - 1]) + day - 1
