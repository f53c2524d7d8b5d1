"""Tasks that fail in the same way, and logs that are written without them."""

import json

from harness import contract, criterion

RULE = "Rates are whole cents, never decimals."
GUARD = "grep -x '[0-9]*' billing/rates.txt"


def billing(name, *more):
    """Its own criterion fails before the work. The other is the one that a decimal rate breaks."""
    own = criterion("AC-1", f"test -f billing/{name}")
    return contract(own, *more, allowed_scope=["billing"])


def stumble(repo, name, check_id="AC-2"):
    """Starts a task that makes the mistake."""
    repo.start(billing(name, criterion(check_id, GUARD, regression=True)), request=f"Task {name}")
    repo.write(f"billing/{name}", "")
    repo.write("billing/rates.txt", "10.5\n")
    failed = repo.geness("verify")
    assert failed.subjects == [check_id]
    return failed


def recover(repo):
    repo.write("billing/rates.txt", "10\n")
    repo.complete()


def memory_folder(repo):
    return repo.home / "memory" / json.loads(repo.read(".geness/project.json"))["project_id"]


def event(name, kind, lesson="L-1", at="2026-01-01", **fields):
    return {"event_id": name, "type": kind, "lesson_id": lesson, "occurred_at": at, **fields}


def failure(run, lesson="L-1", **fields):
    return event(f"{lesson}:{run}", "failure_observed", lesson, **{"run_id": run, "fingerprint": lesson, **fields})


def verified_events(lesson="L-1", rule=RULE, paths=("billing/rates.txt",), guard=GUARD):
    words = event(f"{lesson}:words", "lesson_proposed", lesson, actual_rule=rule, paths=paths, guard={"command": guard})
    return [failure("one", lesson), failure("two", lesson), words]


def write_log(repo, events):
    log = memory_folder(repo) / "events.jsonl"
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text("".join(json.dumps(item) + "\n" for item in events))
    return log


def told(outcome):
    return [lesson["lesson_id"] for lesson in outcome.data["lessons"]]


def statuses(outcome):
    return {lesson["lesson_id"]: lesson["status"] for lesson in outcome.data["lessons"]}
