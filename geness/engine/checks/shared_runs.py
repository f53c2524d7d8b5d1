"""Lets criteria that have the same command share its runs, within one `verify` or one preflight."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from geness.engine.checks.judged_run import Observation
from geness.model.spec.contract import Criterion, Expect, Mechanical
from geness.worktree.outputs import artifact_digests


class Ran(NamedTuple):
    """One run of a command, which no criterion has judged yet."""

    seen: Observation
    started_at: str
    is_confined: bool
    # What to tell the agent if the run does not pass.
    advice: str


class SharedRuns:
    """Keeps the runs made in the user's tree, for other criteria to reuse.

    A criterion takes each run at most once, so three passes still need three runs.
    """

    def __init__(self, root: Path, criteria: Iterable[Criterion]) -> None:
        self._root = root
        self._sought: defaultdict[Mechanical, dict[str, None]] = defaultdict(dict)
        self._runs: defaultdict[tuple[str, Mechanical], list[tuple[Ran, list[str]]]] = defaultdict(list)
        for check in filter(None, (criterion.check for criterion in criteria)):
            self._sought[_as_it_runs(check)] |= dict.fromkeys(
                (*check.expect.output_contains, *check.expect.output_lacks)
            )

    def for_all(self, check: Mechanical) -> Mechanical:
        """Returns the check, looking out for each text that any criterion with this command seeks in its output."""
        return evolve(check, expect=evolve(check.expect, output_contains=tuple(self._sought[_as_it_runs(check)])))

    def add(self, tree: str, criterion: Criterion, check: Mechanical, ran: Ran) -> None:
        self._runs[tree, _as_it_runs(check)].append((ran, [criterion.id]))

    def take(self, tree: str, criterion: Criterion, check: Mechanical) -> tuple[Ran, str] | None:
        """Returns the newest run that the criterion has not had, with the criterion that it was made for."""
        for ran, takers in reversed(self._runs[tree, _as_it_runs(check)]):
            if criterion.id in takers:
                continue
            artifacts = artifact_digests(self._root, criterion.artifacts)
            # A check in between may have removed what this one builds.
            if len(artifacts) < len(set(criterion.artifacts)):
                return None
            takers.append(criterion.id)
            return ran._replace(seen=ran.seen._replace(artifacts=artifacts)), takers[0]
        return None


def _as_it_runs(check: Mechanical) -> Mechanical:
    """Returns the check without what only bears on how its run is judged."""
    return evolve(check, expect=Expect(exit_code=check.expect.exit_code), regression=False, preflight=True)
