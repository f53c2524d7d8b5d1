"""The speed of memory, and the quality of its retrieval."""

import json
import random
import tomllib
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from project import GENESS, Project, compare, judged, project_of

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
    return share >= 0.9


def memory(size: int, rounds: int) -> Iterator[bool]:
    with project_of(100) as project:
        project.verify_a_task()
        project_id = json.loads((project.root / ".geness/project.json").read_text())["project_id"]
        log = project.home / "memory" / project_id / "events.jsonl"
        write(log, (event for name, about in LESSONS.items() for event in events_of(name, *about)))
        yield retrieval(project, "queries.toml")
        # Shown beside it, since the ranking was tuned on the first set.
        retrieval(project, "held-out.toml")

        large = write(log, islice(many_events(), size))
        yield judged(
            f"building the index of {size:,} events, once", project.timed(GENESS, "query-memory", "a"), "s", None
        )
        for name, query in (
            ("English", ["The invoice total is sometimes off by one cent"]),
            ("Korean", ["고객이 주문 취소했는데 쿠폰이 안 돌아온대요"]),
            ("with a path", ["Support wants to refund just one item of an order", "--path", "src/payments"]),
        ):
            asking = project.work(GENESS, "query-memory", *query)
            yield compare(f"query-memory, {name} / status", asking, project.work(GENESS, "status"), 2, rounds // 2)

        small = write(project.base / "small.jsonl", islice(many_events(), size // 10))
        both = (project.work(GENESS, "evaluate-memory", "--events", file) for file in (large, small))
        yield compare("evaluate-memory, with ten times the events", *both, 10, rounds // 10)
