"""Finding and reading the folder that `import` is given, and writing its drafts."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from attrs import evolve

from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_file
from geness.features.importing import documents
from geness.features.importing.draft import Draft, Origin
from geness.features.importing.kiro import spec as kiro
from geness.features.importing.reader import DESIGN, NO_FORMAT, is_kiro, is_read, read_source
from geness.features.importing.source import Source
from geness.model import limits
from geness.model.documents import drafts
from geness.model.formats.readers import read_contract, read_plan
from geness.model.formats.text import Text, decode, invalid
from geness.model.spec.defaults import DEFAULTS_FILE, with_defaults
from geness.model.spec.plan import Plan
from geness.model.task import Task
from geness.model.wording import listed
from geness.store import files
from geness.store.defaults import load_defaults
from geness.worktree.manifests import suggested_commands

_MOST_FILES = 1000
_MAIN_FILES = ("proposal.md", "spec.md", *kiro.MAIN_FILES)
_COLLECTIONS = ("*", "changes/*", "specs/*", "openspec/changes/*", ".kiro/specs/*")


def read_import(workspace: Workspace, given: str) -> tuple[Source, Origin]:
    folder = _folder_of(given)
    names = sorted(islice(_files_below(folder), _MOST_FILES + 1))
    if len(names) > _MOST_FILES:
        raise limits.exceeded(given, f"holds more than {_MOST_FILES:,} files", "Give one change's or feature's folder.")
    is_in_project = folder.is_relative_to(workspace.root)
    path = str(folder.relative_to(workspace.root)) if is_in_project else folder.name
    origin = Origin(_text(folder.name), _text(path), is_in_project, tuple(map(_text, names)))
    in_kiro = is_kiro(names, is_in_kiros_folder=".kiro" in folder.parts)
    wanted = (name for name in names if is_read(name, in_kiro=in_kiro) or name.casefold() == DESIGN)
    return read_source(given, {_text(name): _read(workspace, folder / name) for name in wanted}), origin


def with_standing_defaults(workspace: Workspace, draft: Draft) -> Draft:
    defaults, steps = load_defaults(workspace.root), draft.plan.steps
    names = tuple(criterion.id for criterion in defaults.acceptance_criteria)
    # The plan gate wants a step for each criterion.
    if names and steps:
        steps = (*steps[:-1], evolve(steps[-1], ac_refs=(*steps[-1].ac_refs, *names)))
    notes = draft.criterion_notes | dict.fromkeys(names, DEFAULTS_FILE)
    return evolve(draft, contract=with_defaults(draft.contract, defaults), plan=Plan(steps), criterion_notes=notes)


def drafted_documents(source: Source, origin: Origin, draft: Draft, root: Path | None = None) -> dict[str, bytes]:
    """Returns the content of spec.md and plan.md by file name. It refuses a draft that could not be read back."""
    drafted = {"spec.md": documents.spec(source, origin, draft, suggested_commands(root) if root else ()).encode()}
    if draft.plan.steps:
        drafted["plan.md"] = documents.plan(origin, draft).encode()
    for name, content in drafted.items():
        if len(content) > limits.DOCUMENT_BYTES:
            raise limits.exceeded(origin.path, f"would make a {name} larger than 1 MiB", f"Split the {source.noun}.")
        (read_contract if name == "spec.md" else read_plan)(decode(content, name))
    return drafted


def write_drafts(workspace: Workspace, task: Task, drafted: Mapping[str, bytes]) -> None:
    """Writes each drafted document that is missing or still blank.

    Any other may have been edited, so it stays. A blank one is what an interrupted import leaves.
    """
    request = workspace.runtime.ledger(task.id)[0].text
    blanks = {"spec.md": drafts.spec(task, request), "plan.md": drafts.plan(task, request)}
    folder = workspace.root / task.folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in drafted.items():
        if not (folder / name).exists() or files.holds(folder / name, blanks[name].encode()):
            files.replace(folder / name, content)


def _folder_of(given: str) -> Path:
    """Returns the folder that the given path means, or refuses it. Any of a folder's main files stands for it."""
    path = Path(os.path.realpath(given))
    if not given or not path.exists():
        problem = "there is no such folder. Give an OpenSpec change, a Spec Kit feature or a Kiro spec."
        raise invalid(given or "PATH", "", problem)
    if not path.is_dir() and path.name.casefold() not in (*_MAIN_FILES, "tasks.md", "design.md", "plan.md"):
        problem = f"{NO_FORMAT}: each is a folder, with proposal.md, spec.md, requirements.md or bugfix.md."
        raise invalid(given, "", f"{problem} `geness brief start --file` takes any other text.")
    folder = path if path.is_dir() else path.parent
    for above in (folder, *folder.parents[:3]):
        if above.name == "specs" and _has(above.parent, "proposal.md"):
            return above.parent
    is_bare_change = folder.parent.name in ("changes", "archive")
    if not (is_bare_change or _has(folder, *_MAIN_FILES)):
        inside = {found for pattern in _COLLECTIONS for found in folder.glob(pattern) if _has(found, *_MAIN_FILES)}
        if inside:
            choices = listed((os.path.join(given, found.relative_to(folder)) for found in sorted(inside)), 10)
            raise invalid(given, "", f"this is not one change or feature, but holds some. Give one of: {choices}.")
        if not (folder / "specs").is_dir():
            read_source(given, {})
    return folder


def _has(folder: Path, *names: str) -> bool:
    return (
        os.access(folder, os.R_OK) and folder.is_dir() and any(name.casefold() in names for name in os.listdir(folder))
    )


def _files_below(folder: Path) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise invalid(error.filename, "", f"it cannot be read ({error.strerror}). Make it readable.")

    for place, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # A linked folder is not entered, but it is listed.
        links = [name for name in folders if os.path.islink(f"{place}/{name}")]
        yield from (os.path.relpath(f"{place}/{name}", folder) for name in (*names, *links) if not name.startswith("."))


def _read(workspace: Workspace, path: Path) -> Text:
    name = os.path.relpath(path)
    if not path.is_file():
        raise invalid(name, "", "it is not a file that can be read. Replace it, or remove it.")
    text = read_file(name)
    return text._replace(content=workspace.portable(text.content))


def _text(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
