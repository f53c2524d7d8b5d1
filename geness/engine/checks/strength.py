"""Trying wrong versions of the changed lines against a task's own tests, for a task or for a branch."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from geness.engine.checks.proof import rig_for
from geness.engine.checks.rig import Bench, Rig
from geness.engine.task.changed_tests import ChangedTests, tests_of
from geness.engine.task.changes import record
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Verdict
from geness.model.checks.proof import needs_proof
from geness.model.scope import matches
from geness.model.strength.fate import Fate, fate_of, seconds_allowed
from geness.model.strength.outcome import Strength, Survivor
from geness.worktree.originals import present_bytes
from geness.worktree.scratch import INSTALLS

if TYPE_CHECKING:
    from geness.model.strength.mutants import Mutant

# Some wrong versions do not build, and then the next is tried.
_TRIES_FOR_EACH = 2


class Tester(NamedTuple):
    """A check that passed, and that runs tests or examples."""

    command: str
    seconds: float
    # Whether its runner tells of each test, and so can keep to the task's own.
    knows_tests: bool
    rig: Callable[[], Rig]


def write_strength(workspace: Workspace, bench: Bench) -> None:
    """Tries the wrong versions once for each tree, when its checks have passed and are proven."""
    situation, most = observe(workspace), workspace.config.wrong_versions
    task, tree = situation.task, situation.work.tree
    checked = [item for item in situation.standings if item.method == "mechanical" and item.criterion.required]
    has_passed = all(item.verdict is Verdict.PASS for item in checked) and not situation.unproven
    if not (most and has_passed) or task.strength_on(tree) is not None:
        return
    testers = {
        item.criterion.check: Tester(
            item.criterion.check.command,
            run.seconds,
            bool(run.test_counts),
            partial(bench.rig, item.criterion.id, partial(rig_for, workspace, situation, item.criterion, [])),
        )
        for item in checked
        if (run := item.evidence) and item.criterion.check and needs_proof(item.criterion)
        if run.test_counts or run.tests_unknown or item.criterion.examples
    }
    changes = tests_of(workspace, task, situation.contract, situation.work)
    strength = strength_of(changes, situation.contract.outputs, list(testers.values()), most, workspace.portable)
    if strength.tally:
        measured = evolve(workspace.task(), strength=strength, strength_basis=(tree, task.digests[0]))
        record(workspace, measured, "strength", strength.tally)


def strength_of(
    changes: ChangedTests, outputs: Sequence[str], testers: Sequence[Tester], most: int, redacted: Callable[[str], str]
) -> Strength:
    """Tries wrong versions against the checks, and returns how many were caught and which survived.

    The first check tries up to `most` wrong versions, and each later one tries those that have survived.
    """
    trial = _Trial(seconds_allowed(most, sum(tester.seconds for tester in testers)))
    waiting = list(islice(_mutants(changes, outputs), most * _TRIES_FOR_EACH)) if testers else []
    for tester in testers:
        waiting = trial.survivors(tester, waiting, most) if waiting else []
    found = (Survivor(mutant.path, mutant.line, redacted(mutant.what)) for mutant in waiting)
    return Strength(trial.caught, tuple(sorted(found, key=lambda one: (one.path, one.line))), trial.is_cut_short)


def _mutants(changes: ChangedTests, outputs: Sequence[str]) -> Iterator["Mutant"]:
    from geness.model.languages.registry import language_of
    from geness.model.shortcuts.reading import Versions
    from geness.model.strength.choice import in_order

    paths = [path for path in changes.changed_code if language_of(path) and not matches(outputs, path)]
    changes.originals.fetch(paths)
    return in_order({path: Versions(changes.originals.get(path), present_bytes(changes.root, path)) for path in paths})


class _Trial:
    def __init__(self, seconds: float) -> None:
        self.seconds_left, self.caught, self.is_cut_short = seconds, 0, False

    def survivors(self, tester: Tester, mutants: Iterable["Mutant"], most: int) -> list["Mutant"]:
        """Returns the wrong versions that the check was seen to miss. One that could not be tried is left out."""
        fates: list[tuple[Mutant, Fate]] = []
        if not re.search(INSTALLS, tester.command):
            with suppress(OSError):
                fates += islice((pair for pair in self._fates(tester, mutants) if pair[1] is not Fate.VOID), most)
        self.caught += sum(fate is Fate.CAUGHT for _, fate in fates)
        return [mutant for mutant, fate in fates if fate is Fate.SURVIVED]

    def _fates(self, tester: Tester, mutants: Iterable["Mutant"]) -> Iterator[tuple["Mutant", Fate]]:
        rig = tester.rig().with_artifacts()
        expected = 0 if tester.knows_tests and rig.choice else tester.seconds
        for mutant in mutants:
            if expected > self.seconds_left:
                self.is_cut_short = True
                return
            verdict, control = rig.control
            if verdict is not Verdict.PASS and not control.results.ran_some:
                return
            label = f"on a wrong version of {mutant.path}:{mutant.line}, expected to fail"
            tried = rig.try_version(label, mutant.path, mutant.content)
            expected = tried.run.seconds
            self.seconds_left -= expected
            yield mutant, fate_of(tried.run, control, has_passed=tried.verdict is Verdict.PASS)
