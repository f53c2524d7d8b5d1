"""Files as people save them give the clean file's result, or a message that names the cause."""

import codecs
import json
import re
import tomllib
from collections.abc import Callable
from typing import NamedTuple

import pytest
from harness import contract
from saved_forms import CONFIG, CONTRACT, EVENTS, LEDGER, PLAN, imported_texts, json_lines

from geness.features.importing.draft import Origin, draft_of
from geness.features.importing.reader import read_source
from geness.model.formats import readers
from geness.model.formats.text import decode
from geness.model.memory.events import read_events
from geness.model.result import Refusal

SPEC = f"# Slugs\n\n```toml geness:contract\n{CONTRACT}```\n"


class Sample(NamedTuple):
    name: str
    syntax: str
    content: str
    read: Callable


def imported(folder, file):
    def read(text):
        source = read_source(folder, imported_texts(folder) | {file: text})
        draft = draft_of(source, Origin(folder, folder, True, ()))
        return draft.contract, draft.plan

    return Sample(f"{folder}/{file}", "import", imported_texts(folder)[file].content + "\n<!-- é -->\n", read)


def pretty(value):
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def events(text):
    return read_events(text.content, text.source)


SAMPLES = [
    Sample("spec.md", "block", SPEC, readers.read_contract),
    Sample("stdin", "block", SPEC, readers.read_contract),
    Sample("plan.md", "block", f"# Plan\n\n```toml geness:plan\n{PLAN}```\n", readers.read_plan),
    Sample("contract.toml", "toml", CONTRACT, readers.read_contract),
    Sample("PLAN.TOML", "toml", PLAN, readers.read_plan),
    Sample("config.toml", "toml", CONFIG, readers.read_config),
    Sample("contract.json", "json", pretty(tomllib.loads(CONTRACT)), readers.read_contract),
    Sample("ledger.json", "json", pretty(LEDGER), readers.read_entries),
    Sample("ledger.jsonl", "json", json_lines(LEDGER), readers.read_entries),
    Sample("events.json", "json", pretty({"events": EVENTS}), events),
    Sample("events.jsonl", "json", json_lines(EVENTS), events),
    *(imported("001-export", file) for file in ("spec.md", "tasks.md")),
    *(imported("add-export", file) for file in ("proposal.md", "specs/export/spec.md", "tasks.md")),
]
ANY, STRICT, TOML, SAME = "block toml json import", "block toml json", "block toml", None


def swap(pattern, new, count=0):
    return lambda content: re.sub(pattern, new, content, count=count, flags=re.MULTILINE)


def encoded(encoding, mark="\ufeff"):
    return lambda content: (mark + content).encode(encoding, "replace")


