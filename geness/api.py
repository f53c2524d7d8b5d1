"""The supported Python API, which docs/api.md describes. Every other module of Geness is internal."""

import json
import os
import posixpath
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from tempfile import TemporaryFile
from typing import Any, Literal

from geness.engine.workspace.inputs import read_file
from geness.model import scope
from geness.model.checks.evidence import Verdict
from geness.model.codes import Code
from geness.model.formats import readers
from geness.model.formats.text import Text, decode
from geness.model.lifecycle import State
from geness.model.result import Reason, Refusal
from geness.model.spec.contract import (
    Context,
    Contract,
    Criterion,
    Decision,
    Execution,
    Expect,
    Mechanical,
    Needs,
    Observed,
    Retry,
)
from geness.model.spec.digest import PROFILE, contract_digest, plan_digest
from geness.model.spec.plan import Plan, Step

__all__ = [
    "PROFILE",
    "Code",
    "Context",
    "Contract",
    "Criterion",
    "Decision",
    "Execution",
    "Expect",
    "Mechanical",
    "Needs",
    "Observed",
    "Plan",
    "Reason",
    "Refusal",
    "Retry",
    "State",
    "Step",
    "Verdict",
    "contract_digest",
    "in_scope",
    "parse_contract",
    "parse_plan",
    "plan_digest",
    "read_contract",
    "read_plan",
    "run",
]

_Path = str | os.PathLike[str]
_Syntax = Literal["md", "toml", "json"]
# -P keeps the project's own files from standing in for Geness's modules.
_PROGRAM = (sys.executable, "-P", "-X", "utf8", "-m", "geness")
_WITHOUT_A_RESULT = frozenset({"--text", "-h", "--help", "--version", "--completion"})


def run(
    arguments: Sequence[_Path],
    *,
    folder: _Path | None = None,
    environment: Mapping[str, str] | None = None,
    stdin: str | bytes = b"",
    on_progress: Callable[[str], object] | None = None,
) -> dict[str, Any]:
    """Runs one command, such as `["verify", "AC-1"]`, and returns its result object. A hold is a result too.

    The command gets a process of its own, so the caller's folder, variables and signal handlers stay as they are.
    """
    words = _command_line(arguments)
    with TemporaryFile() as given, TemporaryFile() as output:
        given.write(stdin.encode() if isinstance(stdin, str) else stdin)
        given.seek(0)
        last_line = ""
        with subprocess.Popen(
            [*_PROGRAM, *words], cwd=folder, env=environment, stdin=given, stdout=output, stderr=subprocess.PIPE
        ) as process:
            try:
                for line in process.stderr or ():
                    last_line = line.decode(errors="replace").rstrip("\n")
                    if on_progress:
                        on_progress(last_line)
            except BaseException:
                # It unwinds as it does for Ctrl-C, which ends a running check.
                process.terminate()
                raise
        output.seek(0)
        try:
            result: dict[str, Any] = json.load(output)
        except ValueError:
            message = f"`geness {words[0]}` ended with status {process.returncode} and no result. {last_line}"
            raise ChildProcessError(message.strip()) from None
    return result


def read_contract(path: _Path) -> Contract:
    """Reads the contract in a Markdown, TOML or JSON file. Raises `Refusal` where it is not a well-typed one."""
    return readers.read_contract(read_file(os.fspath(path)))


def read_plan(path: _Path) -> Plan:
    """Reads the plan in a Markdown, TOML or JSON file. Raises `Refusal` where it is not a well-typed one."""
    return readers.read_plan(read_file(os.fspath(path)))


def parse_contract(content: str | bytes, syntax: _Syntax | None = None) -> Contract:
    """Reads a contract from a file's content. Without a `syntax`, the content shows which it is."""
    return readers.read_contract(_text(content, "contract", syntax))


def parse_plan(content: str | bytes, syntax: _Syntax | None = None) -> Plan:
    """Reads a plan from a file's content. Without a `syntax`, the content shows which it is."""
    return readers.read_plan(_text(content, "plan", syntax))


def in_scope(contract: Contract, path: _Path) -> bool:
    """Says whether the contract lets the work change a path, given from the project's root. No link is followed."""
    normal = posixpath.normpath(path)
    return not scope.pattern_problem(normal) and contract.execution.covers(normal)


def _text(content: str | bytes, name: str, syntax: _Syntax | None) -> Text:
    raw = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return decode(raw, f"{name}.{syntax}" if syntax else name)


def _command_line(arguments: Sequence[_Path]) -> list[str]:
    if isinstance(arguments, str):
        raise TypeError(f"Give the arguments as a list, such as {arguments.split()}.")
    words = [os.fspath(word) for word in arguments]
    options = {word.partition("=")[0] for word in takewhile(lambda word: word != "--", words)}
    if words[:1] in ([], ["mcp"]) or options & _WITHOUT_A_RESULT:
        raise ValueError(f"`{' '.join(['geness', *words])}` gives no result object. Run it as a program instead.")
    return words
