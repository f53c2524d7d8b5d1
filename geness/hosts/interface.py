"""What a host's package provides. Only the type check imports this on the hook's path."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from geness.hosts.events import SessionEvents
from geness.model.confinement.rules import Source

Environment = Mapping[str, str]
Json = dict[str, object]


class Host(Protocol):
    """What every command and the hook may need of a host. It is in the package's `__init__`, so it must be cheap."""

    name: str
    # In the shell of one of its sessions: the variable with the session's id, and the others that give it away.
    session_variable: str
    variables: Sequence[str]
    # Names in its own folder: what can turn a hook off, and what logs it in.
    settings: Sequence[str]
    credentials: Sequence[str]
    # Paths in a project: what it obeys, what of that can turn a hook off, and the starts of what it writes itself.
    project_folders: Sequence[str]
    project_files: Sequence[str]
    project_settings: Sequence[str]
    own_project_files: Sequence[str]
    # Folders in a project where its agents keep notes, and may always write.
    project_notes: Sequence[str]
    # What is typed before a skill's name, and the longest message that it shows whole.
    skill_prefix: str
    longest_message: int
    # Whether a card is shown and answered in its chat. If not, the user answers in a terminal.
    takes_answers: bool

    def home(self, environment: Environment) -> str:
        """Returns the host's own folder, resolved."""

    def is_editors_terminal(self, environment: Environment) -> bool:
        """Whether its variables are here only because its extension put them into an editor's terminal."""

    def is_note(self, path: str) -> bool:
        """Whether the agent keeps its notes at this path in the host's own folder."""

    def program_words(self, program: str) -> list[str] | None:
        """Returns a program as a command must name it for the sandbox's rules to match. None where there is no way."""

    def event_of(self, payload: Json) -> str:
        """Returns a hook's event, by the names that `entry/hook.py` uses.

        This and the other readers of a payload raise ValueError for one that is malformed.
        """

    def written_paths(self, payload: Json) -> list[str] | None:
        """Returns the paths that the tool is about to write, or None for a tool that writes no file."""

    def shell_command(self, payload: Json) -> str | None: ...

    def sends_a_message(self, payload: Json) -> bool:
        """Whether the tool's input can come back as a prompt."""

    def is_users_message(self, payload: Json) -> bool: ...

    def typed_text(self, payload: Json) -> str | None:
        """Returns what the user typed, on an event that only typing can cause."""

    def is_attended(self, environment: Environment) -> bool:
        """Whether a person is at the session whose hook has this environment."""

    def was_sent_back(self, payload: Json) -> bool: ...

    def has_background_work(self, payload: Json) -> bool: ...

    def turns_hooks_off(self, payload: Json) -> bool:
        """Whether the change of settings that the payload announces would turn the hooks off."""

    def in_session(self, session: str, command: str, *, is_plain: bool) -> str:
        """Returns the shell command in a form that lets Geness tell its session.

        `is_plain` says that the command is a single call of Geness.
        """

    def deny(self, reason: str) -> Json: ...

    def rewrite(self, payload: Json, command: str) -> Json:
        """Returns the answer that runs another shell command in place of the payload's."""

    def tell(self, event: str, *, user: str = "", agent: str = "", block: str = "") -> Json: ...


class Installer(Protocol):
    """Puts the plugin into a host, and takes it out."""

    NAME: str
    AFTER_INSTALL: str
    NPM_PACKAGE: str
    TESTED_VERSION: str
    # The plugin's folders that are this host's alone. The first has its `plugin.json`.
    PLUGIN_FOLDERS: Sequence[str]
    # What its rules let the task commands do, as the end of "Let the task commands …".
    RULES_EFFECT: str

    def arranged(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """Returns the plugin's files, by path, as this host wants them."""

    def own_files(self, environment: Environment, program: Path) -> dict[Path, bytes]:
        """Returns the files in the host's folder that are wholly Geness's."""

    def is_installed(self, environment: Environment) -> bool: ...

    def add_plugin(self, folder: Path, environment: Environment) -> None: ...

    def remove_plugin(self, environment: Environment) -> None: ...

    def hook_problems(self, environment: Environment, folder: Path) -> Iterator[str]: ...


class Settings(Protocol):
    """Edits the user's settings file, when Geness is installed or removed."""

    def settings_path(self, environment: Environment) -> Path: ...

    def parse_settings(self, raw: bytes, source: str) -> Any: ...

    def with_rules(self, raw: bytes, program: Path, *, mcp: bool) -> bytes: ...

    def without_geness(self, raw: bytes, program: Path, original: bytes) -> bytes: ...


class Sandbox(Protocol):
    def is_off(self, environment: Environment) -> bool:
        """Whether the calling session is known to have no sandbox. It may raise where it cannot tell."""

    def sources(self, environment: Environment, project: str) -> Iterator[Source]:
        """Yields each of its settings files for the project, with what that opens and denies for a command."""


class Launch(NamedTuple):
    arguments: list[str]
    # By name, for a folder that the session cannot write.
    files: dict[str, str]


class Headless(Protocol):
    """Starts a fresh, sandboxed session with no user, and reads what it does."""

    # A pattern for the variables of a calling session, which the new one must not inherit.
    CALLERS_VARIABLES: str
    DEFAULT_VARIABLES: Environment
    # Whether `launch` gives a worker its own hook. If not, the installed plugin's hooks are its guard.
    GUARDS_WORKER: bool

    def launch(
        self, role: str, schema: Any, max_turns: int, folder: Path, hook: Path, environment: Environment
    ) -> Launch: ...

    def read_event(self, event: Any, session: SessionEvents) -> None: ...


class McpClient(Protocol):
    # Those that it sets for an agent's shell commands, and not for a server that it starts itself.
    SHELL_VARIABLES: Sequence[str]
    # What its registration of the server needs, beyond the command.
    SERVER_SETTINGS: Mapping[str, object]

    def calling_session(self, environment: Environment, metadata: Mapping[str, Any]) -> dict[str, str]:
        """Returns the variables that name the session of a call, if the call is this host's."""

    def is_headless(self, environment: Environment) -> bool: ...

    def form_pages(self, client: str, card: str) -> list[str] | None:
        """Returns the card in parts that its form shows whole. None where the client is not this host."""


class Parts(NamedTuple):
    """The parts of a host that the hook does not need, from its `parts.py`. Geness does without any that is None."""

    installer: Installer
    settings: Settings | None
    sandbox: Sandbox | None
    headless: Headless | None
    mcp: McpClient | None