# Its name, the syntaxes that it applies to, the change, and what the refusal says.
FORMS = [
    *((f"{name} with a mark", ANY, encoded(name), SAME) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")),
    ("two marks", ANY, encoded("utf-8", "\ufeff\ufeff"), SAME),
    *((f"{name} with no mark", ANY, encoded(name, ""), "UTF-16") for name in ("utf-16-le", "utf-16-be")),
    *((name, ANY, encoded(name, ""), "not UTF-8") for name in ("cp1252", "mac-roman")),
    ("rich text", ANY, lambda content: "{\\rtf1\\ansi " + content + "}", "plain text"),
    ("a Word file", ANY, lambda content: b"PK\x03\x04\x14\0\xff" + content.encode(), "plain text"),
    ("CRLF", ANY, swap("\n", "\r\n"), SAME),
    ("CR", ANY, swap("\n", "\r"), SAME),
    ("mixed line endings", ANY, swap("\n", "\r\n", 2), SAME),
    ("no last line ending", ANY, str.rstrip, SAME),
    ("blank lines at both ends", ANY, "\n \n\t\n{}\n \n\n".format, SAME),
    ("double spacing", ANY, swap("\n", "\n\n"), SAME),
    ("trailing spaces and tabs", ANY, swap("$", " \t"), SAME),
    ("tabs for indents", "json import", swap("^ +", lambda found: "\t" * (len(found[0]) // 2)), SAME),
    ("tabs around the sign", TOML, swap(" = ", "\t=\t"), SAME),
    ("indented keys", TOML, swap(r"^(?=\w+ =)", "\t"), SAME),
    ("indented by two", ANY, swap("^", "  "), SAME),
    ("decomposed accents", "block toml import", swap("é", "e\u0301"), SAME),
    ("a heading on top", TOML, "# My notes\n\n{}".format, SAME),
    ("a title on top", "block import", "My notes\n\n{}".format, SAME),
    ("a title above the data", "toml json", "My notes\n\n{}".format, "title"),
    ("front matter", "block import", "---\ntitle: Notes\n---\n{}".format, SAME),
    ("a comment on top", "json", "// Mine\n{}".format, "comment"),
    ("copied with its fence", "toml json", "```\n{}```\n".format, "fence"),
    ("copied from a terminal", "toml json", "\x1b[1m{}".format, "colour"),
    ("a merge conflict", STRICT, swap(r'^(?= *(?:\{?"|\w+ =))', "<<<<<<< HEAD\n", 1), "merge conflict"),
    ("a mark inside", STRICT, swap(r'\n(?= *(?:\{?"|\w+ =))', "\n\ufeff", 1), "U+FEFF"),
    ("a zero-width space", STRICT, swap(r'(?<=": )|(?<= = )', "\u200b", 1), "U+200B"),
    ("an end-of-file character", "toml json", "{}\x1a".format, "U+001A"),
    ("a no-break space", STRICT, swap(r'(?<=":) |(?<= =) ', "\xa0", 1), "no-break"),
    ("typographic quotes", STRICT, swap(r'"(\w[^"\n]*)"|\btrue$', "\u201c\\1\u201d"), "straight quotes"),
    ("guillemets", STRICT, swap(r'"(\w[^"\n]*)"|\btrue$', "«\\1»"), "straight quotes"),
    ("full-width signs", STRICT, swap(r'(?<="):|(?<= )=', "\uff1a", 1), "full-width"),
    ("single quotes", TOML, swap('"', "'"), SAME),
    ("single quotes in JSON", "json", swap('"', "'"), "double quotes"),
    ("no quotes", TOML, swap(r'= (?:"([^"]*)"|true)$', r"= a\1", 1), "in quotes"),
    ("colons for signs", TOML, swap(" = ", ": "), "`=`"),
    ("True", STRICT, swap(r'(": | = )(?:"[^"]*"|true)', r"\1True", 1), "lower case"),
    ("a tab in a text", "json", swap("é", "\t"), "\\t"),
    ("a comma after the last item", "json", swap(r'(["\]])(\s*})', r"\1,\2", 1), "comma"),
    ("a Windows path", STRICT, swap(r'(": | = )(?:"[^"]*"|true)', r'\1"src\\app"', 1), "backslash"),
    ("keys in capitals", STRICT, swap(r'^\w+(?= =)|"(?!events)\w+":', lambda key: key[0].upper()), "Did you mean"),
    ("a fence in capitals", "block", swap("toml geness:.*", lambda found: found[0].upper()), SAME),
    ("a fence of tildes", "block", swap("```", "~~~~"), SAME),
    ("a tab in the fence", "block", swap("toml ", "toml\t"), SAME),
    ("an indented block", "block", swap("^", "\t"), "line 3: this does not open"),
    ("a typographic fence", "block", swap("```", "\u2018\u2018\u2018"), "line 3: this does not open"),
    ("a fence with no language", "block", swap("toml ", ""), "line 3: this does not open"),
    ("bullets of a word processor", "import", swap("^( *)- ", "\\1•\t"), SAME),
    ("no-break spaces after marks", "import", swap(r"^(#+|-|\d\.) ", "\\1\xa0"), SAME),
    ("ticks in the other case", "import", swap(r"\[[xX]\]|<!-- é", lambda found: found[0].swapcase()), SAME),
]
CASES = [(sample, *form) for sample in SAMPLES for form in FORMS if sample.syntax in form[1].split()]


def saved(sample, change):
    content = change(sample.content)
    return content if isinstance(content, bytes) else content.encode()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_each_form_gives_the_same_result_or_names_the_cause(sample):
    clean, wrong = sample.read(decode(sample.content.encode(), sample.name)), {}
    for _, name, _, change, said in (case for case in CASES if case[0] is sample):
        try:
            if sample.read(decode(saved(sample, change), sample.name)) != clean or said:
                wrong[name] = "it was read, and not as expected"
        except Refusal as refusal:
            if not (said and said in str(refusal) and sample.name in str(refusal)):
                wrong[name] = str(refusal)
    assert wrong == {}


def test_each_form_changes_some_sample():
    changed = {name for sample, name, _, change, _ in CASES if saved(sample, change) != sample.content.encode()}
    assert changed == {form[0] for form in FORMS}


def from_windows(content):
    return codecs.BOM_UTF16_LE + content.replace("\n", "\r\n").encode("utf-16-le")


def test_a_task_whose_files_all_come_from_windows(repo):
    (repo.home / "config.toml").write_bytes(from_windows(CONFIG))
    repo.clear("brief", "start", "--quick", "--file", repo.scratch("request.txt", from_windows("Fix the app\n")))
    repo.clear("brief", "record", "-", stdin=from_windows(json_lines(LEDGER)))
    repo.write_spec(contract())
    digest, typed = repo.clear("hash-contract").data["digest"], from_windows(repo.read(repo.spec))
    repo.write(repo.spec, typed)
    repo.approve(repo.geness("contract"))
    signed = (repo.path / repo.spec).read_bytes()
    assert signed.startswith(typed)
    assert f'digest = "{digest}"\r\n' in signed.decode("utf-16")
    judged = repo.clear("evaluate-memory", "--events", "-", stdin=from_windows(json_lines(EVENTS)))
    assert [lesson["status"] for lesson in judged.data["lessons"]] == ["verified"]


@pytest.mark.parametrize(("pattern", "said"), [("src\\secret", "backslash"), ("src/secret\xa0", "space")])
def test_a_forbidden_path_that_would_silently_match_nothing(folder, pattern, said):
    held = folder.geness("check-contract", folder.scratch("a.json", contract(forbidden_scope=[pattern])))
    assert (held.codes, said in held.message) == (["contract_incomplete"], True)


def test_a_key_twice_in_an_event_is_refused_in_either_layout():
    line = json.dumps(EVENTS[0]).replace("{", '{"run_id": "other", ', 1)
    for content in (line, f"[{line}]"):
        with pytest.raises(Refusal, match="appears twice"):
            read_events(content, "events")
