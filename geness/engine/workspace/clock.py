"""The two clocks: timestamps for records, and the time by which a lease is measured."""

import time


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def lease_time() -> float:
    """Returns the seconds that the machine has been awake. All processes agree, and setting the date has no effect."""
    return time.monotonic()
