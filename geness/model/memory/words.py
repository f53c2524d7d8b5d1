"""Text as terms for FTS5. Its tokenisers cannot split Korean, so runs of Hangul become pairs of syllables."""

import re
import unicodedata

_LONGEST_QUERY = 64
# Grammar, and what any request or any lesson might say.
_EMPTY_WORDS = frozenset(
    "a about add after again all also an and any are as at be because been before but by can change could did do "
    "does each every fix for from get had has have how i if in into is it its just let like make may me more must my "
    "need needs never new no not of off on once one only or other our out please s should so some src t than that "
    "the their them then there these they this to up us use want wants was we were what when where which who why "
    "will with would you your anything aren cannot couldn didn doesn don even everything give go isn ll look looks "
    "people re really someone something sometimes still stuff take takes thing ve very wasn won "
    "것 게 그 및 더 때 수 안 좀 잘 할 한 해 줘 너무 고쳐 고쳐줘 만들어 만들어줘 주세요 싶어 싶어요 있게 있다 없다 "
    "않는다 된다 돼요 한다 합니다 해요 해야 해줘 해주세요 추가 수정 기능 문제".split()
)
_ENDING = (
    "(?<=.)(?:해주세요|해줘|합니다|됩니다|입니다|하려면|에서는|에서도|으로만|한테만|한다|된다|하면|하고|하는|하지|해야"
    "|하는지|주세요|주고|다고|대요|는데|해요|에서|에게|한테|으로|부터|까지|에는|마다|처럼|[은는을를에])$|(?<=..)[이가의로와과도만할된해]$"
)


def words_of(text: str) -> list[list[str]]:
    """Returns the terms of each meaningful word. A term is only letters and digits, so it is never query syntax."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", text)).lower()
    words = []
    for word in re.findall(r"[가-힣]+|[^\W_가-힣]+", text):
        is_hangul = "가" <= word[0] <= "힣"
        bare = re.sub(_ENDING, "", word) if is_hangul else word
        if word not in _EMPTY_WORDS and bare not in _EMPTY_WORDS:
            words.append([bare[at : at + 2] for at in range(max(len(bare) - 1, 1))] if is_hangul else [bare])
    return words


def indexed(text: str) -> str:
    return " ".join(term for word in words_of(text) for term in word)


def query_words(text: str) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(tuple(word[:16]) for word in words_of(text[:20_000])))[:_LONGEST_QUERY]
