"""What an agent waits for in a repository of ordinary size."""

import shutil
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from project import GENESS, Project, compare, project_of

LAUNCHER = (str(Path(__file__).parents[1] / "hooks" / "launch"), "claude", "PreToolUse")
TEST = '''\
@pytest.mark.parametrize(("given", "wanted"), [("a b", "a-b"), ("", "")])
def test_case_{number}(runner, given, wanted):
    """It joins the words."""
    result = runner.invoke(slugify, [given, "--limit", "{number}"])
    assert result.exit_code == 0
    assert result.output == wanted


'''

SLOW_TEST = "def test_case_{number}():\n    time.sleep(0.05)\n    assert words.join(['a']) == 'a'\n\n\n"
JOIN = "def join(parts):\n    return ' '.join(parts)\n"
SPLIT = """
def split(text, most):
    parts = text.split()
    if len(parts) > most:
        del parts[most:]
    return parts
"""
SPLIT_TEST = "def test_split():\n    assert words.split('a b c', 2) == words.split('a b', 2) == ['a', 'b']\n"


def start_up(_: int, rounds: int) -> Iterator[bool]:
    with project_of(100) as small:
        python, launched = small.python, small.work(*LAUNCHER, stdin=small.write_call())
        yield compare("launcher, no task / python -c pass", launched, python, None, rounds)
        small.verify_a_task()
        yield compare("write hook / python -c pass", small.write_hook(), python, 2.5, rounds)
        floor = small.work(sys.executable, "-c", "import json")
        for host in ("claude", "gemini"):
            yield compare(f"write hook of {host} / python -c 'import json'", small.write_hook(host), floor, 1.2, rounds)
        yield compare("launcher and write hook / python -c pass", launched, python, None, rounds)
        shell = small.work(*LAUNCHER, stdin=small.tool_call("Bash", command="cd pkg0 && pytest -q 2>&1 | tail -5"))
        yield compare("launcher and shell hook / python -c pass", shell, python, None, rounds)
        for form in ("--json", "--text"):
            yield compare(f"status {form} / python -c pass", small.work(GENESS, "status", form), python, 8, rounds)
        in_korean = small.work("env", "LANGUAGE=ko", GENESS, "status", "--text")
        yield compare("status --text, in Korean / python -c pass", in_korean, python, None, rounds)
        if peer := shutil.which("openspec"):
            small.environment |= {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1", "CI": "1"}
            small.run(peer, "init", "--tools", "none")
            small.run(peer, "new", "change", "fix")
            status = small.work(peer, "status", "--change", "fix", "--json")
            yield compare(
                f"OpenSpec {small.run(peer, '--version').decode().strip()} status / python -c pass",
                status,
                python,
                None,
                rounds,
            )


def changed_tests(_: int, rounds: int) -> Iterator[bool]:
    """200 files of 30 tests each. Every round changes each file anew, so that nothing is cached."""
    source = "import pytest\nfrom app import slugify\n\n\n" + "".join(TEST.format(number=n) for n in range(30))
    with project_of(100) as plain, project_of(100) as changed:
        paths, edits = [f"tests/test_{number}.py" for number in range(200)], count(100)
        for project in (plain, changed):
            for path in paths:
                project.write(path, f"# {path}\n{source}")
            project.commit()
            project.verify_a_task()

        def status_after_edits() -> float:
            number = next(edits)
            extended = source.replace('"15"])\n', f'"15"])\n    assert len(result.output) < {number}\n')
            for path in paths:
                changed.write(path, f"# {path}\n{extended}{TEST.format(number=number)}")
            return changed.timed(GENESS, "status")

        status = plain.work(GENESS, "status")
        yield compare("status, 200 test files changed / none", status_after_edits, status, 10, rounds // 4)
        yield compare("the same, once compared / none", changed.work(GENESS, "status"), status, None, rounds // 4)


def slow_check(_: int, rounds: int) -> Iterator[bool]:
    """A new function and its test, beside 200 tests of 50 ms in the same file. Each round is a task of its own."""
    suite = "import time\n\nimport words\n\n\n" + "".join(SLOW_TEST.format(number=n) for n in range(200))
    check = (sys.executable, "-m", "pytest", "-q", "tests")

    def with_the_work(project: Project, *, in_a_task: bool) -> Project:
        project.write("pkg0/words.py", JOIN)
        project.write("tests/test_words.py", suite)
        project.write("pytest.ini", "[pytest]\npythonpath = pkg0\n")
        project.commit()
        if in_a_task:
            project.start_a_task(" ".join(check))
        project.write("pkg0/words.py", JOIN + SPLIT)
        project.write("tests/test_words.py", suite + SPLIT_TEST)
        return project

    def verify_and_done() -> float:
        with project_of(100) as project:
            seconds = with_the_work(project, in_a_task=True).timed(GENESS, "verify") + project.timed(GENESS, "done")
            document = next(project.root.glob(".geness/tasks/*/verification.md")).read_text()
        if "hollow code" not in document or "wrong version" not in document or "weaker" in document:
            sys.exit("The hollow code and the wrong versions were not both tried.")
        return seconds

    with project_of(100) as plain:
        alone = with_the_work(plain, in_a_task=False).work(*check)
        yield compare("verify and done / a check of 10 s alone", verify_and_done, alone, 1.5, max(rounds // 8, 1))
