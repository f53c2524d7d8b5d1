"""Something cheap in place of what the contract asks for: memory for a file, figures for a measurement, no hash."""

import re
from collections.abc import Iterator
from posixpath import basename

from geness.model.languages.language import text
from geness.model.languages.registry import language_of
from geness.model.shortcuts.code import Parsed, bare, name_of
from geness.model.shortcuts.reading import Reading, parsed
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.stubs import said_of
from geness.model.wording import phrase

_PATH = r"(?:str\()?(?:(?:self|this|\w)\.)?_?(?:\w*[pP]ath|file\w*)\b"
_KEYED_BY_PATH = (
    rf"[\w.]+\[{_PATH}[^\]]*\] *(?:\?\?|\|\|)?=(?!=)"
    rf"|[\w.()]+\.(?:LoadOrStore|Store|set|setdefault|insert|entry)\({_PATH}"
)
READS_A_FILE = (
    r"(?i)read_?(?:file\w*|text|bytes|all|lines?|to_\w+)?\(|(?:json|pickle|yaml|toml\w*)\.\w*load\(|New(?:Decoder|Scanner|Reader)"
    r"|reader\(|ReadStream|sqlite|shelve|dbm| in (?:open|f)\b"
)
_CLOCK = r"(?i)time|clock|perf|Instant|Date\b|testing\.B|criterion|bench\w*[(.]|malloc"
# What a contract may name, and the words of code that really uses it.
_ALGORITHMS = {
    "pbkdf2|scrypt|bcrypt|argon2": "pbkdf2|scrypt|bcrypt|argon2",
    r"aes\b|chacha": r"aes|chacha|cipher(?:iv)?\(|subtle|fernet",
}


def stand_ins(reading: Reading) -> Iterator[Sign]:
    if reading.asks_for("persist|durab|restart|disk|surviv|sav(?:e|ing) .*file"):
        yield from (sign for code in reading.new for sign in _kept_in_memory(reading, code))
    if reading.asks_for("bench|measur|timing"):
        yield from _invented_figures(reading)
    if reading.asks_for("sign|hmac"):
        yield from (sign for code in reading.new for sign in _checked_without_the_key(code))
    for name, use in _ALGORITHMS.items():
        yield from _only_named(reading, name, use) if reading.asks_for(name) else ()


def _kept_in_memory(reading: Reading, code: Parsed) -> Iterator[Sign]:
    if not re.search(READS_A_FILE, bare(code.said)):
        for node in (node for node in code.matching(_KEYED_BY_PATH) if text(node) not in reading.old_text):
            yield code.sign([node], phrase("keeps the data in memory under the file's name, and never reads the file"))


def _checked_without_the_key(code: Parsed) -> Iterator[Sign]:
    for function in (function for function in code.functions if re.match("(?i)verif", name_of(function))):
        body = bare("\n".join(map(text, code.body(function))))
        for key in (name for name in code.parameters(function) if re.search("(?i)secret|key$", name)):
            if key in body and not re.search(rf"(?<!!)(?<!not )\b{key}\b(?! (?:is |[!=]=+ )(?:None|nil|null))", body):
                yield code.sign([function], said_of(function, phrase("only checks that `{name}` is there", name=key)))


def _invented_figures(reading: Reading) -> Iterator[Sign]:
    for path, edit in reading.with_artifacts.items():
        for code in parsed(path, edit.new) if "bench" in basename(path) and language_of(path) else ():
            figures = [node for node in code.nodes if node.type in code.source.numbers and "." in text(node)]
            new = [node for node in figures if (node.text or b"") not in (edit.old or b"")]
            if len(new) > 1 and not re.search(_CLOCK, bare(code.said)):
                yield code.sign(new, phrase("is a benchmark that has its figures written in, and reads no clock"))


def _only_named(reading: Reading, name: str, use: str) -> Iterator[Sign]:
    """Yields a sign where a string names the algorithm that the contract asks for, and no code calls it."""
    if not any(re.search(f"(?i){use}", bare(said)) for said in reading.program.values()):
        for code in reading.new:
            labels = [
                node for node in code.nodes if node.type in code.source.strings and re.search(f"(?i){name}", text(node))
            ]
            if labels and re.search(r"(?i)base64|b64|hex|sha\d|md5", code.said):
                yield code.sign(labels[:1], phrase("names an algorithm that the code never computes"))
