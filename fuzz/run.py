"""Fuzzes Geness's parsers against the properties in tests/support/parser_properties.py. It is not part of CI.

    .venv/bin/pip install atheris
    .venv/bin/python fuzz/run.py [--seconds N] [TARGET...]            # coverage-guided, for crashes and wrong results
    .venv/bin/python fuzz/run.py --stretch [--seconds N] [TARGET...]  # long repeats, for time that grows too fast

Each kind of fault is printed once, with the shortest input that showed it, and the exit status is then 1.
Add that input to tests/unit/test_parsers.py once it is mended.
"""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))

_STRETCHED_BYTES = 40_000
# Linear work on that many bytes takes less than this, also in the slowest target.
_TOO_LONG_SECONDS = 5


class Campaign:
    """Goes on after a fault, so that one run finds all that it can."""

    def __init__(self, name: str, check: Callable[[bytes], None], seconds: int) -> None:
        self.name, self.check, self.seconds = name, check, seconds
        self.started, self.executions = time.monotonic(), 0
        self.faults: dict[str, tuple[int, str]] = {}
        signal.signal(signal.SIGVTALRM, self.interrupt)

    def interrupt(self, *_: object) -> None:
        raise TimeoutError

    def execute(self, data: bytes, shown: str = "") -> None:
        self.executions += 1
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, _TOO_LONG_SECONDS)
            self.check(data)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except Exception as error:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if re.search("/geness/|/parser_properties", frame.filename)][-1]
            kind = f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
            found = (len(data), f"{shown or data!r} {str(error)[:200]}")
            self.faults[kind] = min(found, self.faults.get(kind, found))
        if time.monotonic() - self.started > self.seconds:
            self.end()

    def end(self) -> None:
        print(f"{self.name}: {self.executions:,} executions in {self.seconds} s, {len(self.faults)} kinds of fault")
        for kind, (_, shown) in self.faults.items():
            print(f"  {kind}: {shown}")
        sys.stdout.flush()
        # libFuzzer never returns.
        os._exit(bool(self.faults))


def fuzz(name: str, seconds: int, corpus: Path) -> None:
    import atheris

    with atheris.instrument_imports(include=["geness"]):
        from parser_properties import TARGETS

        import geness.model.hollow.go
        import geness.model.hollow.javascript
        import geness.model.hollow.python
        import geness.model.hollow.rust
        import geness.model.languages.go
        import geness.model.languages.javascript
        import geness.model.languages.python
        import geness.model.languages.rust
        import geness.model.translation  # noqa: F401

    check, seeds = TARGETS[name]
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    options = ["-max_len=2048", "-verbosity=0", f"-artifact_prefix={tempfile.gettempdir()}/"]
    atheris.Setup([sys.argv[0], str(corpus), *options], Campaign(name, check, seconds).execute)
    atheris.Fuzz()


def stretch(name: str, seconds: int) -> None:
    """Coverage does not guide a fuzzer toward a pattern that backtracks, so this repeats pieces of the seeds."""
    from parser_properties import TARGETS

    check, seeds = TARGETS[name]
    campaign = Campaign(name, check, seconds)
    while True:
        seed = random.choice(seeds)
        start = random.randrange(1, len(seed))
        end = start + random.choice((1, 1, 1, 2, 3, 5, 8, 13, 21, 55))
        piece = seed[start:end]
        rest = random.choice((seed[end:], b"", b"!"))
        shown = f"{seed[:start][-30:]!r} + {piece!r} * n + {rest[:10]!r}"
        campaign.execute(seed[:start] + piece * (_STRETCHED_BYTES // len(piece)) + rest, shown)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="default: all, one after another")
    parser.add_argument("--seconds", type=int, default=60, help="for each target (default: 60)")
    parser.add_argument("--stretch", action="store_true", help="look for slow input")
    parser.add_argument("--corpus", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.corpus and given.stretch:
        stretch(given.targets[0], given.seconds)
    elif given.corpus:
        fuzz(given.targets[0], given.seconds, given.corpus)
    from parser_properties import TARGETS

    if set(given.targets) - TARGETS.keys():
        parser.error(f"the targets are {', '.join(TARGETS)}")
    statuses = []
    for name in given.targets or TARGETS:
        with tempfile.TemporaryDirectory() as corpus:
            words = [name, f"--seconds={given.seconds}", f"--corpus={corpus}", *["--stretch"] * given.stretch]
            ran = subprocess.run(
                [sys.executable, __file__, *words], stderr=subprocess.PIPE, text=True, errors="replace"
            )
        if ran.returncode not in (0, 1) or "Traceback" in ran.stderr:
            print(ran.stderr[-2000:], file=sys.stderr)
        statuses.append(ran.returncode)
    return any(statuses)


if __name__ == "__main__":
    sys.exit(main())
