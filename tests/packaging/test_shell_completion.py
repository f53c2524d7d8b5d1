"""Tab, pressed in the real shells."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from harness import skip_unless, wait_until

OPTIONS = {"bash": ["--norc", "-i"], "zsh": ["-f", "-i"], "fish": ["--no-config", "-i"]}
TURN_ON = {
    "bash": 'eval "$(geness --completion bash)"',
    "zsh": 'eval "$(geness --completion zsh)"',
    "fish": "geness --completion fish | source",
}


def completed(repo, shell, lines):
    """Each line as the shell has it after Tab. Ctrl-A then puts `echo` before it."""
    skip_unless(shutil.which(shell), f"{shell} is not installed")
    (repo.base / "user").mkdir(exist_ok=True)
    screen, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    environment = repo.environment | {"TERM": "dumb"}
    log, ready = repo.base / "lines", repo.base / "ready"
    process = subprocess.Popen(
        [shell, *OPTIONS[shell]], cwd=repo.path, env=environment, preexec_fn=lambda: os.login_tty(0), **streams
    )

    def press(keys, until):
        def is_done():
            while select.select([screen], [], [], 0)[0]:
                os.read(screen, 65536)
            return until()

        os.write(screen, keys.encode())
        wait_until(is_done)

    try:
        log.touch()
        press(f"{TURN_ON[shell]}; touch {ready}\n", ready.exists)
        for number, line in enumerate(lines, 1):
            press(f"{line}\t\x01echo \x05 >>{log}\n", lambda number=number: log.read_text().count("\n") == number)
        return log.read_text().splitlines()
    finally:
        process.kill()
        process.wait()
        os.close(screen)
        os.close(terminal)


@pytest.mark.parametrize("shell", OPTIONS)
def test_commands_options_files_and_task_names(repo, shell):
    repo.clear("brief", "start", "--quick", "Keep 한글")
    repo.clear("pause")
    task = repo.clear("brief", "start", "--quick", "Fix the app").task["id"]
    expected = {
        "geness check-comm": "geness check-commit",
        "gee brief rec": "gee brief record",
        "geness status --al": "geness status --all",
        "geness setup --host cl": "geness setup --host claude",
        "geness contract READ": "geness contract README.md",
        "gee resume --task kee": "gee resume --task keep-한글",
        f"geness log --task {task[:6]}": f"geness log --task {task}",
        "geness log -C .. --task fi": "geness log -C .. --task fi",
        "geness log -C ../repo --task fi": "geness log -C ../repo --task fix-the-app",
    }
    assert completed(repo, shell, expected) == list(expected.values())


def test_tasks_that_share_a_slug_are_told_apart(drafted):
    drafted.clear("pause")
    drafted.clear("brief", "start", "Fix the app")
    asking = {"_GENESS_COMPLETE": "bash_complete", "COMP_WORDS": "geness log --task ", "COMP_CWORD": "3"}
    names = re.findall("plain,(.*)", drafted.launch(env=asking).communicate()[0].decode())
    assert [drafted.clear("status", "--task", name).state for name in names] == ["INTERVIEWING", "PAUSED"]
