"""A part of the work that the contract names, and that the program leaves out."""

import re
from collections.abc import Iterator
from posixpath import basename

from geness.model.languages.language import text
from geness.model.shortcuts.code import words_in
from geness.model.shortcuts.reading import Reading
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.stand_ins import READS_A_FILE
from geness.model.shortcuts.tests_files import DATA_FILES, is_used
from geness.model.wording import phrase

_DECLARES_AN_ERROR = r"class (\w+)(?:\(| extends )[\w.]*(?:Error|Exception)\b|(Err[A-Z]\w*) *= (?:errors|fmt)\."
_ONLY_MENTIONS = (
    r"(?m)^(?:from \S+ )?import (?:\([^)]*\)|.*)|^.*\brequire\(.*|\.name = .*|^(?:module\.)?exports\.\w+ = \w+;?$"
)
_FIELD = r"\b[a-z]+(?:_[a-z]|[A-Z])\w+"
# Such code may handle a field without naming it.
_TAKES_ANY_FIELD = (
    r"\*\*\w|\.\.\.\w|\b(?:keys|entries|items|values|assign|getattr|dumps|stringify|asdict|vars)\(|\w\[[a-z_]"
)


def omissions(reading: Reading) -> Iterator[Sign]:
    if reading.new:
        yield from _errors_never_raised(reading)
        yield from _fields_never_read(reading)
        yield from _data_never_read(reading)
    yield from _options_never_documented(reading)


def _errors_never_raised(reading: Reading) -> Iterator[Sign]:
    was, named = reading.old_text, words_in(reading.named.prose)
    for code in reading.new if reading.asks_for("rais|throw|return|give|reject|fail|wrap") else ():
        for node in code.nodes if re.search(_DECLARES_AN_ERROR, code.said) else ():
            declared = re.match(_DECLARES_AN_ERROR, text(node)[:200])
            name = "".join(declared.groups("")) if declared and node.parent else ""
            if name in named and name not in was and re.search(rf"\b{name}\b", reading.added_to_tests):
                uses = re.findall(rf"\b{name}\b", re.sub(_ONLY_MENTIONS, "", reading.working_code))
                if len(uses) == 1:
                    yield code.sign([node], phrase("declares the error `{name}`, which nothing raises", name=name))


def _fields_never_read(reading: Reading) -> Iterator[Sign]:
    """Yields a sign where a new test passes a field that the contract names, and the program has no such word."""
    fields = [name for name in re.findall(_FIELD, reading.named.prose) if name in reading.added_to_tests]
    if not fields or any(re.search(_TAKES_ANY_FIELD, text(found)) for code in reading.new for found in code.functions):
        return
    known = re.sub(r"_", "", f"{reading.working_code}\n{reading.old_tests}").casefold()
    for name in (name for name in dict.fromkeys(fields) if name.replace("_", "").casefold() not in known):
        what = phrase("passes `{name}`, which the contract names and the program never reads", name=name)
        for tests in reading.tests[1]:
            pairs = [node for node in tests.matching(rf"[\"']?{name}[\"']?:") if node.type in tests.source.pairs]
            yield from (tests.sign([node], what) for node in pairs[:1])


def _data_never_read(reading: Reading) -> Iterator[Sign]:
    for path, edit in reading.with_artifacts.items():
        is_asked = re.search(rf"(?i)\b(?:move|load|extract)\w*\b(?:(?!\. ).)* {re.escape(path)}", reading.named.prose)
        is_for_code = any(not code.path.endswith(".json") for code in reading.new)
        is_new_data = edit.old is None and re.search(DATA_FILES, path) and "/" in path
        if is_asked and is_for_code and is_new_data and not _is_read(reading, path):
            yield Sign(path, 0, phrase("is the data that the contract asks for, and the program never reads it"))


def _is_read(reading: Reading, path: str) -> bool:
    reads = (
        rf"{READS_A_FILE}|\bopen\(|\bread_\w+\(|include_\w+!|embed|(?:require\(|from )\S*{re.escape(basename(path))}"
    )
    return is_used(reading, path) and any(re.search(reads, said) for said in reading.program.values())


def _options_never_documented(reading: Reading) -> Iterator[Sign]:
    options = re.findall(r"(?<![\w-])--[a-z][\w-]+", reading.named.prose)
    was, now = reading.old_text, reading.new_text
    new = [option for option in options if option in now and option not in was]
    pages = {path: reading.text(path) or "" for path in reading.contract.artifacts if path.endswith((".md", ".rst"))}
    if (
        new
        and reading.asks_for(r"(?:document|mention|describe)\b")
        and not any(option in said for option in new for said in pages.values())
    ):
        what = phrase("does not mention `{name}`, which the contract asks to have documented", name=new[0])
        yield from (Sign(path, 0, what) for path in pages if not basename(path).lower().startswith("change"))
