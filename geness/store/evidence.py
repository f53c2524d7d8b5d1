"""The redacted output of each check, in a file that its evidence names by digest."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from geness.model.checks.evidence import Evidence
from geness.model.codes import Code
from geness.model.result import refusal
from geness.model.spec.digest import digest_of_bytes
from geness.model.wording import phrase
from geness.store import home
from geness.store.database import REPAIR
from geness.store.sealed import sealed, unsealed

_EXECUTED = "geness.executed/1"


def evidence_folder(task_folder: Path) -> Path:
    return task_folder / "evidence"


def save_output(task_folder: Path, evidence_id: str, output: str) -> str:
    content = output.encode("utf-8", "replace")
    home.write(_output_path(task_folder, evidence_id), content)
    # One that a killed command left under this id is not this run's.
    _executed_path(task_folder, evidence_id).unlink(missing_ok=True)
    return digest_of_bytes(content)


def load_output(task_folder: Path, evidence: Evidence) -> str | None:
    """Returns the stored output of a run, or None if it is lost or is not what was recorded."""
    if not evidence.output_digest:
        return ""
    try:
        content = _output_path(task_folder, evidence.id).read_bytes()
    except FileNotFoundError:
        return None
    return content.decode() if digest_of_bytes(content) == evidence.output_digest else None


def save_executed(task_folder: Path, evidence_id: str, names: Iterable[str]) -> None:
    """Stores the names of a JUnit report's executed tests in a file, since they can be too many for the database."""
    content = sealed(_EXECUTED, "\0".join(names).encode("utf-8", "replace"))
    home.write(_executed_path(task_folder, evidence_id), content)


def load_executed(task_folder: Path, evidence_id: str) -> list[str]:
    """Returns the tests that a run executed, or none where no list is stored."""
    return find_executed(task_folder, evidence_id) or []


def find_executed(task_folder: Path, evidence_id: str) -> list[str] | None:
    """Returns the tests that a run executed, or None where no list is stored. A damaged list is refused."""
    path = _executed_path(task_folder, evidence_id)
    if not path.is_file():
        return None
    if (body := unsealed(_EXECUTED, path.read_bytes())) is None:
        message = phrase("{path}, the list of the tests that ran before the work, is damaged.", path=path)
        raise refusal(Code.STATE_CORRUPT, str(path), message, REPAIR)
    return body.decode().split("\0")


def damaged_files(task_folder: Path, evidence: Evidence) -> Iterator[Path]:
    """Yields the files of this evidence that are damaged. A missing file does not count as damaged."""
    output, executed = _output_path(task_folder, evidence.id), _executed_path(task_folder, evidence.id)
    if output.is_file() and load_output(task_folder, evidence) is None:
        yield output
    if executed.is_file() and unsealed(_EXECUTED, executed.read_bytes()) is None:
        yield executed


def _output_path(task_folder: Path, evidence_id: str) -> Path:
    return evidence_folder(task_folder) / f"{evidence_id}.log"


def _executed_path(task_folder: Path, evidence_id: str) -> Path:
    return evidence_folder(task_folder) / f"{evidence_id}.tests"
