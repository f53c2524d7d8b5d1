"""A task in Korean shows the user no English sentence, and stores the same as one in English."""

import html
import re

import pytest
from chat import Chat
from harness import Repo, contract

from geness.model.wording import columns

FILES = {
    "slug.py": "def slug(title):\n    return title\n",
    "test_slug.py": "from slug import slug\n\n\ndef test_plain():\n    assert slug('a') == 'a'\n",
    "rates.txt": "10\n",
}
NEW_TEST = "\n\ndef test_space():\n    assert slug('가 나') == '가-나'\n"
STUB = "\n\n\ndef undo(slug):\n    raise NotImplementedError"
TERMS = {
    "goal": "제목의 공백을 하이픈으로 바꾸어, 한글이 섞인 제목도 주소에 그대로 쓸 수 있는 형태가 되도록 만든다.",
    "non_goals": ["대소문자는 그대로 둔다."],
    "decisions": [{"id": "D1", "statement": "공백은 하이픈이 된다.", "source_refs": ["R"]}],
    "acceptance_criteria": [
        {"id": "AC-1", "outcome": "공백이 바뀐다.", "source_refs": ["D1"], "mechanical": {"command": "pytest -q"}},
        {"id": "AC-2", "outcome": "보기에 좋다.", "manual": {"procedure": "결과를 읽어 본다."}},
    ],
    "execution": {"allowed_scope": ["slug.py", "test_slug.py"]},
}


def english_in(text):
    """Three English words in a row, outside commands, code and a check's own output."""
    text = re.sub(r"(?s)<(style|pre|table|code)\b.*?</\1>|```.*?```|`[^`]*`", "·", text)
    text = re.sub(r"(?m)^\s*(?:[$│]|[+-]\s*assert |def ).*|geness approve|<[^>]*>", "·", text)
    return re.findall(r"[A-Za-z']+(?: [a-z']+){2,}", html.unescape(text))


def test_a_whole_task(tmp_path):
    repo = Repo.create(tmp_path, FILES)
    repo.configure('language = "ko"')
    chat, shown = Chat(repo, "claude"), []
    repo.environment["GENESS_SESSION"] = chat.session

    def look():
        shown.extend([repo.text("status"), repo.text("report")])

    def answer_card():
        shown.extend([chat.stop()["systemMessage"], chat.stop()["systemMessage"], repo.text("status", "--all")])
        shown.append(chat.type("/geness:approve")["systemMessage"])

    repo.clear("brief", "start", "--quick", "제목의 공백을 하이픈으로 바꿔 주세요")
    look()
    card = repo.propose(TERMS).card
    assert card.startswith("이 계약과 계획을 승인할까요?\n")
    shown.append(chat.type("/geness:approve 좋아요")["reason"])
    answer_card()
    repo.clear("impl")
    assert "is not done" in chat.stop()["reason"], "the agent is told in English"
    shown.append(chat.stop(again=True)["systemMessage"])
    repo.write("test_slug.py", FILES["test_slug.py"] + NEW_TEST)
    assert repo.geness("verify").codes[0] == "criterion_failed"
    look()

    repo.write(
        "slug.py",
        "def slug(title):\n    return title.replace(' ', '-')\n\n\ndef undo(slug):\n    raise NotImplementedError\n",
    )
    repo.edit("test_slug.py", "slug('a') == 'a'", "slug('a')")
    repo.write("rates.txt", "11\n")
    assert {"out_of_scope", "tests_changed", "shortcut"} <= {*repo.geness("verify").codes}
    look()
    repo.geness("adopt")
    answer_card()
    repo.geness("verify")
    answer_card()
    assert repo.clear("done").state == "COMPLETED"
    look()
    repo.commit()
    repo.geness("revise", "--note", "검토 의견을 반영한다.")
    answer_card()
    for arguments in ((), ("--all",)):
        repo.clear("report", *arguments, "--output", tmp_path / "report.html")
        shown.append((tmp_path / "report.html").read_text())

    assert '<html lang="ko">' in shown[-1]
    assert english_in("\n".join(shown)) == []
    assert max(map(columns, repo.text("status").split("\n"))) < 80
    documents = "".join(repo.document(name) for name in ("run.md", "verification.md"))
    assert "Attempt 1 failed AC-1." in documents
    assert "습니다" not in documents


def test_only_the_card_depends_on_the_language(drafted):
    asked = drafted.propose(contract())
    drafted.configure('language = "ko"')
    again = drafted.propose(contract())
    assert (again.code, again.card.split("\n")[0]) == (asked.code, "이 계약과 계획을 승인할까요?")
    assert {**again.json, "data": {**again.data, "request": None}} == {
        **asked.json,
        "data": {**asked.data, "request": None},
    }
    drafted.configure()
    assert drafted.geness("status").card == asked.card
    assert drafted.geness("status", env={"LANGUAGE": "ko"}).card == again.card


@pytest.mark.parametrize("value", ['"kr"', '"../ko"', "1"])
def test_an_unknown_language_is_named(repo, value):
    repo.configure(f"language = {value}")
    refused = repo.geness("status")
    assert (refused.codes, "key `language`" in refused.message) == (["invalid_input"], True)
    assert "language" in repo.text("status")
