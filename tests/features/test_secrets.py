"""A made-up secret that a check prints is found nowhere afterwards."""

import base64
import bz2
import gzip
import io
import json
import lzma
import re
import shlex
import sqlite3
import zipfile
import zlib
from contextlib import closing, suppress
from urllib.parse import quote, quote_plus
from xml.sax.saxutils import escape

import pytest
from harness import FILES, Repo, contract, criterion, snapshot_of

from geness.hosts.streams import Stream
from geness.model.agents.verifier import judge_observation
from geness.model.redaction import MARK, redact, secret_values
from geness.worktree.capture import Capture

# One is known by its variable's name, and the other by its shape. Any piece of either gives it away.
PASSWORD = "Wv4Jq8 Wv4Jq8'\"\\é&<Wv4Jq8/Wv4Jq8Wv4Jq8"
KEY = "ghp_" + "Zx9Kp2" * 6
PIECES = (b"Wv4Jq8", b"Zx9Kp2")
SECRETS = {"DB_PASSWORD": PASSWORD, "PRINTED": KEY}

# Each runs after the failure, as JSON, and after the end, as text. Files that they write are searched too.
LOOKS = [
    "status --all",
    "log",
    "report",
    "report --output ../page.html",
    "report --all",
    "show --full",
    "show AC-2",
    "check-completion",
    "read-checkpoint",
    "write-documents",
    "evaluate-memory",
    "query-memory app",
    "lesson list",
    "doctor",
]

PRINTS = """\
import json, os, sys, time

is_fixed = "fixed" in open("src/app.txt").read()
for secret in (os.environ["DB_PASSWORD"], os.environ["PRINTED"]):
    for part in ("error: " + secret[:3], secret[3:] + "\\n"):
        os.write(1, part.encode())
        time.sleep(0.02)
    print("error: \\x1b[1;31m" + secret[:3] + "\\x1b(B\\x1b[m" + secret[3:] + "\\x1b[0m", file=sys.stderr)
    print("error:", json.dumps("line\\n" + secret))
sys.exit(not is_fixed)
"""
TESTS = """\
import os
import pytest

SECRETS = [os.environ["DB_PASSWORD"], os.environ["PRINTED"]]

@pytest.mark.parametrize("secret", [*SECRETS, *(f"\\x1b[31m{secret[:3]}\\x1b[0m{secret[3:]}" for secret in SECRETS)])
def test_login(secret):
    assert "fixed" in open("src/app.txt").read() or secret.strip() == ""
"""


def unpacked(content):
    """The bytes, and whatever is compressed in them, at any offset and to any depth."""
    yield content
    readers = {
        rb"\x78[\x01\x5e\x9c\xda]|\x1f\x8b": lambda rest: zlib.decompressobj(47).decompress(rest),
        b"BZh": lambda rest: bz2.BZ2Decompressor().decompress(rest),
        rb"\xfd7zXZ": lambda rest: lzma.LZMADecompressor().decompress(rest),
        rb"\APK": lambda rest: b"".join(map((archive := zipfile.ZipFile(io.BytesIO(rest))).read, archive.namelist())),
    }
    for start, read in readers.items():
        for found in re.finditer(start, content):
            with suppress(zlib.error, OSError, lzma.LZMAError, zipfile.BadZipFile):
                yield from unpacked(read(content[found.start() :]))


def leaks(places):
    """A search index has its words in lower case."""
    return [
        (str(name), inner[max(at - 80, 0) : at + 40])
        for name, content in places.items()
        for inner in unpacked(content)
        for piece in PIECES
        if (at := inner.lower().find(piece.lower())) >= 0
    ]


class Watched(Repo):
    """Searches after every command, since a later one may overwrite what leaked."""

    def outcome(self, ran):
        outcome = super().outcome(ran)
        self.search(outcome.stdout.encode(), outcome.stderr.encode())
        return outcome

    def search(self, stdout, stderr):
        files = snapshot_of(self.base)
        # The check's own file, which Geness only reads.
        files.pop(self.path / "out.xml", None)
        assert leaks({"stdout": stdout, "stderr": stderr, **files}) == []

    def look_everywhere(self, form):
        for words in map(shlex.split, LOOKS):
            ran = self.run(*words, form)
            self.search(ran.stdout, ran.stderr)
            assert ran.returncode < 2, words


