"""The redacted output of each check, in a file that its evidence names by digest."""

from collections.abc import Iterable
from pathlib import Path

from geness.model.digest import digest_of_bytes
from geness.model.evidence import Evidence
from geness.store import home


def evidence_folder(task_folder: Path) -> Path:
    return task_folder / "evidence"


def save_output(task_folder: Path, evidence_id: str, output: str) -> str:
    content = output.encode("utf-8", "replace")
    home.write(evidence_folder(task_folder) / f"{evidence_id}.log", content)
    return digest_of_bytes(content)


def load_output(task_folder: Path, evidence: Evidence) -> str | None:
    """None where it is lost or is not what was recorded."""
    if not evidence.output_digest:
        return ""
    try:
        content = (evidence_folder(task_folder) / f"{evidence.id}.log").read_bytes()
    except FileNotFoundError:
        return None
    return content.decode() if digest_of_bytes(content) == evidence.output_digest else None


def save_executed(task_folder: Path, evidence_id: str, names: Iterable[str]) -> None:
    """The tests of a JUnit report, which can be too many for the database."""
    home.write(evidence_folder(task_folder) / f"{evidence_id}.tests", "\0".join(names).encode("utf-8", "replace"))


def load_executed(task_folder: Path, evidence_id: str) -> list[str]:
    path = evidence_folder(task_folder) / f"{evidence_id}.tests"
    return path.read_bytes().decode(errors="replace").split("\0") if path.is_file() else []
