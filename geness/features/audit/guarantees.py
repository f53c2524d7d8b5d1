"""The guarantees that a branch has to keep. They are read from the base, which the branch cannot have edited."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property

from attrs import evolve

from geness.engine.checks.guarantee_trial import GuaranteeTrial
from geness.engine.guarantees.catalog import catalog_from
from geness.engine.guarantees.renames import committed_renames
from geness.engine.workspace.context import Workspace
from geness.features.audit.files import BranchFiles, BranchTests
from geness.features.audit.findings import AuditedGuarantee, Findings, of_newer_rules
from geness.model.checks.keeping import Finding, fates_of
from geness.model.codes import Code
from geness.model.guarantees.blame import broken_reasons
from geness.model.guarantees.catalog import Catalog
from geness.model.guarantees.covering import Passed
from geness.model.guarantees.guarantee import DOCUMENTS, ENDINGS, Guarantee
from geness.model.guarantees.imports import ChangedModules
from geness.model.guarantees.picking import paths_of
from geness.model.result import Reason
from geness.model.scope import TASKS_FOLDER
from geness.model.testguard.roles import is_code
from geness.model.wording import listed, shortened
from geness.store.past_tasks import FOLDER_NAME, Reading, reading_of
from geness.worktree.git import Git
from geness.worktree.originals import present_bytes, read_blobs

_WAY_OUT = "Mend it under `geness revise`. If the user wants the old behaviour gone, name it in `supersedes` there."


class BranchGuarantees:
    def __init__(self, workspace: Workspace, files: BranchFiles) -> None:
        self._workspace, self._files, self._branch = workspace, files, files.branch
        self._tasks = {task.record.task: task for task in files.claims.tasks}

    def at_head(self, name: str) -> Guarantee | None:
        """Returns a criterion of the base or the branch, as the branch's later tasks left it."""
        return self._at_head.get(name)

    def ending(self, guarantee: Guarantee) -> str:
        """Returns a sentence that says how a task of the branch ended the guarantee."""
        task = self._tasks.get(guarantee.ended_by)
        slug = task.slug if task else guarantee.ended_by
        source = "spec.md" if guarantee.ended_how == "superseded" else "run.md"
        return f'{ENDINGS[guarantee.ended_how]} under {slug}, says {source}: "{shortened(guarantee.outcome, 300)}"'

    def check(self, changed: Collection[str], passed: Sequence[Passed]) -> tuple[list[AuditedGuarantee], Findings]:
        """Runs the base's guarantees that the changes reach, unless a check that has `passed` covers them."""
        standing = [item for item in self._on_base.standing if item.task not in self._tasks]
        reached = self._reached(standing, changed)
        now = [self._at_head[item.id] for item in reached]
        ended = [item for item in (self._at_head[other.id] for other in standing) if item.ended_by]
        trial = GuaranteeTrial(self._workspace, self._files.tree, passed=list(passed))
        trial.work = BranchTests(self._files, self._files.outputs, self._files.changed)
        trial.old_commands = {item.id: item.command for item in reached}
        findings = trial.findings([item for item in now if item.is_runnable and not item.ended_by])
        found = Findings(tuple(broken_reasons(findings, now, _WAY_OUT)))
        tasks = list(self._tasks.values())
        if tasks and all(task.record.follows_first_rules for task in tasks):
            found = of_newer_rules(tasks[-1], found.reasons)
        fates = fates_of(findings)
        rows = [
            AuditedGuarantee(item.id, item.outcome, item.ended_how or fates.get(item.id, "unchecked")) for item in now
        ]
        notices = (*found.notices, *self._on_base.notices, *self._notices(reached, ended, findings))
        return rows, evolve(found, notices=notices)

    def _notices(
        self, reached: Sequence[Guarantee], ended: Sequence[Guarantee], findings: Sequence[Finding]
    ) -> Iterator[Reason]:
        yield from (Reason(Code.TO_VOUCH_FOR, item.id, self.ending(item)) for item in ended)
        for item in reached:
            if (now := self._at_head[item.id]).command != item.command and not now.ended_by:
                command = self._workspace.portable(shortened(now.command, 200))
                yield Reason(Code.TO_VOUCH_FOR, item.id, f"Its tests have moved, so it ran as `{command}`.")
        for finding in (finding for finding in findings if finding.fate == "excused"):
            yield Reason(Code.GUARANTEE_BROKEN, listed(finding.guarantees, 3), finding.detail)
        if unchecked := [item.id for item in reached if item.procedures and not self._at_head[item.id].ended_by]:
            message = "Someone has to observe these guarantees, so they were not checked here."
            yield Reason(Code.NOT_PROVEN, listed(unchecked), message)

    def _reached(self, guarantees: Sequence[Guarantee], changed: Collection[str]) -> list[Guarantee]:
        """Returns the guarantees whose files changed, or import a file that changed.

        Imports count because two branches can break each other with no file in common.
        """
        modules, paths = ChangedModules(changed), set(changed)

        @cache
        def is_reached(path: str) -> bool:
            if path in paths:
                return True
            source = present_bytes(self._files.root, path) if is_code(path) and path in self._files.tree else None
            return source is not None and modules.are_used_by(path, source)

        return [item for item in guarantees if any(map(is_reached, paths_of(item)))]

    @cached_property
    def _base_readings(self) -> dict[str, Reading]:
        return self._readings(self._branch.fork, [TASKS_FOLDER])

    @cached_property
    def _on_base(self) -> Catalog:
        edits = self._branch.edits
        old_paths = [path for path, edit in edits.items() if edit.old is not None]

        def exists(path: str) -> bool:
            was_edited = any(f"{old}/".startswith(f"{path}/") for old in old_paths)
            return was_edited or (path not in edits and self._files.tree.has_file_or_folder(path))

        return self._catalog(self._base_readings, cache(exists), self._branch.fork)

    @cached_property
    def _at_head(self) -> dict[str, Guarantee]:
        folders = [task.folder for task in self._tasks.values() if task.is_completed]
        newest = max((reading.task.time for reading in self._base_readings.values() if reading.task), default="")
        readings = {name: found for name, found in self._base_readings.items() if name[-8:] not in self._tasks}
        for name, (task, _) in self._readings(self._branch.head, folders).items() if folders else ():
            # After a rebase, it comes after tasks that were completed later.
            readings[name] = Reading(task and task._replace(time=max(task.time, newest)))
        catalog = self._catalog(readings, self._files.tree.has_file_or_folder, self._branch.head)
        return {item.id: item for item in catalog.criteria}

    def _catalog(self, readings: dict[str, Reading], exists: Callable[[str], bool], commit: str) -> Catalog:
        return catalog_from(readings, exists, lambda since: committed_renames(self._files.root, commit, since) or ())

    def _readings(self, commit: str, folders: Sequence[str]) -> dict[str, Reading]:
        blobs = {}
        for entry in Git(self._files.root, "ls-tree", "-r", "-z", commit, "--", *folders).names():
            about, _, path = entry.partition("\t")
            name, _, document = path.removeprefix(f"{TASKS_FOLDER}/").partition("/")
            if document in DOCUMENTS and re.fullmatch(FOLDER_NAME, name):
                blobs[name, document] = about.split()[2]
        documents: dict[str, dict[str, bytes]] = {}
        contents = read_blobs(self._files.root, blobs.values()) if blobs else ()
        for (name, document), content in zip(blobs, contents, strict=True):
            documents.setdefault(name, {})[document] = content or b""
        return {name: reading_of(name, found) for name, found in documents.items()}
