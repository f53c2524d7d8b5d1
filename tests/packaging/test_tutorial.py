"""docs/tutorial.md, followed from top to bottom in a terminal.

An `sh` block is typed, and the `text` block after it is what the screen then shows. A `toml` block replaces the
contract, and a `diff` block edits it.
"""

import os
import pty
import re
import select
import subprocess
import termios
from contextlib import suppress

from harness import CHECKOUT, Repo

# A line of the page that stands for any lines of the screen.
GAP = "…\n"
# A hold exits with 1, and the reader goes on. Any other failure ends the block.
SCRIPT = """
geness() {{ command geness "$@" || [ $? = 1 ]; }}
{typed}
pwd > "$HOME/folder"
"""


class Reader:
    def __init__(self, base):
        self.folder, self.home = base, base / "user"
        self.home.mkdir()
        self.environment = Repo(base, base).environment | {"TERM": "dumb"}

    def type(self, typed):
        """Returns the screen. Each card is answered with `y`."""
        keyboard, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 80))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        command = ["bash", "-ec", SCRIPT.format(typed=typed)]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, **streams) as shell:
            os.close(terminal)
            screen = answer_until_closed(keyboard)
        assert shell.returncode == 0, screen
        self.folder = (self.home / "folder").read_text().strip()
        return screen

    def edit_contract(self, edit):
        (spec,) = self.home.parent.glob("*/.geness/tasks/*/spec.md")
        text = spec.read_text()
        block = re.search(r"(?s)```toml geness:contract\n(.*?)```", text)[1]
        spec.write_text(text.replace(block, edit(block)))


def answer_until_closed(keyboard):
    screen = b""
    # Linux ends a terminal's output with an error, and macOS with an empty read.
    with suppress(OSError):
        while select.select([keyboard], [], [], 60)[0] and (more := os.read(keyboard, 65536)):
            screen += more
            if screen.endswith(b"[y/N] "):
                os.write(keyboard, b"y\n")
    os.close(keyboard)
    return re.sub(r"\x1b\[[\d;]*m|\r", "", screen.decode())


def patched(block, diff):
    old, new = ("".join(re.findall(rf"(?m)^[{sign}](.*\n)", diff)) for sign in "-+")
    assert old in block
    return block.replace(old, new)


def steady(text):
    """Without the ids, codes and times that differ from run to run."""
    return re.sub(r"\d+\.\d s\b", "0.0 s", re.sub(r"\b[0-9a-f]{8}\b", "00000000", text))


def is_shown(shown, screen):
    parts = (re.escape(part) for part in steady(shown).split(GAP))
    return re.fullmatch(r"(?:.*\n)*".join(parts), steady(screen))


def test_the_tutorial_goes_as_the_page_says(tmp_path):
    reader, unread = Reader(tmp_path), ""
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", (CHECKOUT / "docs/tutorial.md").read_text()):
        if language == "text":
            assert is_shown(block, unread), f"The page shows:\n{block}\nThe screen has:\n{unread}"
            unread = ""
            continue
        assert not unread, "the page leaves out what the last commands printed"
        if language == "sh":
            unread = reader.type(block)
        elif language == "toml":
            reader.edit_contract(lambda _, block=block: block)
        else:
            assert language == "diff"
            reader.edit_contract(lambda old, block=block: patched(old, block))
    assert not unread
    assert reader.type("git status --short") == ""
    assert "COMPLETED" in reader.type("geness status")
