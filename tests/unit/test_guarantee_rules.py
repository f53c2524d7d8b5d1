"""How a guarantee's command follows its tests, when a check that passed covers it, and what is picked."""

from pathlib import Path

import pytest

from geness.model.guarantees.catalog import Catalog
from geness.model.guarantees.covering import Passed, is_covered
from geness.model.guarantees.following import Moves
from geness.model.guarantees.guarantee import Guarantee
from geness.model.guarantees.imports import ChangedModules
from geness.model.guarantees.moves import TestMoves as Found
from geness.model.guarantees.picking import Pick, pick_for, unpacked
from geness.model.guarantees.shared import parts_of, shared_checks
from geness.model.runners.results import Outcome, Results, Session
from geness.model.runners.results import TestResult as Ran
from geness.model.spec.contract import Contract, Criterion, Execution, Mechanical
from geness.model.testguard.changes import Change
from geness.worktree.scratch import Copy

A, B = "tests/test_a.py", "tests/unit/test_b.py"


def guarantee(command, name="00000001/AC-1", *, files=("src/a.py", A), tests=(), seconds=0.0, methods="{}"):
    return Guarantee(name, "slug", "2026", "It holds.", command, methods, True, True, (), files, tests, (), seconds)


def followed(command, moves, **fields):
    return Moves(moves, lambda path: path != "old").followed(guarantee(command, **fields), "00000002")


@pytest.mark.parametrize(
    ("command", "moves", "expected"),
    [
        (f"pytest -q {A}", [(A, B)], f"pytest -q {B}"),
        (f"pytest './{A}::Case::test_x[a b]'", [(A, B)], f"pytest './{B}::Case::test_x[a b]'"),
        (f"pytest {A}", [(f"{A}::test_x", f"{B}::test_x")], f"pytest {A} {B}"),
        (f"pytest {A}::test_x {A}::test_xy", [(f"{A}::test_x", f"{A}::test_z")], f"pytest {A}::test_z {A}::test_xy"),
        (f"pytest {A}::test_x {A}::test_y", [(f"{A}::test_x", "")], f"pytest  {A}::test_y"),
        ("pytest -k 'test_x or other'", [(f"{A}::test_x", f"{A}::test_z")], "pytest -k 'test_z or other'"),
        ("pytest tests", [(A, B)], "pytest tests"),
        ("cd tests && pytest test_a.py", [(A, B)], "cd tests && pytest unit/test_b.py"),
        ("python -m unittest tests.test_a.Case", [(A, B)], "python -m unittest tests.unit.test_b.Case"),
        ("python -m unittest test_a", [("test_a.py", "test_b.py")], "python -m unittest test_b"),
        ("go test ./old/...", [("old/a_test.go", "new/a_test.go")], "go test ./new/..."),
        ("go test -run=^TestX$ .", [("a_test.go::TestX", "a_test.go::TestZ")], "go test '-run=^TestZ$' ."),
        ("npm test", [("test/a.test.js", "spec/a.test.js")], "npm test"),
        (f"pytest {A}", [(A, "tests/test_$(touch x).py")], "pytest 'tests/test_$(touch x).py'"),
        (f"pytest {A}", [(A, "tests/test_\udcff.py")], f"pytest {A}"),
        ("python src/a.py", [("src/a.py", "src/b.py")], "python src/a.py"),
    ],
)
def test_a_command_follows_its_tests(command, moves, expected):
    after = followed(command, moves)
    assert (after.command, after.ended_by) == (expected, "")


@pytest.mark.parametrize(
    ("command", "deleted", "ends"),
    [
        (f"pytest {A}", A, True),
        (f"pytest {A}::test_x", f"{A}::test_x", True),
        (f"pytest {A}", f"{A}::test_x", True),
        ("pytest", f"{A}::test_x", True),
        ("pytest -k test_old", f"{A}::test_old", True),
        (f"pytest {A}", f"{A}::test_old", False),
        (f"pytest {A}::test_old", f"{A}::test_x", False),
        (f"pytest {B}", A, False),
        ("ruff check .", A, False),
    ],
)
def test_it_ends_only_with_its_own_tests(command, deleted, ends):
    assert bool(followed(command, [(deleted, "")], tests=[f"{A}::test_x"]).ended_by) is ends


def test_a_split_class_is_followed_and_only_what_is_new_counts_as_added():
    case = "class Case:\n    def test_x(self):\n        assert f()\n"
    other, new = "def test_y():\n    assert g()\n", "def test_new():\n    assert h()\n"
    found = Found({A: ((case + other).encode(), other.encode()), B: (None, (case + new).encode())})
    moves = found.moves((), ())
    assert moves == [(f"{A}::Case::test_x", f"{B}::Case::test_x"), (f"{A}::Case", f"{B}::Case")]
    assert found.added(moves) == {B: ("test_new",)}


