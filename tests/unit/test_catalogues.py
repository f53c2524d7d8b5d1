"""The catalogues match the source, and stored English is translated as if it had just been made."""

import ast
import re
import runpy

import polib
import pytest
from harness import CHECKOUT

from geness.engine.workspace.language import CATALOGUES, STORED, read_translation, translation_for
from geness.model.speech import retold, speaking, tr
from geness.model.wording import columns, counted, folded, listed, phrase

each_catalogue = pytest.mark.parametrize("file", sorted(CATALOGUES.glob("*.po")), ids=lambda file: file.stem)
FIELD = r"\{(\w+)\}"
SAMPLES = {
    **dict.fromkeys(("count", "number", "start"), "7"),
    **dict.fromkeys(("wrong", "dropped"), "`x`"),
    "about": " x",
    "own_who": "You",
    "own_kind": "plan",
    "own_change": "added",
    "own_limit": "is larger than 1 MiB",
}


@pytest.fixture
def korean():
    with speaking(read_translation("ko")):
        yield


@each_catalogue
def test_no_entry_is_missing_or_stale(file):
    source = runpy.run_path(str(CHECKOUT / "scripts/translations.py"))["template"]()
    wanted = {(it.id[0] if it.pluralizable else it.id, STORED in it.auto_comments) for it in source if it.id}
    present = {(entry.msgid, entry.comment == STORED) for entry in polib.pofile(str(file)).translated_entries()}
    assert (sorted(wanted - present), sorted(present - wanted)) == ([], []), "run scripts/translations.py"


@each_catalogue
def test_a_translation_keeps_the_fields_and_the_commands(file):
    def fixed_parts(text):
        return {*re.findall(FIELD, text), *text.replace("```", "").split("`")[1::2]}

    for entry in polib.pofile(str(file)):
        for form in entry.msgstr_plural.values() or [entry.msgstr]:
            assert fixed_parts(form) == fixed_parts(entry.msgid), entry.msgid


@each_catalogue
def test_no_stored_sentence_is_taken_for_another(file):
    with speaking(read_translation(file.stem)):
        for entry in (entry for entry in polib.pofile(str(file)) if entry.comment == STORED):
            fields = {
                name: SAMPLES.get(name, "a list" if "own_" in name else f"x{at}")
                for at, name in enumerate(re.findall(FIELD, entry.msgid))
            }
            assert retold(phrase(entry.msgid, **fields)) == tr(entry.msgid, **fields).strip()


@pytest.mark.parametrize("folder", ["model/approvals", "model/holds", "features/report"])
def test_each_sentence_for_the_user_is_marked_for_the_catalogues(folder):
    def unmarked(node):
        match node:
            case ast.Call(ast.Name("phrase" | "tr" | "refusal" | "_bad")) | ast.Expr(ast.Constant()) | ast.Assert():
                return
            case ast.Constant(str(text)) if re.search(r"^(?!git ).*\b[A-Za-z]+ [a-z]+ [a-z]+\b", text):
                yield text
        for child in ast.iter_child_nodes(node):
            yield from unmarked(child)

    # What is wrong with an output file is an error of the command line, and no part of a report.
    files = (file for file in (CHECKOUT / "geness" / folder).glob("*.py") if file.name != "destination.py")
    assert [text for file in files for text in unmarked(ast.parse(file.read_text()))] == []


def test_joined_and_nested_sentences_are_translated_and_quoted_output_is_not(korean):
    stopped = phrase("It was stopped after {own_count} (`timeout_seconds`).", own_count=counted(1200, "second"))
    stale = phrase("{path_list} changed after it was checked.", path_list=listed(["plan", "a. b", "c"], 2))
    assert retold(f"{stopped} {stale}\nRemove it.") == (
        "1,200초 뒤에 중단되었습니다(`timeout_seconds`). "
        "검사한 뒤에 파일이 바뀌었습니다: plan, a. b 외 1개.\nRemove it."
    )


def test_the_reading_that_explains_most_of_a_message_wins(korean):
    assert retold("`a.sh` is run by a check, and was changed. Remove it.") == (
        "`a.sh`: 검사가 실행하는 파일인데, 바뀌었습니다. 지우세요."
    )
    assert retold(unknown := "`a` is damaged, and was left as it is.") == unknown


@pytest.mark.parametrize("note", ["the key of the API", "use A in place of B", "from here to there", "{x} {0}", "done"])
def test_a_users_words_stay_as_they_are(korean, note):
    assert note in retold(phrase("The user approved a revision: {note}.", note=note))
    assert retold(f"{note}. Resume once the dependency is there.") == f"{note}. 필요한 것이 준비되면 재개하세요."


@pytest.mark.parametrize(
    ("setting", "environment", "language"),
    [
        ("", {}, None),
        ("", {"LANG": "ko_KR.UTF-8"}, "ko"),
        ("", {"LANG": "ko_KR.UTF-8", "LC_MESSAGES": "en_US.UTF-8"}, None),
        ("", {"LANG": "en_US.UTF-8", "LC_ALL": "ko_KR.eucKR"}, "ko"),
        ("", {"LANG": "fr_FR.UTF-8", "LANGUAGE": "de:ko:en"}, "ko"),
        ("", {"LANG": "ko_KR.UTF-8", "LANGUAGE": "en"}, None),
        ("", {"LC_ALL": "C", "LANGUAGE": "ko"}, None),
        ("", {"LANG": "../locale/ko"}, None),
        ("en", {"LANG": "ko_KR.UTF-8"}, None),
        ("ko", {"LC_ALL": "C"}, "ko"),
    ],
)
def test_the_setting_decides_and_else_the_locale(setting, environment, language):
    translation = translation_for(setting, environment)
    assert (translation and translation.language) == language


def test_lines_are_folded_by_the_columns_that_they_take():
    line = "  빈 제목이 들어오면 ValueError 예외를 일으키고, 한글 제목은 그대로 둡니다. " + "가" * 45
    lines = folded(line, 41)
    assert 39 <= max(map(columns, lines)) <= 41
    assert "".join("".join(lines).split()) == "".join(line.split())
    assert any("일으키고," in part for part in lines)
