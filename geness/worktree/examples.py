"""Runs a criterion's examples, and keeps each one's standard output apart from its errors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from attrs import evolve

from geness.model import limits
from geness.model.checks.examples import command_of, unmet
from geness.model.checks.verdict import Run
from geness.model.spec.contract import Example
from geness.worktree.capture import Capture
from geness.worktree.runner import run_program, shell_words

NO_COMMAND = Run(0, False, 0.0, "", frozenset())


def run_examples(
    root: Path,
    examples: Iterable[Example],
    before: Run,
    *,
    timeout_seconds: int,
    environment: Mapping[str, str],
    on_tick: Callable[[float], None],
    wrapper: Sequence[str],
) -> Run:
    """Returns the run of the criterion's command, with the examples added. It stops at the first that does not hold."""
    run, transcript, printed = before, Capture((), environment), bytearray()

    def on_output(chunk: bytes) -> None:
        transcript.add(chunk)
        # No contract is larger, so more than this is wrong in any case.
        printed.extend(chunk[: 2 * limits.DOCUMENT_BYTES - len(printed)])

    for example in examples:
        if run.timed_out or run.unmet_example:
            break
        printed.clear()
        transcript.add(f"$ {example.run.rstrip()}\n".encode())
        with TemporaryFile() as errors:
            words = shell_words(command_of(example), wrapper)
            ending = run_program(root, words, environment, timeout_seconds, on_output, on_tick, stderr=errors.fileno())
            errors.seek(max(errors.seek(0, 2) - limits.OUTPUT_BYTES, 0))
            transcript.add(errors.read())
        problem = unmet(example, ending.exit_status, printed.decode(errors="replace"))
        run = evolve(run, timed_out=ending.timed_out, seconds=run.seconds + ending.seconds, unmet_example=problem)
    return evolve(run, output=before.output + transcript.text())
