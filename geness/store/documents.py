"""A task's folder in the project: reading spec.md and plan.md."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from geness.model.codes import Code
from geness.model.formats.readers import read_contract, read_plan
from geness.model.formats.text import Text
from geness.model.result import Reason, Refusal
from geness.model.situation import Written
from geness.model.spec.plan import Plan
from geness.model.task import Task
from geness.model.wording import phrase
from geness.store import files

T = TypeVar("T")


def read_document(root: Path, task: Task, name: str) -> Text | None:
    path = root / task.folder / name
    return files.read_text(path, f"{task.folder}/{name}") if path.is_file() else None


def read_written(root: Path, task: Task) -> Written:
    contract, contract_problems = _read(root, task, "spec.md", read_contract)
    if task.plan.is_derived and not (root / task.folder / "plan.md").is_file():
        return Written(contract, Plan(), contract_problems)
    plan, plan_problems = _read(root, task, "plan.md", read_plan)
    return Written(contract, plan, contract_problems, plan_problems)


def projections_lag(root: Path, task: Task) -> bool:
    """Whether a command died between its commit and its documents. run.md is written last."""
    try:
        with (root / task.folder / "run.md").open("rb") as file:
            return task.headline.encode() not in file.read(2000)
    except OSError:
        return (root / task.folder).is_dir()


def projected_run(root: Path, task: Task) -> bytes:
    try:
        return (root / task.folder / "run.md").read_bytes()
    except OSError:
        return b""


def _read(root: Path, task: Task, name: str, reader: Callable[[Text], T]) -> tuple[T | None, tuple[Reason, ...]]:
    try:
        text = read_document(root, task, name)
        if text:
            return reader(text), ()
    except Refusal as refused:
        return None, refused.result.reasons
    message = phrase(
        "{folder}/{name} is gone. Bring it back, or run `geness write-documents` to write it again.",
        folder=task.folder,
        name=name,
    )
    return None, (Reason(Code.DOCUMENT_MISSING, name, message),)