def test_a_test_is_deleted_only_by_agreement_and_not_by_a_file_that_cannot_be_parsed():
    old, agreed = b"def test_x():\n    assert f()\n", [Change(A, "test_x", "deleted", "")]
    assert Found({A: (old, b"")}).moves((), agreed) == [(f"{A}::test_x", "")]
    assert Found({A: (old, b"")}).moves((), ()) == []
    assert Found({A: (old, b"def test_x(:\n")}).moves((), agreed) == []


@pytest.mark.parametrize(
    ("own", "old", "is_spared"),
    [
        ("pytest", f"python -m pytest -q {A}", True),
        ("pytest tests", f"pytest {A}::test_x", True),
        (f"pytest {A}", f"pytest {A} -k x", True),
        ("pytest", f"pytest {A}::test_gone", False),
        ("pytest", f"pytest {B}", False),
        ("pytest", "pytest tests", False),
        ("pytest -k x", f"pytest {A}", False),
        ("pytest -m fast", f"pytest {A}", False),
        (f"pytest {A}::test_x", f"pytest {A}", False),
        (f"pytest --deselect {A}::test_y", f"pytest {A}", False),
        ("pytest", f"TZ=Asia/Seoul pytest {A}", False),
        ("pytest", f"pytest -W error {A}", False),
        ("pytest && mypy", f"pytest && mypy {A}", False),
    ],
)
def test_a_pass_covers_only_the_same_tests_run_in_the_same_way(own, old, is_spared):
    results = Results((Session("pytest", [Ran(A, "test_x", Outcome.PASSED), Ran(B, "test_b", Outcome.SKIPPED)]),))
    (part,) = parts_of(guarantee(old))
    assert is_covered(part, Passed(Mechanical(own), results), (A, B)) is is_spared


def test_one_run_serves_guarantees_that_expect_different_output():
    expecting = '{"mechanical": {"expect": {"output_lacks": ["warning"]}}}'
    (shared,) = shared_checks([guarantee("make\n"), guarantee("make", "00000002/AC-1", methods=expecting)])
    assert shared.check.expect.output_contains == ("warning",)
    assert [is_covered(part, Passed(Mechanical("make")), ()) for part in shared.parts] == [True, False]


def test_the_time_goes_to_shared_source_first_and_a_shared_command_costs_once():
    known = [
        guarantee("slow", "00000001/AC-1", seconds=6),
        guarantee("slow", "00000002/AC-1", seconds=6),
        guarantee("by its tests", "00000003/AC-1", files=["src/other.py", A], seconds=6),
        guarantee("own", "00000004/AC-1", seconds=900),
        guarantee("elsewhere", "00000005/AC-1", files=["docs/a.md"]),
    ]
    terms = Contract(
        acceptance_criteria=(Criterion("AC-1", mechanical=Mechanical("own")),), execution=Execution(("src/a.py", A))
    )
    pick = pick_for(terms, Catalog(known), Pick(), 10)
    assert ([item.command for item in pick.to_run], pick.left) == (["slow", "slow", "own"], 1)
    assert [item.id for item in unpacked(pick.keeping).to_run] == [item.id for item in pick.to_run]


@pytest.mark.parametrize(
    ("changed", "path", "source", "is_used"),
    [
        ("src/shop/tax.py", "src/shop/cart.py", "from shop import (\n    money,\n    tax,\n)\n", True),
        ("src/shop/tax.py", "src/shop/cart.py", "import money\n\ntax = 1\n", False),
        ("src/tax/index.ts", "src/cart.ts", 'import {\n  rate,\n} from "./tax";\n', True),
        ("shop/tax.go", "shop/cart.go", "package shop\n", True),
        ("tax/rate.go", "shop/cart.go", 'import (\n\t"example.com/m/tax"\n)\n', True),
        ("src/tax.rs", "src/cart.rs", "use crate::tax::rate;\n", True),
    ],
)
def test_an_audit_reaches_through_imports(changed, path, source, is_used):
    assert ChangedModules([changed]).are_used_by(path, source.encode()) is is_used


def test_a_scratch_copy_keeps_the_paths_that_lead_out_of_the_project():
    path = "/p/app/bin:/p/app/../tools:/p/app/..cache:/p/app"
    assert Copy(Path("/p/app"), Path("/c/app")).moved(path) == "/c/app/bin:/p/app/../tools:/c/app/..cache:/c/app"
