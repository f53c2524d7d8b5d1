"""The task folders in the repository, for tasks that this machine's runtime does not have."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from geness.model.formats.readers import read_contract, read_plan, read_receipt
from geness.model.formats.text import invalid
from geness.model.record import Record, record_in_folder
from geness.model.result import Refusal
from geness.model.scope import TASKS_FOLDER
from geness.model.spec.contract import Contract
from geness.model.spec.plan import Plan
from geness.model.spec.receipt import Receipt
from geness.model.task import revision_in
from geness.store import files


class TaskFolder(NamedTuple):
    root: Path
    name: str

    @property
    def id(self) -> str:
        return self.name.rpartition("--")[2]

    @property
    def slug(self) -> str:
        return self.name.rpartition("--")[0]

    @property
    def path(self) -> str:
        return f"{TASKS_FOLDER}/{self.name}"

    def record(self) -> tuple[Record, int]:
        """Returns the run record from run.md, and the change counter at which it was written."""
        source = f"{self.path}/run.md"
        if not (self.root / source).is_file():
            raise invalid(source, "", "it is missing. Restore it from git.")
        content = (self.root / source).read_bytes()
        return record_in_folder(content, source, self.id), revision_in(content)

    def terms(self) -> tuple[Contract, Plan, Receipt | None]:
        """Returns the contract, the plan and the receipt, as far as they can be read: a draft may be half written."""
        contract, plan, receipt = Contract(), Plan(), None
        with suppress(Refusal, OSError):
            spec = files.read_text(self.root / self.path / "spec.md", "spec.md")
            contract, receipt = read_contract(spec), read_receipt(spec)
            plan = read_plan(files.read_text(self.root / self.path / "plan.md", "plan.md"))
        return contract, plan, receipt


def task_folders(root: Path) -> list[TaskFolder]:
    found = (root / TASKS_FOLDER).glob(f"?*--{'[0-9a-f]' * 8}")
    # A switch of branches may leave an empty folder behind.
    return [TaskFolder(root, path.name) for path in sorted(found) if any(path.glob("*.md"))]
