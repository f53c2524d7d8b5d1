"""The examinations of `doctor`. Each says what it found, or raises what is wrong."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from attrs import frozen

from geness.engine.checks.confine import started_backend
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.formats.blocks import blocks_named
from geness.model.formats.readers import read_contract, read_plan
from geness.model.formats.syntax import load_toml
from geness.model.result import Refusal, refusal, require_none
from geness.model.scope import TASKS_FOLDER
from geness.model.spec.digest import PROFILE, contract_digest, plan_digest
from geness.store import files, home
from geness.worktree.git import require_recent_git


@frozen
class ReceiptStatus:
    document: str
    status: Literal["current", "stale", "unknown_profile"]


def examine_git(workspace: Workspace) -> str:
    return require_recent_git(workspace.folder)


def examine_bash(workspace: Workspace) -> str:
    found = shutil.which("bash", path=workspace.environment.get("PATH"))
    if found is None:
        raise refusal(Code.IO_FAILED, "bash", "Checks run under bash, and PATH has none. Install bash.")
    return found


def examine_home(workspace: Workspace) -> str:
    nearest = next(folder for folder in (workspace.home, *workspace.home.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise home.read_only(workspace.home)
    return f"{workspace.home}, with scripted approvals {'on' if workspace.config.scripted_approvals else 'off'}"


def examine_project(workspace: Workspace) -> str:
    return f"{workspace.project.display_name} at {workspace.repository.folder}"


def examine_task(workspace: Workspace) -> str:
    task = workspace.find_task()
    if task is None or task.state in lifecycle.ENDED:
        return "none unfinished"
    situation = observe(workspace)
    require_none((*situation.lost, *situation.written.contract_problems, *situation.written.plan_problems))
    return f"{task.slug} is {task.state}"


def examine_confinement(workspace: Workspace) -> str:
    with started_backend(workspace) as started:
        return f"{started.program}, which passed its self-test"


def examine_receipts(workspace: Workspace) -> Iterator[ReceiptStatus]:
    """Yields the status of each receipt in every task folder, even one that came through git and has no runtime."""
    for path in sorted((workspace.root / TASKS_FOLDER).glob("*/*.md")):
        document = str(path.relative_to(workspace.root))
        try:
            if path.name in ("spec.md", "plan.md") and (status := _receipt_status(path)):
                yield ReceiptStatus(document, status)
        except (Refusal, OSError):
            yield ReceiptStatus(document, "stale")


def _receipt_status(path: Path) -> Literal["current", "stale", "unknown_profile"] | None:
    text = files.read_text(path, path.name)
    blocks = blocks_named(text, "receipt")
    if not blocks:
        return None
    receipt = load_toml(blocks[0].body, path.name)
    if receipt.get("profile") != PROFILE:
        return "unknown_profile"
    contract = read_contract(files.read_text(path.with_name("spec.md"), "spec.md"))
    digest = contract_digest(contract) if path.name == "spec.md" else plan_digest(read_plan(text), contract)
    return "current" if receipt.get("digest") == digest else "stale"
