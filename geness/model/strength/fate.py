"""Whether a run caught a wrong version, and how long such runs may take."""

from enum import Enum, auto

from geness.model.checks.verdict import Run
from geness.model.runners.results import Outcome, newly_failed

# For each wrong version that the setting allows: these seconds, or this share of the checks' time if that is more.
_SECONDS_EACH, _SHARE_EACH = 3, 0.1


class Fate(Enum):
    CAUGHT = auto()
    SURVIVED = auto()
    # It did not build or load, which says nothing about the tests.
    VOID = auto()


def fate_of(wrong: Run, control: Run, *, has_passed: bool) -> Fate:
    """Compares a run on a wrong version with the same run on the right one."""
    if wrong.timed_out or (wrong.unmet_example and not control.unmet_example):
        return Fate.CAUGHT
    if not control.results.ran_some:
        return Fate.SURVIVED if has_passed else Fate.CAUGHT
    if newly_failed(wrong.results, control.results):
        return Fate.CAUGHT
    # The tests decide, since a linter or a coverage threshold in the same command may dislike any version.
    right, found = ([t for t in run.results.tests if t.outcome is Outcome.PASSED] for run in (control, wrong))
    return Fate.SURVIVED if len(found) >= len(right) > 0 else Fate.VOID


def seconds_allowed(most: int, seconds_of_checks: float) -> float:
    """Returns the time that all the wrong versions may take together."""
    return most * max(_SECONDS_EACH, _SHARE_EACH * seconds_of_checks)