def test_the_search_sees_free_pages_and_compressed_files(tmp_path):
    with closing(sqlite3.connect(tmp_path / "free", isolation_level=None)) as database:
        database.executescript(f"PRAGMA secure_delete = 0; CREATE TABLE t AS SELECT '{KEY}'; DROP TABLE t")
    with zipfile.ZipFile(tmp_path / "zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("name", KEY)
    for module in (zlib, gzip, bz2, lzma):
        (tmp_path / module.__name__).write_bytes(b"header" + module.compress(KEY.encode() * 9))
    assert {name for name, _ in leaks(snapshot_of(tmp_path))} == set(map(str, tmp_path.iterdir()))


@pytest.mark.runner
def test_a_secret_is_nowhere_after_a_failure_a_scratch_proof_and_a_lesson(tmp_path):
    repo = Watched.create(tmp_path, FILES | {"tools/say.py": PRINTS, "tests/test_login.py": TESTS})
    repo.environment |= SECRETS
    tests = "python -m pytest -v --color=yes -p no:cacheprovider --junit-xml=out.xml || (cat out.xml; false)"
    said = "python tools/say.py"
    checks = criterion("AC-1", said, preflight=False), criterion("AC-2", tests, junit="out.xml")
    repo.start(contract(*checks))
    assert any(MARK in path.read_text() for path in repo.stored("tasks/*/evidence/*.tests"))

    repo.write("src/app.txt", "still broken\n")
    failed = repo.geness("verify")
    assert failed.verdicts == {"AC-1": "FAIL", "AC-2": "FAIL"}
    assert all(MARK in row["excerpt"] for row in failed.data["criteria"])
    assert repo.geness("verify").verdicts == failed.verdicts
    rule = f"The app needs {PASSWORD}, or \x1b[1m{KEY}\x1b[0m."
    repo.clear("lesson", "propose", "AC-1", "--rule", rule, "--guard", "AC-1")
    repo.clear("impl", "--note", rule)
    repo.look_everywhere("--json")

    repo.fix()
    assert "on the old code" in repo.clear("verify").stderr
    repo.clear("verify", "AC-1", "--rerun")
    assert repo.clear("done").state == "COMPLETED"
    assert any(MARK in log.read_text() for log in repo.home.glob("memory/*/events.jsonl"))
    repo.look_everywhere("--text")


SPELLINGS = {
    "tput": lambda secret: f"{secret[:3]}\x1b(B\x1b[m{secret[3:]}",
    "colour with colons": lambda secret: f"{secret[:3]}\x1b[38:5:196m{secret[3:]}",
    "colour as repr": lambda secret: repr(f"{secret[:3]}\x1b[0m{secret[3:]}"),
    "colour in JUnit": lambda secret: f"{secret[:3]}#x1B[0m{secret[3:]}",
    "after a coloured word": lambda secret: f"\x1b[1mkey\x1b[0m{secret}",
    "in a name": "test_login_{}".format,
    "repr": lambda secret: repr(f"a\n{secret}"),
    "repr of bytes": lambda secret: repr(secret.encode()),
    "pytest id": lambda secret: secret.encode("unicode_escape").decode(),
    "JSON": json.dumps,
    "JSON in UTF-8": lambda secret: json.dumps(secret, ensure_ascii=False),
    "URL": lambda secret: quote(f"={secret}", safe=""),
    "form": quote_plus,
    "XML": escape,
    "set -x": lambda secret: "'" + secret.replace("'", "'\\''") + "'",
    "cut in the middle": lambda secret: f"'{secret[:12]}...{secret[-13:]}'",
    "cut at the end": lambda secret: f"{secret[:14]}…",
}


@pytest.mark.parametrize("secret", [PASSWORD, KEY], ids=["named", "shaped"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_as_programs_spell_it_and_cut_at_any_byte(spelling, secret):
    printed = f"before {SPELLINGS[spelling](secret)} after"
    capture = Capture((), SECRETS)
    for byte in printed.encode():
        capture.add(bytes([byte]))
    for text in (capture.text(), redact(printed, secret_values(SECRETS))):
        assert (leaks({spelling: text.encode()}), text[:7], text[-6:]) == ([], "before ", " after")


def test_a_value_in_base64_or_with_bytes_that_are_no_text():
    capture = Capture((), {"API_KEY": "Wv4Jq8\udce9Wv4Jq8", **SECRETS})
    capture.add(b"Wv4Jq8\xe9Wv4Jq8 " + base64.b64encode(PASSWORD.encode()))
    assert capture.text().rstrip("=") == f"{MARK} {MARK}"


@pytest.mark.parametrize(
    "text",
    [
        "test_ghp_tokens_are_refused_by_the_parser",
        "network_test_IPv6_connection_refused",
        "task-0123456789abcdef0123456789abcdef",
        "task-ant-colony-optimisation...",
        r"assert '\x1b[31mred' == 'Wv4...'",
    ],
)
def test_what_only_looks_like_one_stays(text):
    assert redact(text, secret_values(SECRETS)) == text


WRAPPINGS = {
    "terminal": "\r\n",
    "pytest": "\nE       ",
    "pytest's diff": "'\nE         +  '",
    "Node": "\n#   ",
    "box": "   │\n│ ",
    "shell": "\\\n  ",
    "Compose": "\nweb-1  | ",
    "CI": "\n2026-01-01T10:00:00.1234567Z [test] ",
    "colour": "\x1b[0m\n\x1b[31m",
}
JWT = "eyJ" + "Zx9Kp2" * 3 + ".eyJ" + "Zx9Kp2" * 4 + "." + "Zx9Kp2" * 3


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrapped_at_any_column(wrapping):
    values = secret_values(SECRETS)
    for secret in (PASSWORD, KEY, JWT, "sk-" + "Zx9Kp2" * 8, "glpat-" + "Zx9Kp2" * 3 + "ab"):
        twice = [secret[:9], secret[9:24], secret[24:]]
        for pieces in (twice, *([secret[:at], secret[at:]] for at in range(1, len(secret)))):
            text = redact(f"before\n{WRAPPINGS[wrapping].join(pieces)}\nFAILED after", values)
            assert (leaks({wrapping: text.encode()}), text[:7], text[-13:]) == ([], "before\n", "\nFAILED after")


def test_a_check_that_wraps_its_secrets(repo):
    header = f"curl --silent https://example.com -H 'Authorization: Bearer {'Wv4Jq8' * 9}'"
    says = (
        'echo "error: $PRINTED" | fold -w 30; echo "$HEADER" | fold -w 80; echo "me:$DB_PASSWORD" | base64 | fold -w 20'
    )
    repo.environment |= SECRETS | {"HEADER": header}
    repo.start(contract(criterion(command=f"{says}; grep fixed src/app.txt")))
    repo.geness("verify")
    output = repo.clear("show").data["output"]
    assert leaks(snapshot_of(repo.base)) == []
    # The first four characters spell `me:`, and the last four the end of the line.
    encoded = base64.b64encode(f"me:{PASSWORD}\n".encode()).decode()[4:-4]
    assert MARK in output
    assert [at for at in range(len(encoded) - 4) if encoded[at : at + 4] in output] == []


@pytest.mark.parametrize(
    "text",
    [
        "took 1 sec\n  return x",
        "task-\nlist_of_things_to_do_next_week",
        "import hf_\nhubdownloadhelperfunctionsandmorethings",
        "{key}\n3fa9c2e1d4b5 Fix the app",
        "{key}\nAssertionError: no",
        "sk-proj-{key}\ntests/test_a.py::test_login2 PASSED",
        "SOME_RATHER_LONG_NAME_OF_AN_API_TOKEN={key}\nK8S_HOST=example",
        "token=abc12345{key}\nTypeError",
    ],
)
def test_ordinary_lines_beside_a_break_stay(text):
    assert redact(text.format(key=KEY), ["secret"]).split("\n")[1] == text.split("\n")[1]


@pytest.mark.parametrize("room", range(8, 40, 7))
def test_what_a_verifier_says_is_not_cut_inside_a_secret(room):
    for secret in (KEY, PASSWORD):
        answer = {"verdict": "INDETERMINATE", "observed": f"{'x' * (999 - room)} {secret} end", "commands": []}
        stream = Stream("claude")
        stream.add(f"{'x' * (999 - room)} {secret}\n{secret} {'x' * (960 + room)}\n{'x' * 999}\n".encode())
        for said in (judge_observation(answer, (), ()).detail, stream.noise):
            assert leaks({room: redact(said, secret_values(SECRETS)).encode()}) == []
