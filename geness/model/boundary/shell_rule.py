"""Which shell commands are denied while a task is guarded. Ordinary ones pass: the tree shows what they wrote.

Standard library only, because the hook uses it.
"""

import re
from collections.abc import Callable, Collection, Iterator

from geness.model.boundary.write_rule import PROTECTED
from geness.model.shell_words import OPERATORS, split_at_redirection, tokens_of, unquoted, without_here_documents

FORGED_APPROVAL = (
    "Only the user can answer a Geness card, by typing it themselves. End your turn, and they will see it."
)

_WRAPPERS = frozenset(
    (
        "! { if then else elif do while until time command exec env sudo doas nice nohup timeout xargs setsid "
        "stdbuf npx uvx"
    ).split()
)
_WRAPPER_OPTIONS_WITH_VALUE = ("-u", "-n", "-s", "-k", "-I")
_SHELLS = ("sh", "bash", "zsh", "dash", "script", "eval")
_RELAYS = ("tmux", "screen", "at", "crontab", "expect")
_WRITES_EVERY_ARGUMENT = frozenset(("rm mv tee touch truncate chmod chown mkdir rmdir unlink shred sqlite3 dd").split())
_WRITES_LAST_ARGUMENT = ("cp", "ln", "install", "rsync")
_PUBLISH = ("external_write", "publish")
# For each program: the effect, and a pattern for its arguments.
_EFFECTS = {
    "git": (
        ("external_write", r"push\b(?!.* (?:--dry-run|-n)\b)"),
        ("destructive", r"reset .*--hard|clean (?!.*(?:--dry-run|(?<!\S)-[a-z]*n)).*-[a-z]*f|stash (?:drop|clear)"),
        ("destructive", r"(?:checkout|restore)(?: --| HEAD)* \.$|checkout(?: .*)? (?:-f|--force)\b"),
        (
            "destructive",
            r"branch(?: .*)? -D\b|filter-(?:branch|repo)",
        ),
    ),
    "gh": (("external_write", r"(?:pr|issue|release|repo) (?:create|merge|close|delete|edit|comment|upload)"),),
    "docker": (("external_write", "push"),),
    "twine": (("external_write", "upload"),),
    "gem": (("external_write", "push"),),
    "terraform": (("external_write", "apply"), ("destructive", "destroy")),
    "kubectl": (("external_write", "apply"), ("destructive", "delete")),
    **dict.fromkeys(("npm", "pnpm", "yarn", "cargo", "uv", "poetry", "hatch", "flit"), (_PUBLISH,)),
}
_DEEPEST = 4


def names_an_answer(text: str) -> bool:
    return "geness:approve" in text or "geness:reject" in text


def shell_denial(
    command: str, declared: Collection[str], is_protected: Callable[[str], bool], agents: Collection[str]
) -> str | None:
    """Returns why a shell command is denied, or None if it may run.

    `declared` are the effects of the approved steps, and `agents` the coding agents' own programs.
    """
    for words, redirected in _simple_commands(command, 0):
        program, arguments = words[0].rpartition("/")[2] if words else "", words[1:]
        if program.startswith("python") and arguments[:1] == ["-m"] and arguments[1:]:
            program, arguments = arguments[1], arguments[2:]
        if _forges_an_answer(program, arguments, agents) or (
            program in (*agents, *_RELAYS) and names_an_answer(command)
        ):
            return FORGED_APPROVAL
        if _turns_the_guard_off(program, arguments, agents):
            return "This would turn Geness's hooks off, which only the user does."
        for path in filter(is_protected, (*redirected, *_written(program, arguments))):
            return f"`{path}` {PROTECTED}"
        line = " ".join(_without_leading_options(arguments))
        for effect, pattern in _EFFECTS.get(program, ()):
            if effect not in declared and re.match(pattern, line[:1000]):
                return (
                    f"`{program} {line[:60]}` has the effect `{effect}`, which no approved step declares. Leave it "
                    "until the task is done, or add it to a step's `effects` in plan.md and run `geness plan`."
                )
    return None


def _simple_commands(command: str, depth: int) -> Iterator[tuple[list[str], list[str]]]:
    """Yields the words of each simple command, nested ones too, with the files that its output is redirected to."""
    words: list[str] = []
    redirected: list[str] = []
    awaits_file = False
    for token in (*tokens_of(without_here_documents(command))[0], ";"):
        if token in OPERATORS:
            words = _unwrapped(words)
            yield words, redirected
            if words and words[0].rpartition("/")[2] in _SHELLS and depth < _DEEPEST:
                for argument in words[1:]:
                    yield from _simple_commands(argument, depth + 1)
            words, redirected, awaits_file = [], [], False
        elif awaits_file:
            redirected.append(unquoted(token))
            awaits_file = False
        else:
            word, redirection = split_at_redirection(token)
            words += [unquoted(word)] if not redirection or word.strip("0123456789&") else []
            file = redirection.lstrip(">")
            awaits_file = bool(redirection) and not file
            redirected += [unquoted(file)] if file else []
            if "$(" in word and not word.startswith("'") and depth < _DEEPEST:
                for inner in re.findall(r"\$\(([^()]*)\)", word):
                    yield from _simple_commands(inner, depth + 1)


def _unwrapped(words: list[str]) -> list[str]:
    at = 0
    while at < len(words):
        word = words[at]
        if (
            words[at + 1 : at + 2] == ["run"] and word in ("uv", "poetry", "pipx")
        ) or word in _WRAPPER_OPTIONS_WITH_VALUE:
            at += 1
        elif not (
            word in _WRAPPERS or word[:1] in "-0123456789" or (word.partition("=")[0].isidentifier() and "=" in word)
        ):
            break
        at += 1
    return words[at:]


def _without_leading_options(arguments: list[str]) -> list[str]:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in ("-C", "-c", "--git-dir", "--work-tree", "--prefix") else 1
    return arguments[at:]


def _forges_an_answer(program: str, arguments: list[str], agents: Collection[str]) -> bool:
    is_answer = (
        program in ("geness", "gee")
        and arguments[:1] in (["approve"], ["reject"], ["mcp"])
        and "--help" not in arguments
    )
    return is_answer or program == "geness-hook" or (program == "launch" and not set(agents).isdisjoint(arguments))


def _turns_the_guard_off(program: str, arguments: list[str], agents: Collection[str]) -> bool:
    if program in ("geness", "gee"):
        return "--uninstall" in arguments
    removes = not {"uninstall", "remove", "disable"}.isdisjoint(arguments)
    return (
        removes and program in (*agents, "pip", "pipx", "uv") and any(word.startswith("geness") for word in arguments)
    )


def _written(program: str, arguments: list[str]) -> list[str]:
    paths = [word.removeprefix("of=") for word in arguments if not word.startswith(("-", "if="))]
    edits_in_place = program in ("sed", "perl") and any(re.match(r"-[a-z]*i|--in-place", word) for word in arguments)
    if program in _WRITES_EVERY_ARGUMENT or edits_in_place:
        return paths
    return paths[-1:] if program in _WRITES_LAST_ARGUMENT else []
