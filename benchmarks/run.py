"""Runs the benchmarks, and exits with 1 if a figure is over its bar.

Run it with the interpreter of the install to measure. The peer is measured where `openspec` is on PATH.
"""

import argparse
import os
import platform
import sys

import everyday
import growth
import memory
import scale

SUITES = {
    "start": everyday.start_up,
    "tests": everyday.changed_tests,
    "check": everyday.slow_check,
    "criteria": growth.many_criteria,
    "branch": growth.many_tasks,
    "stop": growth.stop_hook,
    "line": growth.long_line,
    "history": scale.long_history,
    "guarantees": scale.many_guarantees,
    "tree": scale.large_tree,
    "bulk": scale.bulk,
    "memory": memory.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"some of: {', '.join(SUITES)}")
    parser.add_argument(
        "--size", type=int, default=100_000, help="files of the large tree, and events of the large log"
    )
    parser.add_argument("--rounds", type=int, default=41, help="interleaved runs of each quick pair")
    options = parser.parse_args()
    if unknown := set(options.suites) - SUITES.keys():
        parser.error(f"there is no suite {min(unknown)}")
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    print(f"{'':58}{'Geness':>10}{'against':>10}{'':11}{'bar':>6}")
    held = [verdict for name in options.suites or SUITES for verdict in SUITES[name](options.size, options.rounds)]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
