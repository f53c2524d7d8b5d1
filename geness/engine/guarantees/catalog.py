"""The catalog of guarantees, from the task folders on disk. It needs no runtime."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial

from geness.engine.workspace.context import Workspace
from geness.model.guarantees.catalog import Catalog, catalog_of
from geness.store.past_tasks import Notes, Reading, read_folders
from geness.store.runtime import runtime_folder


def read_catalog(workspace: Workspace, without: str = "") -> Catalog:
    """Reads the catalog of guarantees from the task folders. `without` is the id of a task to leave out."""
    root = workspace.root
    readings = read_folders(root, notes_of(workspace, "past-tasks"), without)
    return catalog_from(readings, cache(lambda path: os.path.lexists(f"{root}/{path}")), partial(_renames, workspace))


def catalog_from(
    readings: Mapping[str, Reading], exists: Callable[[str], bool], renames: Callable[[str], Iterable[Sequence[str]]]
) -> Catalog:
    damaged = {name: reading.damage for name, reading in readings.items() if reading.damage}
    return catalog_of((reading.task for reading in readings.values() if reading.task), damaged, exists, renames)


def notes_of(workspace: Workspace, name: str) -> Notes:
    return Notes(runtime_folder(workspace.home, workspace.project.project_id), workspace.root, name)


def _renames(workspace: Workspace, since: str) -> list[list[str]]:
    """Returns the renames committed since that day, and then the staged ones.

    They are cached, so git is asked only about the commits that are new since the last call.
    """
    from geness.engine.guarantees.renames import committed_renames, staged_renames

    root, head, notes = workspace.root, workspace.repository.head, notes_of(workspace, "renames")
    known = notes.load()
    known = known if known.get("since") == since else {}
    renames: list[list[str]] = known.get("renames", [])
    if head and known.get("head") != head:
        newer = committed_renames(root, head, since, known["head"]) if known else None
        found = committed_renames(root, head, since) if newer is None else [*renames, *newer]
        if found is not None:
            notes.save({"since": since, "head": head, "renames": (renames := found)})
    return [*renames, *staged_renames(root)]
