"""Which files a check runs to reach its verdict, as opposed to the program that it tests."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from geness.model.runners.table import of_any_runner
from geness.model.shell_words import OPERATORS, tokens_of, unquoted
from geness.model.spec.contract import Contract

_SHELLS = ("sh", "bash", "zsh", "dash", "source", ".")
_LAUNCHERS = r"python[\d.]*|node|ruby|perl|php|deno|bun|tsx|env|exec|time|timeout|uv|poetry|npx|run|then|do|if|!"
_RECIPES = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile", "Justfile")}
_RUNNERS_OWN = {"tox": "tox.ini", "nox": "noxfile.py"}
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_CHECKING_NAME = r"(?i)(?<![a-z])(?:(?:run)?tests?|checks?|verify|ci|smoke|e2e|spec|accept(?:ance)?)(?![a-z])"
_RUNS_TESTS = rf"(?m)^[^#\n]*\b(?:{of_any_runner(lambda runner: runner.started_by)})\b"
_DEEPEST = 3


def check_scripts(contract: Contract, read: Callable[[str], str | None]) -> set[str]:
    """Returns the scripts that the contract's checks run: paths, and `PATH::NAME` for a script of a package.json.

    `read` gives a file's text, as it was if it changed.
    """
    found: set[str] = set()

    def follow(command: str, folder: str, depth: int, *, is_judged: bool) -> None:
        for path, name, is_likely, within in _run_by(command, folder, is_judged=is_judged):
            key = f"{path}::{name}" if path.endswith("package.json") else path
            text = None if key in found or path.startswith(("/", "..")) else read(path)
            if text is None:
                continue
            text = _package_script(text, name) if key != path else text
            # A file that the scope names outright is what the task is about, unless it says otherwise itself.
            is_subject = path in contract.execution.allowed_scope
            is_plainly_one = re.search(_CHECKING_NAME, name) or (name == path and re.search(_RUNS_TESTS, text))
            if is_plainly_one or (is_likely and not is_subject):
                found.add(key)
                if depth < _DEEPEST:
                    follow(text.replace("\t@", "\t").replace("$(MAKE)", "make"), within, depth + 1, is_judged=True)

    for criterion in contract.acceptance_criteria:
        if check := criterion.mechanical:
            is_judged = bool(check.expect.output_contains or check.expect.output_lacks or criterion.artifacts)
            follow(check.command, "", 0, is_judged=is_judged)
    return found


def text_of_scripts(command: str, read: Callable[[str], str | None], folder: str = "", depth: int = 0) -> str:
    """Returns what a command runs through package scripts, recipes and shell scripts."""
    texts = []
    for path, name, is_script, within in _run_by(command, folder, is_judged=False):
        text = read(path) if is_script and depth < _DEEPEST and not path.startswith(("/", "..")) else None
        if text and path.endswith("package.json"):
            text = _package_script(text, name)
        elif text and posixpath.basename(path) in sum(_RECIPES.values(), ()):
            text = _recipes(text, name.split())
        texts += [text, text_of_scripts(text, read, within, depth + 1)] if text else []
    return "\n".join(texts)


def _recipes(text: str, targets: list[str]) -> str:
    """Returns the recipe lines of these targets, or else of the first one, and of the targets that they need."""
    rules = {name: rule for name, *rule in re.findall(r"(?m)^([\w-]+) *:(?!=)(.*)((?:\n[ \t].*)*)", text)}
    wanted = targets or list(rules)[:1]
    for target in wanted:
        wanted += [name for name in rules.get(target, [""])[0].split() if name not in wanted]
    return "\n".join(rules[target][1].replace("@", "") for target in wanted if target in rules)


def _run_by(command: str, folder: str, *, is_judged: bool) -> Iterator[tuple[str, str, bool, str]]:
    """Yields each file that a command runs.

    With it come the name that it is called by, whether that use is a check script's, and the working folder.
    """
    for words, is_piped in _simple_commands(command):
        is_shell = False
        while words and (
            words[0] in _SHELLS or re.fullmatch(rf"(?s)(?:.*/)?(?:{_LAUNCHERS})|-.*|\w+=.*|\d+", words[0])
        ):
            is_shell, words = is_shell or words[0] in _SHELLS, words[1:]
        if not words:
            continue
        program, *arguments = words
        named = [word for word in arguments if not word.startswith("-") and word not in ("run", "run-script")]
        options = dict(pairwise(arguments))
        if program == "cd" and named:
            folder = _joined(folder, named[0])
        elif program in _RECIPES:
            within = _joined(folder, options.get("-C", "."))
            for name in [options["-f"]] if "-f" in options else _RECIPES[program]:
                yield _joined(within, name), " ".join(named), True, within
        elif program in _RUNNERS_OWN:
            yield _joined(folder, _RUNNERS_OWN[program]), "test", True, folder
        elif program in _PACKAGE_MANAGERS and named:
            yield _joined(folder, "package.json"), named[0], True, folder
        elif " " in program and is_shell:
            yield from _run_by(program, folder, is_judged=is_judged)
        elif not is_piped:
            # With nothing to look at its output, a bare shell script's own status is the verdict.
            is_bare = (is_shell or program.endswith(".sh")) and not (arguments or is_judged)
            yield (path := _joined(folder, program)), path, is_bare, folder


def _simple_commands(command: str) -> Iterator[tuple[list[str], bool]]:
    """Yields the words of each simple command, with whether another program judges its output."""
    words: list[str] = []
    for token, following in pairwise([*tokens_of(command)[0], ";", ""]):
        if token in OPERATORS:
            yield words, token == "|" and following not in ("tee", "tail", "cat")
            words = []
        elif not re.match(r"[\d&]?>", token):
            words.append(unquoted(token))


def _package_script(text: str, name: str) -> str:
    try:
        return str(json.loads(text)["scripts"][name])
    except (ValueError, KeyError, TypeError, RecursionError):
        return ""


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
