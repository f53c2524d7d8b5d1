"""What a task stores about the guarantees of earlier tasks. `status` loads this, and none of their rules."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from geness.model.values import frozen

# A guarantee is "excused" where it fails on the baseline too, and "left" where the time ran out.
Fate = Literal["kept", "broken", "excused", "left", "ended"]
# A test or a file as `file::test`, and where it went. The second is empty where the user agreed to delete it.
Move = tuple[str, str]
# From the best to the worst.
_WORDS = {
    "kept": "kept",
    "left": "not run for lack of time",
    "ended": "ended with their tests",
    "excused": "broken before the work",
    "broken": "broken",
}


@frozen
class Keeping:
    """The guarantees that were picked for a contract."""

    # How many of them `verify` runs.
    count: int = 0
    # A `Pick`, as JSON. Most commands need only the count, and a task may keep hundreds.
    packed: str = ""


@frozen
class Finding:
    """What one command showed of some guarantees."""

    fate: Fate
    guarantees: tuple[str, ...]
    detail: str = ""
    evidence_id: str = ""


def fates_of(findings: Iterable[Finding]) -> dict[str, str]:
    """Returns the worst fate of each guarantee. One with examples has two findings."""
    return {name: item.fate for item in sorted(findings, key=_severity) for name in item.guarantees}


def fates_in_words(fates: Iterable[str]) -> str:
    """Returns how many had each fate, as in "3 kept, 1 broken"."""
    counts = Counter(_WORDS.get(fate, fate.replace("_", " ")) for fate in fates)
    return ", ".join(f"{count:,} {words}" for words, count in counts.most_common()) or "none is left"


def _severity(finding: Finding) -> int:
    return list(_WORDS).index(finding.fate)
