"""Measures memory's speed and the quality of its retrieval, and exits with 1 if a figure misses its bar.

Run it with the interpreter of the install to measure: .venv/bin/python benchmarks/memory.py
"""

import argparse
import json
import random
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from run import GENESS, Project

FIXTURES = Path(__file__).parents[1] / "fixtures" / "memory"
LESSONS = {
    f"{path}#{number}": (rule, path)
    for path, rules in tomllib.loads((FIXTURES / "lessons.toml").read_text()).items()
    for number, rule in enumerate(rules, 1)
}
Event = dict[str, object]


def events_of(name: str, rule: str, path: str) -> Iterator[Event]:
    """The fewest that give a verified lesson with a rule, so that a log of a given length has the most lessons."""
    common = {"schema_version": 1, "lesson_id": name, "occurred_at": "2026-01-01T09:00:00Z", "paths": [path]}
    for run in ("one", "two"):
        yield {**common, "event_id": f"{name}:{run}", "type": "failure_observed", "run_id": run, "fingerprint": name}
    yield {**common, "event_id": f"{name}:rule", "type": "lesson_proposed", "actual_rule": rule}


def many_events() -> Iterator[Event]:
    chance, lessons = random.Random(0), list(LESSONS.values())
    for number in count():
        (rule, path), (more, _) = chance.sample(lessons, 2)
        yield from events_of(f"L-{number}", f"{rule} {more}", f"{path}/file{number % 200}.py")


def write(file: Path, events: Iterable[Event]) -> str:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events))
    return str(file)


def retrieval(project: Project, queries: str) -> bool:
    print(f"fixtures/memory/{queries}")
    hits = {}
    for text, name in tomllib.loads((FIXTURES / queries).read_text()).items():
        found = json.loads(project.run(GENESS, "query-memory", text))["data"]["lessons"]
        hits[text] = name in [lesson["lesson_id"] for lesson in found]
    for language, is_english in (("English", True), ("Korean", False)):
        some = [hit for text, hit in hits.items() if text.isascii() == is_english]
        print(f"{language}: the right lesson of {len(LESSONS)} is in the top three for {sum(some)} of {len(some)}")
    share = sum(hits.values()) / len(hits)
    print(f"Together {share:.0%}, bar 90%  {'ok' if share >= 0.9 else 'UNDER'}")
    print(*(f"  missed: {text}\n" for text, hit in hits.items() if not hit), sep="")
    return share >= 0.9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000, help="size of the large log")
    parser.add_argument("--rounds", type=int, default=21, help="interleaved runs of each pair")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder)
        project = Project(base, 100)
        project.verify_a_task()
        project_id = json.loads((project.root / ".geness/project.json").read_text())["project_id"]
        log = base / "home" / "memory" / project_id / "events.jsonl"
        write(log, (event for name, about in LESSONS.items() for event in events_of(name, *about)))
        held = [retrieval(project, "queries.toml")]
        # Shown beside it, since the ranking was tuned on the first set.
        retrieval(project, "held-out.toml")

        large = write(log, islice(many_events(), options.events))
        started = time.perf_counter()
        project.run(GENESS, "query-memory", "invoice")
        print(f"Building the index of {options.events:,} events, once: {time.perf_counter() - started:.1f} s")
        for name, query in (
            ("English", ["The invoice total is sometimes off by one cent"]),
            ("Korean", ["고객이 주문 취소했는데 쿠폰이 안 돌아온대요"]),
            ("with a path", ["Support wants to refund just one item of an order", "--path", "src/payments"]),
        ):
            command = [GENESS, "query-memory", *query]
            held.append(
                project.compare(f"query-memory, {name} / status", command, [GENESS, "status"], 2, options.rounds)
            )

        small = write(base / "small.jsonl", islice(many_events(), options.events // 10))
        evaluate = [GENESS, "evaluate-memory", "--events"]
        name = f"evaluate-memory, {options.events:,} / {options.events // 10:,} events"
        held.append(project.compare(name, [*evaluate, large], [*evaluate, small], 11, max(options.rounds // 7, 1)))
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
