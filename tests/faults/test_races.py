"""Many processes at once, some of them killed, and a clock that jumps."""

import json
import random
import shutil
import signal
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from chat import Chat
from faults import clock_jumped, query
from harness import contract, criterion, is_running, skip_unless, wait_until
from lessons import RULE, verified_events, write_log

PROCESSES, ROUNDS, EVENTS = 16, 2, 60_000
YEAR = 365 * 86_400


def lengthen_history(repo):
    (database,) = repo.stored("state.sqlite")
    with closing(sqlite3.connect(database)) as connection, connection:
        task, body = connection.execute("SELECT task, body FROM events ORDER BY number DESC").fetchone()
        connection.executemany("INSERT INTO events VALUES (NULL, ?, 'check', NULL, ?)", [(task, body)] * EVENTS)
    return database


def run_or_kill(repo, *arguments, session, is_doomed):
    """A doomed process is killed as soon as some transaction is open, which is often its own."""
    process = repo.launch(*arguments, session=session)
    journal = repo.stored("state.sqlite")[0].with_name("state.sqlite-journal")
    while is_doomed and process.poll() is None and not journal.exists():
        time.sleep(0.005)
    if is_doomed:
        process.kill()
    if process.wait() == -signal.SIGKILL:
        process.communicate()
        return None
    return repo.finish(process)


@pytest.mark.sweep
@pytest.mark.usefixtures("real_starts")
@pytest.mark.parametrize("sessions", [1, PROCESSES])
def test_sixteen_processes_write_while_some_are_killed(repo, sessions):
    repo.start()
    repo.clear("release-lease")
    database = lengthen_history(repo)
    log = write_log(repo, [event for number in range(PROCESSES) for event in verified_events(f"L-{number}")])
    revision = repo.clear("read-checkpoint").data["revision"]

    def work(number):
        chance, seen = random.Random(number), []
        for name in (f"{number}.{turn}" for turn in range(ROUNDS)):
            for arguments in (
                ("acquire-lease",),
                ("write-checkpoint", "--note", name, "--operation-id", name),
                ("release-lease",),
                ("lesson", "propose", f"L-{number}", "--rule", RULE, "--path", name),
            ):
                session = f"s{number % sessions}"
                if not (outcome := run_or_kill(repo, *arguments, session=session, is_doomed=chance.random() < 0.2)):
                    seen.append(("killed", name, None))
                    outcome = repo.geness(*arguments, session=session)
                seen.append((arguments[0], name, outcome))
        return seen

    with ThreadPoolExecutor(PROCESSES) as pool:
        seen = [item for items in pool.map(work, range(PROCESSES)) for item in items]
    outcomes = [outcome for _, _, outcome in seen if outcome]
    cleared = [(command, name, outcome) for command, name, outcome in seen if outcome and not outcome.codes]
    assert len(outcomes) < len(seen), "none was killed"
    assert {code for outcome in outcomes for code in outcome.codes} == ({"lease_held"} if sessions > 1 else set())
    assert {code for outcome in outcomes for code in outcome.notices} <= {"unchanged", "memory_recovered"}

    tenures = {(item.data["epoch"], item.data["holder"]) for item in outcomes if item.data.get("holder")}
    assert set(Counter(epoch for epoch, _ in tenures).values()) == {1}

    written = {name: outcome.data["revision"] for command, name, outcome in cleared if command == "write-checkpoint"}
    stored = query(database, "SELECT operation, body FROM events WHERE operation IS NOT NULL")
    assert {name: json.loads(body)["revision"] for name, body in stored} == written
    assert sorted(written.values()) == list(range(revision + 1, repo.clear("read-checkpoint").data["revision"] + 1))
    assert written

    paths = Counter(path for line in log.read_text().splitlines() for path in json.loads(line).get("paths", ()))
    assert [paths[name] for command, name, _ in cleared if command == "lesson"] == [1] * PROCESSES * ROUNDS
    assert "memory_incomplete" not in repo.clear("doctor").notices


