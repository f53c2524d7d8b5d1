"""Reading a check's command: the programs that it needs, and making the bash of macOS stop as a current one does."""

import os
import subprocess

import pytest

from geness.model.spec.bash import for_old_bash, programs_of

# On a Mac, this is 3.2.
BASH = os.environ.get("GENESS_TEST_OLD_BASH", "/bin/bash")


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("cd web && CI=1 pnpm test 2>&1 | tee log", ["pnpm", "tee"]),
        ('for f in *.py; do python3.12 "$f"; done; [[ $(git status) ]]', ["python3.12", "git"]),
        ("check() { ruff check .; }; check; ./run.sh; $PYTHON x", ["ruff"]),
        ("make && . .venv/bin/activate && pytest", ["make"]),
        ("export PATH=bin:$PATH; pytest", []),
        ("PATH=bin:$PATH pytest", []),
        ("cat <<END\nno program\nEND", ["cat"]),
        ("pytest 'unclosed", []),
    ],
)
def test_programs(command, programs):
    assert programs_of(command) == programs


@pytest.mark.parametrize(
    ("command", "status", "printed"),
    [
        ("[[ a == b ]]; echo on", 1, ""),
        ("((0))\necho on", 1, ""),
        ("(exit 7); echo on", 7, ""),
        ("(false; echo in) > /dev/null; echo on", 1, ""),
        ("true && [[ 한 == 글 ]]; echo on", 1, ""),
        ("for i in 1 2; do [[ $i == 1 ]]; echo $i; done", 1, "1"),
        ("f() ( [[ a == b ]]; echo in ); f; echo on", 1, ""),
        ("[[ a == b ]] && echo no; ! [[ a == b ]]; [[ a == b ]] || echo or", 0, "or"),
        ("if [[ a == b ]]; then echo no; elif ((1)); then echo yes; fi", 0, "yes"),
        ("i=0; while ((i < 2)); do i=$((i + 1)); done; echo $i", 0, "2"),
        ("[[ ab =~ a(b|c) ]]; echo ${BASH_REMATCH[1]}", 0, "b"),
        ("a=(x y); case $a in (x) echo '[[ ]]' $( (echo in) );; esac", 0, "[[ ]] in"),
        ("(exit 3) & wait $! || echo $?", 0, "3"),
        ("(cat <<END\n(x)\nEND\n) | cat # (", 0, "(x)"),
    ],
)
def test_a_rewritten_command_ends_as_it_would_under_a_current_bash(command, status, printed):
    words = [BASH, "-e", "-o", "pipefail", "-c", for_old_bash(command)]
    ran = subprocess.run(words, capture_output=True, text=True, env={"PATH": os.defpath})
    assert (ran.returncode, ran.stdout.strip(), ran.stderr) == (status, printed, "")


def test_only_what_an_old_bash_overlooks_is_rewritten():
    assert for_old_bash("[ a = b ]; echo $(date)") == "[ a = b ]; echo $(date)"
    assert for_old_bash("a; [[ b ]]; c").endswith('a; { [[ b ]]; _geness_status "$?"; }; c')
