"""Finds where a task moved existing tests, and which tests it added.

Later guarantees follow the moved tests, and rest on the added ones.
"""

from attrs import evolve

from geness.engine.task.changed_tests import ChangedTests
from geness.model.checks.keeping import Move
from geness.model.guarantees.moves import TestMoves
from geness.model.situation import Situation
from geness.model.task import Task
from geness.model.testguard.changes import unagreed


def moves_of(situation: Situation, tests: ChangedTests) -> list[Move]:
    return _moves(situation, _test_moves(tests))


def with_tests_noted(task: Task, situation: Situation, tests: ChangedTests) -> Task:
    moves = _moves(situation, found := _test_moves(tests))
    return evolve(task, moves=tuple(moves), added_tests=found.added(moves))


def _test_moves(tests: ChangedTests) -> TestMoves:
    versions = tests.versions_of(tests.changed)
    # A file that is too large to read is not gone.
    return TestMoves({path: both for path, both in versions.items() if both[1] is not None or not tests.changes[path]})


def _moves(situation: Situation, found: TestMoves) -> list[Move]:
    task = situation.task
    # A test that was rewritten under another name is gone without the user's word.
    unasked = unagreed(situation.tests.changes, task.contract.execution.test_changes, task.adopted_tests)
    agreed = [change for change in situation.tests.changes if change not in unasked]
    return found.moves(situation.tests.renamed, agreed)