def test_status_reads_no_more_of_a_long_history(running):
    skip_unless(shutil.which("strace"), "counting reads needs strace")

    def pages_read():
        running.clear("write-checkpoint")
        trace, (database,) = running.base / "trace", running.stored("state.sqlite")
        running.clear("status", prefix=("strace", "-o", trace, "-e", "trace=pread64", "-P", database))
        return trace.read_text().count(", 4096, ")

    short = pages_read()
    lengthen_history(running)
    # Each of its trees has grown by two levels, and the file by some thousand pages.
    assert 0 < short <= pages_read() <= short + 8


@pytest.mark.parametrize("jump", [YEAR, -YEAR])
def test_a_clock_that_jumps_gives_no_second_writer(repo, jump):
    repo.start(session="a")
    for _ in ("after the jump", "after the jump back"):
        taking = repo.geness("resume", "--takeover", session="b", env=clock_jumped(jump))
        assert taking.codes == ["lease_held", "approval_required"]
        noted = repo.clear("write-checkpoint", session="a", env=clock_jumped(jump))
        assert int(noted.data["at"][:4]) == time.gmtime(time.time() + jump).tm_year
        jump = 0


@pytest.mark.parametrize("jump", [YEAR, -YEAR])
def test_a_clock_that_jumps_does_not_lengthen_the_grace(repo, jump):
    repo.start(session="a", env=clock_jumped(-jump))
    repo.configure("lease_grace_seconds = 0")
    assert repo.clear("resume", "--takeover", session="b").data["holder"] == "b"


def test_a_lease_from_before_the_machine_restarted_has_lapsed(repo):
    repo.start(session="a")
    query(*repo.stored("state.sqlite"), "UPDATE leases SET renewed_at = renewed_at + 86400")
    assert repo.geness("impl", session="b").codes == ["lease_held"]
    assert repo.clear("resume", "--takeover", session="b").data["holder"] == "b"


@pytest.mark.parametrize("jump", [YEAR, -YEAR])
def test_hooks_renew_the_lease_and_keep_others_out_whatever_the_date(repo, jump):
    repo.configure("lease_grace_seconds = 0")
    holder, other = Chat(repo, "claude"), Chat(repo, "claude", "s2")
    repo.start(session=holder.session)
    for chat in (holder, other):
        chat.environment |= clock_jumped(jump)
    renewal = (*repo.stored("state.sqlite"), "SELECT renewed_at FROM leases")
    before = query(*renewal)
    assert (holder.write("src/app.txt"), bool(other.write("src/app.txt"))) == (None, True)
    assert query(*renewal) > before
    repo.clear("resume", "--takeover", session=other.session, env=clock_jumped(jump))
    assert (bool(holder.write("src/app.txt")), other.write("src/app.txt")) == (True, None)


@pytest.mark.parametrize("signals", [[signal.SIGINT], [signal.SIGINT, signal.SIGINT], [signal.SIGKILL]])
def test_ending_geness_ends_also_a_stubborn_check_and_what_left_its_group(repo, signals):
    skip_unless(shutil.which("setsid"), "leaving the group needs setsid")
    pids = repo.base / "pids"
    command = f"trap '' TERM INT; setsid sleep 120 & echo $$ $! > {pids}; wait"
    repo.start(contract(criterion(command=command, preflight=False)))
    verifying = repo.launch("verify", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: pids.exists() and pids.read_text())
    for number in signals:
        verifying.send_signal(number)
        time.sleep(0.2)
    if signals == [signal.SIGKILL]:
        verifying.communicate()
    else:
        assert repo.finish(verifying).codes == ["interrupted"]
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))
    status = repo.clear("status")
    assert (status.verdicts, status.data["attempts"]) == ({"AC-1": "NOT_RUN"}, 0)
