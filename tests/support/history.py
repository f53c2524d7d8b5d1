"""A calculator that one completed task has given `add`, for the tests of what later tasks owe to it."""

from harness import Repo, contract, criterion
from prepared import prepared

PYTEST = "python -m pytest -q"
ADD = "def add(a, b):\n    return a + b\n"
# Of another size, since Python trusts its bytecode by size and second.
BROKEN_ADD = ADD.replace("+ b", "+ -b")
MUL = "\n\ndef mul(a, b):\n    return a * b\n"
TEST_ADD = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n    assert add(-1, 9) == 8\n"
TEST_MUL = "from calc import mul\n\n\ndef test_mul():\n    assert mul(2, 3) == 6\n    assert mul(4, 5) == 20\n"
ADDS = "add() returns the sum."
DECISION = "A sum is never rounded."
USERS_WORDS = "keep *every* digit, please"
LEDGER = [
    {"id": "Q1", "kind": "question", "text": "Should sums be rounded?"},
    {"id": "A1", "kind": "answer", "source": "user", "resolves": ["Q1"], "text": "No.", "quote": USERS_WORDS},
]


def terms(command, *, scope=("calc.py", "tests"), execution=(), **top):
    """For a task whose one check needs no proof, which keeps it quick."""
    own = criterion(command=command, regression=True, preflight=False)
    return contract(own, allowed_scope=list(scope), **dict(execution)) | top


def task_id(repo):
    return repo.dir[-8:]


def finish(repo, request, agreed, files):
    """Completes a task that writes those files, or with None deletes them. Returns its first guarantee."""
    repo.start(agreed, request=request)
    write_all(repo, files)
    repo.complete()
    return f"{task_id(repo)}/AC-1"


def write_all(repo, files):
    for path, content in files.items():
        (repo.path / path).unlink() if content is None else repo.write(path, content)


@prepared
def calculator(base, command=f"{PYTEST} tests/test_add.py"):
    repo = Repo.create(base, {"calc.py": "", "README.md": "# Calc\n", ".gitignore": "__pycache__\n"})
    repo.configure("wrong_versions = 0")
    repo.clear("brief", "start", "--quick", "Sum two numbers")
    repo.clear("brief", "record", repo.scratch("ledger.json", LEDGER))
    agreed = terms(command, decisions=[{"id": "D-1", "statement": DECISION, "source_refs": ["A1"]}])
    agreed["acceptance_criteria"][0] |= {"outcome": ADDS, "source_refs": ["D-1"]}
    repo.approve(repo.propose(agreed))
    repo.clear("impl")
    write_all(repo, {"calc.py": ADD, "tests/test_add.py": TEST_ADD})
    repo.complete()
    repo.commit("Add")
    return repo


def begin_mul(repo, agreed=None, **options):
    """Takes a second task to RUNNING, and returns its card."""
    repo.clear("brief", "start", "--quick", "Multiply", **options)
    asked = repo.propose(agreed or terms(f"{PYTEST} tests/test_mul.py"), **options)
    repo.approve(asked)
    repo.clear("impl", **options)
    return asked.card


def write_mul(repo, add=ADD):
    write_all(repo, {"calc.py": add + MUL, "tests/test_mul.py": TEST_MUL})


def statuses(repo, *arguments):
    return {row["id"]: row["status"] for row in repo.geness("guarantees", *arguments).data["guarantees"]}
