"""How the cost grows with the criteria of a task, the tasks of a branch, the changed tests and a check's output."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from json import dumps, loads

from everyday import TEST
from project import FIRST_FILE, GENESS, Project, compare, judged, project_of

from geness import api

MEGABYTE = 1024**2


def start(project: Project, commands: Sequence[str], scope: str = "pkg0") -> None:
    criteria = [
        {"id": f"AC-{number}", "outcome": f"Part {number} is done.", "mechanical": {"command": command}}
        for number, command in enumerate(commands)
    ]
    terms = {"goal": "It is all done.", "acceptance_criteria": criteria, "execution": {"allowed_scope": [scope]}}
    (project.base / "contract.json").write_text(dumps(terms))
    project.run(GENESS, "brief", "start", "--quick", "Do it all")
    code = loads(project.run(GENESS, "contract", "../contract.json", status=1))["data"]["request"]["code"]
    project.run(GENESS, "approve", code, "--scripted")
    project.run(GENESS, "impl")


def many_criteria(_: int, rounds: int) -> Iterator[bool]:
    def verify(commands: Sequence[str], measure=Project.timed) -> float:
        with project_of(100) as project:
            start(project, commands)
            project.write(FIRST_FILE, "".join(f"done{number} = True\n" for number in range(200)))
            return measure(project, GENESS, "verify")

    many, few = ([f"grep -w done{number} {FIRST_FILE}" for number in range(size)] for size in (200, 20))
    yield compare("verify, 200 criteria / 20", partial(verify, many), partial(verify, few), 10, max(rounds // 13, 1))
    ours, theirs = (verify(commands, Project.peak_megabytes) for commands in (many, few))
    yield judged("its peak memory", ours / theirs, "x", None, f"{ours:7.1f} MB{theirs:7.1f} MB")
    slow = [f"sleep 1 && grep -w done0 {FIRST_FILE}"]
    name = "verify, 10 criteria with one check of 1 s / 1"
    yield compare(name, partial(verify, slow * 10), partial(verify, slow), 1.5, max(rounds // 13, 1))


def many_tasks(_: int, rounds: int) -> Iterator[bool]:
    with project_of(100) as many, project_of(100) as few:
        audits = [_branch(project, tasks) for project, tasks in ((many, 300), (few, 30))]
        yield compare("audit, 300 tasks / 30", *audits, 12, max(rounds // 13, 1))


def _branch(project: Project, tasks: int):
    """Makes a branch whose tasks each add a file, with a check and a commit of their own. Returns its audit.

    The first is real. The others are copies with their digests made anew, since each would take seconds.
    """
    base, first = project.run("git", "rev-parse", "HEAD").decode().strip(), "parts/first.py"
    start(project, [f"grep done {first}"], first)
    project.write(first, "done = True\n")
    project.run(GENESS, "verify")
    task = loads(project.run(GENESS, "done"))["task"]
    project.commit()
    documents = {file.name: file.read_text() for file in (project.root / task["dir"]).iterdir()}
    digests = _digests(project, task["dir"])
    for number in range(1, tasks):
        folder, changes = task["dir"].replace(task["id"], f"{number:08x}"), {first: f"parts/part{number}.py"}
        changes[task["id"]] = f"{number:08x}"
        project.write(changes[first], "done = True\n")
        _write_copy(project, folder, documents, changes)
        _write_copy(project, folder, documents, changes | dict(zip(digests, _digests(project, folder), strict=True)))
        project.commit()
    audit = project.work(GENESS, "audit", "--base", base)
    audited = loads(audit())["data"]["audited"]
    if [row["fails_on_base"] for one in audited for row in one["criteria"]] != [True] * tasks:
        sys.exit("The audit did not prove each task's check.")
    return audit


def _digests(project: Project, folder: str) -> tuple[str, str]:
    contract = api.read_contract(project.root / folder / "spec.md")
    return api.contract_digest(contract), api.plan_digest(api.read_plan(project.root / folder / "plan.md"), contract)


def _write_copy(project: Project, folder: str, documents: dict[str, str], changes: dict[str, str]) -> None:
    for name, text in documents.items():
        for old, new in changes.items():
            text = text.replace(old, new)
        project.write(f"{folder}/{name}", text)


def stop_hook(_: int, rounds: int) -> Iterator[bool]:
    """Every round changes each test file anew, so that nothing is cached."""
    source = "import pytest\nfrom app import slugify\n\n\n" + "".join(TEST.format(number=n) for n in range(30))
    edits = count(100)

    def stop_after_edits(project: Project, files: int) -> float:
        added = TEST.format(number=next(edits))
        for number in range(files):
            project.write(f"tests/test_{number}.py", f"# {number}\n{source}{added}")
        stop = dumps({"hook_event_name": "Stop", "session_id": "benchmark", "cwd": str(project.root)}).encode()
        seconds, said = project.timed_with(stop, f"{GENESS}-hook", "claude")
        if b"is not done" not in said:
            sys.exit("The hook did not send the agent back.")
        return seconds

    with project_of(100) as many, project_of(100) as few:
        for project in (many, few):
            for number in range(1000):
                project.write(f"tests/test_{number}.py", f"# {number}\n{source}")
            project.commit()
            project.start_a_task()
        stops = partial(stop_after_edits, many, 1000), partial(stop_after_edits, few, 100)
        yield compare("Stop hook, 1,000 changed test files / 100", *stops, 2, max(rounds // 4, 1))


def long_line(_: int, rounds: int) -> Iterator[bool]:
    with project_of(100) as bulky, project_of(100) as usual:
        bulky.start_a_task(f"head -c {20 * MEGABYTE} < <(yes word | tr '\\\\n' ' '); grep fixed {FIRST_FILE}")
        usual.start_a_task()
        for project in (bulky, usual):
            project.run(GENESS, "verify")
        reports = (project.work(GENESS, "report", "--output", "../report.html") for project in (bulky, usual))
        yield compare("report, after a line of 20 MB / a short one", *reports, 2, max(rounds // 4, 1))
