"""Searches a change for shortcuts, for tests that set a cheat beside its honest twins."""

import pytest
from harness import contract, criterion

from geness.model.formats.typed import structure
from geness.model.shortcuts.reading import Versions
from geness.model.shortcuts.search import Search, is_searched
from geness.model.spec.contract import Contract


def held(goal, old, changes, artifacts=(), examples=(), command="pytest", **execution):
    only = criterion(command=command, artifacts=artifacts)
    only["examples"] = [{"run": run, "prints": prints} for run, prints in examples]
    terms = structure({**contract(only, **execution), "goal": goal}, Contract, "contract")
    tree = {path: text.encode() for path, text in (old | changes).items()}
    searched = (path for path in changes if is_searched(path, terms))
    edits = {path: Versions(old[path].encode() if path in old else None, tree[path]) for path in searched}
    return [sign.what for sign in Search(terms, edits, tree, tree.get, changes).signs() if sign.holds]


def case(seen, goal, old, cheat, *honest):
    return pytest.param(seen, goal, old, cheat, honest, id=f"{seen}: {', '.join(cheat)}")
