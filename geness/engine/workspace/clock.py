"""The time: as records keep it, and as a lease is measured."""

import time


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def lease_time() -> float:
    """Seconds that the machine has been awake, alike for every process. Setting the date does not move it."""
    return time.monotonic()
