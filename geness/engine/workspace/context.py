"""The context of one command: who calls, in which project, about which task. Each part is found on first use."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from geness.engine.workspace.language import require_known, translation_for
from geness.engine.workspace.tree_cache import TreeCache
from geness.engine.workspace.writer import Writer
from geness.hosts.caller import caller
from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.config import Config, Project
from geness.model.guidance import START
from geness.model.result import Next, Reason, refusal
from geness.model.scope import PROJECT_FILE
from geness.model.task import Task
from geness.model.wording import listed, phrase
from geness.store import home
from geness.store.guards import home_path
from geness.store.project import load_project
from geness.store.runtime import Runtime
from geness.worktree.git import Repository
from geness.worktree.targets import find_root, is_linked_worktree

if TYPE_CHECKING:
    from geness.engine.workspace.redactor import Redactor
    from geness.engine.workspace.worktrees import Worktree
    from geness.model.translation import Translation

# A line of progress, and whether the next one may overwrite it.
Progress = Callable[[str, bool], None]


def _part(owner: str, name: str) -> property:
    return property(
        lambda self: getattr(getattr(self, owner), name), lambda self, value: setattr(getattr(self, owner), name, value)
    )


class Workspace:
    def __init__(
        self,
        folder: Path,
        environment: Mapping[str, str],
        selector: str | None = None,
        progress: Progress = lambda _line, _transient: None,
        session: str | None = None,
    ) -> None:
        self.folder = folder
        self.environment = environment
        self.selector = selector
        self.progress = progress
        self.caller = session or caller(environment)
        self.home = Path(home_path(environment))
        # What is held until the command ends.
        self.held = ExitStack()
        # What came up on the way, for the result to tell.
        self.notices: list[Reason] = []
        self.writer = Writer(self.caller)
        self.tree_cache = TreeCache()
        # The task as it was last read outside a transaction, which could still have been rolled back.
        self.last_seen: Task | None = None
        # By task: the revision that this command first saw.
        self.first_revisions: dict[str, int] = {}
        self._task_id: str | None = None
        # Set once the command is about a task whose worktree was removed.
        self.removed_root: Path | None = None
        # Set by a command about task folders, whose result then names no task of this workspace.
        self.is_about_a_record = False
        # Where project.json was gone.
        self._remembered: Project | None = None

    @property
    def is_open(self) -> bool:
        """Whether the command has needed the project's state."""
        return "runtime" in self.__dict__

    def find_root(self) -> Path | None:
        root = find_root(str(self.folder))
        return Path(root) if root else self._found_again

    @cached_property
    def _found_again(self) -> Path | None:
        from geness.engine.workspace.lost_project import find_again

        found = find_again(self.home, self.folder)
        if found is None:
            return None
        self._remembered = found.project
        if found.was_written:
            message = phrase(
                "{project_file} was gone while a task is unfinished, so it was written again. Commit it.",
                project_file=PROJECT_FILE,
            )
            self.notices.append(Reason(Code.REPAIRED, PROJECT_FILE, message))
        return found.root

    def enclosing_repository(self) -> Path | None:
        return next((folder for folder in (self.folder, *self.folder.parents) if (folder / ".git").exists()), None)

    @cached_property
    def root(self) -> Path:
        root = self.find_root()
        if root is None:
            message = phrase("There is no Geness project here or above. Run `geness setup` in a git repository.")
            if (top_level := self.enclosing_repository()) and is_linked_worktree(top_level):
                message += " " + phrase("This is a linked worktree: a task that began in another one goes on there.")
            raise refusal(Code.NOT_A_PROJECT, str(self.folder), message, Next("user", "geness setup"))
        return root

    @cached_property
    def project(self) -> Project:
        root = self.root
        return self._remembered or load_project(root)

    @cached_property
    def config(self) -> Config:
        config = home.load_config(self.home)
        require_known(config.language, str(self.home / "config.toml"))
        return config

    @cached_property
    def translation(self) -> "Translation | None":
        """The translation into the user's language, or None for English."""
        return translation_for(self.config.language, self.environment)

    @property
    def repository(self) -> Repository:
        return self.tree_cache.repository(self.root)

    @repository.setter
    def repository(self, opened: Repository) -> None:
        self.tree_cache.opened = opened

    @cached_property
    def redactor(self) -> "Redactor":
        from geness.engine.workspace.redactor import Redactor

        return Redactor(self.environment, self.home, self.root)

    @cached_property
    def runtime(self) -> Runtime:
        # Bad settings are refused before anything can change.
        project, _ = self.project, self.config
        runtime = Runtime(self.home, project.project_id)
        self.held.callback(runtime.database.close)
        return runtime

    @property
    def id(self) -> int | None:
        return self.runtime.workspace_id(self.root)

    def transaction(self) -> AbstractContextManager[None]:
        return self.runtime.database.transaction()

    def select(self, task_id: str) -> None:
        self._task_id = task_id

    def go_to(self, worktree: "Worktree", task_id: str) -> None:
        """Switches the command to a task of another worktree."""
        self.select(task_id)
        if worktree.is_removed:
            self.removed_root = worktree.root
            return
        self.project, self.folder, self.root = self.project, worktree.root, worktree.root
        self.tree_cache.forget()
        self.__dict__.pop("redactor", None)
        self.notices.append(
            Reason(Code.TASK_ELSEWHERE, str(worktree.root), phrase("The task lives in {root}.", root=worktree.root))
        )

    def other_worktrees(self) -> "list[Worktree]":
        from geness.engine.workspace.worktrees import other_worktrees

        return other_worktrees(self.runtime, self.root)

    def named_elsewhere(self) -> "tuple[Worktree, Task] | None":
        """Returns the task that `--task` names and its worktree, if only another worktree has it, else None.

        An unfinished task is preferred.
        """
        name = os.path.basename((self.selector or "").rstrip("/"))
        if not name or self.runtime.tasks_named(self.id, name):
            return None
        found = ((other, task) for other in self.other_worktrees() for task in self.runtime.tasks_named(other.id, name))
        return min(found, key=lambda pair: pair[1].state in lifecycle.ENDED, default=None)

    def find_task(self) -> Task | None:
        """Returns the command's task as it is stored now, or None. Once found, it is the same for the whole command."""
        if self._task_id:
            task: Task | None = self.runtime.task(self._task_id)
        else:
            task = self._named(self.selector) if self.selector else self._default_task()
        self._task_id = task.id if task else None
        if task:
            self.first_revisions.setdefault(task.id, task.revision)
        if not self.runtime.database.is_in_transaction:
            self.last_seen = task
        return task

    def task(self) -> Task:
        task = self.find_task()
        if task is None:
            message = phrase("This workspace has no task yet. Start one with `geness brief start`.")
            raise refusal(Code.NO_TASK, "task", message, START)
        return task

    def active_task(self) -> Task | None:
        task = self.runtime.default_task(self.id)
        return task if task and task.state in lifecycle.ACTIVE else None

    def portable(self, text: str) -> str:
        """Returns text that is fit for a committed document."""
        return self.redactor.portable(text)

    def _default_task(self) -> Task | None:
        """Returns the active task, else the latest that was not left behind on another branch."""
        latest = self.runtime.default_task(self.id)
        if latest is None or latest.state in lifecycle.ACTIVE or self._is_here(latest):
            return latest
        return next(filter(self._is_here, self.runtime.tasks_newest_first(self.id)), latest)

    def _is_here(self, task: Task) -> bool:
        return (self.root / task.folder).is_dir() or self.repository.branch in (task.branch, None)

    def _named(self, name: str) -> Task:
        tasks = self.runtime.tasks_named(self.id, os.path.basename(name.rstrip("/")))
        unfinished = [task for task in tasks if task.state in lifecycle.UNFINISHED]
        if len(tasks) == 1 or len(unfinished) == 1:
            return (unfinished or tasks)[0]
        listing = Next("agent", "geness status --all")
        if not tasks and (found := self.named_elsewhere()):
            other, task = found
            message = (
                phrase("This task lives in another worktree, {root}, which was removed.", root=other.root)
                if other.is_removed
                else phrase("This task lives in another worktree, {root}.", root=other.root)
            )
            there = Next("agent", f"geness status -C {quote(str(other.root))} --task {task.id}")
            gone = Next("user", f"geness cancel --task {task.id}") if task.state in lifecycle.UNFINISHED else listing
            raise refusal(Code.NO_TASK, name, message, gone if other.is_removed else there)
        if not tasks:
            raise refusal(Code.NO_TASK, name, phrase("No task of this workspace has this id or slug."), listing)
        message = phrase(
            "Several tasks have this slug. Name one by its id: {name_list}.",
            name_list=listed(task.id for task in tasks),
        )
        raise refusal(Code.INVALID_INPUT, name, message, listing)

    if not TYPE_CHECKING:
        # 0.1.0 offered these. Hidden from the type check, so that no new code comes to use them.
        epoch, has_turn = _part("writer", "epoch"), _part("writer", "has_turn")
        surveyed = _part("tree_cache", "compared")

        def forget_tree(self):
            self.tree_cache.forget()

        def relocated(self, text):
            return self.redactor.relocated(text)
