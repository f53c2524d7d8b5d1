"""`geness-hook HOST [EVENT]`: a payload on stdin, an answer on stdout, and exit 0. It holds no rule of its own.

This runs before every write, so the common path imports the standard library and the write rule, and nothing more.
"""

import json
import os
import sys

from geness.entry.hook_context import Context
from geness.hosts import dialects, places
from geness.hosts.common import Json
from geness.hosts.dialects import Payload
from geness.hosts.registry import HOSTS, host_named
from geness.model.boundary import write_rule
from geness.model.lifecycle import State
from geness.model.wording import phrase
from geness.store.guards import home_path, list_guards
from geness.worktree.targets import is_inside, locate


def main() -> None:
    host, event, *_ = (*sys.argv[1:], "", "")
    if host not in HOSTS:
        sys.exit(f"usage: geness-hook {'|'.join(HOSTS)} [EVENT], with a hook's payload on stdin")
    raw, payload = b"", None
    try:
        raw = sys.stdin.buffer.read(dialects.LONGEST_PAYLOAD + 1)
        payload = Payload(host, json.loads(dialects.bounded(raw).decode(errors="surrogateescape")))
        answer = _answer(payload)
    except Exception as error:
        answer = _on_error(error, host, payload, event or ("PreToolUse" if b'"PreToolUse"' in raw else ""))
    if answer:
        print(json.dumps(answer), flush=True)
    # Everything is closed by now, and the interpreter's own shutdown would be a tenth of the time.
    os._exit(0)


def _answer(payload: Payload) -> Json | None:
    context = Context(payload)
    if payload.event != "PreToolUse":
        # A worker answers to the command that started it, and has no user.
        return None if context.session != payload.session else _on_session_event(payload, context)
    if (paths := payload.written_paths()) is not None:
        denials = dict.fromkeys(filter(None, (_write_denial(context, path) for path in paths)))
        return payload.dialect.deny("Geness: " + "\n".join(list(denials)[:10])) if denials else None
    if (command := payload.shell_command()) is not None:
        return _before_shell(payload, context, command)
    if payload.sends_a_message() and context.guards_at(payload.cwd):
        from geness.model.boundary.shell_rule import FORGED_APPROVAL, names_an_answer

        return payload.dialect.deny(FORGED_APPROVAL) if names_an_answer(json.dumps(payload.tool_input)) else None
    return None


def _write_denial(context: Context, path: str) -> str | None:
    resolved = os.path.realpath(os.path.join(context.cwd, os.path.expanduser(path)))
    for root, guard in context.guards_of_write(resolved):
        is_free, is_setting = places.is_free(resolved, root, os.environ), places.is_hook_setting(resolved, os.environ)
        target = locate(resolved, root, context.home, is_free=is_free, is_setting=is_setting)
        if write_rule.denial(guard, context.session, target):
            from geness.worktree.gits_view import GitsView

            if denial := write_rule.denial(guard, context.session, target, GitsView(resolved, root)):
                return denial[1]
    return None


def _before_shell(payload: Payload, context: Context, command: str) -> Json | None:
    def is_protected(word: str) -> bool:
        named = word.replace("${GENESS_HOME}", context.home).replace("$GENESS_HOME", context.home)
        resolved = os.path.realpath(os.path.join(context.cwd, os.path.expanduser(os.path.expandvars(named))))
        return is_inside(resolved, context.home) or places.is_hook_setting(resolved, os.environ)

    for _, guard in context.guards_at(payload.cwd):
        from geness.model.boundary.shell_rule import shell_denial

        effects = ("external_write", "destructive") if guard.state is State.COMPLETED else guard.effects
        if reason := shell_denial(command, effects, is_protected, HOSTS):
            return payload.dialect.deny(f"Geness: {reason}")
    plain = None
    if (program := os.environ.get("GENESS_PROGRAM")) and command.lstrip().startswith("ge"):
        from geness.hosts.openings import pinned

        plain = pinned(payload.host, command, program)
    rewritten = payload.dialect.in_session(payload.session, plain or command, is_plain=plain is not None)
    return None if rewritten == command else payload.dialect.rewrite(payload.fields, rewritten)


def _on_session_event(payload: Payload, context: Context) -> Json | None:
    typed = payload.typed_answer()
    if payload.event == "SessionEnd":
        roots = [listed.root for listed in context.held]
    elif payload.event in ("SessionStart", "Stop", "ConfigChange") or typed:
        roots = [root for root, _ in context.guards_at(payload.cwd)]
    elif payload.event == "UserPromptSubmit" and payload.is_users_message():
        roots = [root for root, guard in context.guards_at(payload.cwd) if guard.state is State.PAUSED]
    else:
        return None
    if not (roots or typed):
        return None
    from geness.entry.hook_events import answer_event

    return answer_event(payload, roots)


def _on_error(error: Exception, host: str, payload: Payload | None, event: str) -> Json | None:
    """Returns the hook's answer after an error of its own.

    Where a task may be guarded, it denies a tool call that it could not judge, and tells the user at a session's start
    or stop. Anywhere else it says nothing.
    """
    event = payload.event if payload else event
    if event not in ("PreToolUse", "Stop", "SessionStart"):
        return None
    try:
        cwd = os.path.realpath(payload.cwd if payload else os.getcwd())
        said = json.dumps(payload.fields.get("tool_input"), ensure_ascii=False) if payload else ""
        is_guarded = any(
            (listed.root and (is_inside(cwd, listed.root) or f"{listed.root}/" in said))
            or (payload and listed.holder == payload.session)
            for listed in list_guards(home_path(os.environ))
        )
    except OSError:
        is_guarded = False
    trouble = phrase(
        "Geness could not judge this ({error}). `geness doctor`, in a terminal, says how to mend it.", error=error
    )
    if not is_guarded:
        return None
    dialect = host_named(host)
    if event == "PreToolUse":
        return dialect.deny(trouble)
    try:
        from geness.entry.hook_events import in_users_language
    except ImportError:
        # The trouble may be a broken installation.
        return dialect.tell(event, user=trouble)
    return dialect.tell(event, user=in_users_language(trouble))
