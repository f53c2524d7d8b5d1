"""The words of Kiro's templates, as patterns. Kiro translates them into the language of the conversation."""

import re

COLON = "[:\uff1a]"
REQUIREMENT = (
    r"(?:requirements?|requisit[oi]s?|requerimientos?|exigences?|anforderung(?:en)?|требовани[еяй]|вимог[аи]|yêu cầu"
    r"|persyaratan|kebutuhan|gereksinim(?:ler)?|wymagani[ea]|požadav(?:ek|ky)|vereisten?|(?:ال)?متطلب(?:ات)?|ข้อกำหนด"
    r"|需求|要件|要求|요구 ?사항)"
)
STORY = re.compile(
    r"(?i)user stor|objective|hist[oó]ria d[eo]|histoire|истори|用户故事|用戶故事|使用者故事|ストーリー|目的|스토리"
)
ACCEPTANCE = re.compile(
    r"(?i)acceptance|aceptaci[oó]n|aceita[cç][aã]o|aceite|acceptation|accettazione|akzeptanz|abnahme|при[её]мк"
    r"|chấp nhận|penerimaan|kabul|akceptacji|[验驗]收|接受[标標条條]|受け?入れ?|(?:수용|인수|승인|수락) ?(?:기준|조건)"
)
ALL = (
    r"(?:all|tod[oa]s(?: [lo]+s)?|tou(?:te)?s(?: les)?|alle|все|tất cả|semua|所有|全部|全ての?|すべての?|全|전체|모든)"
)
SHALL = re.compile(r"(?<![A-Za-z])(?:SHALL|[Ss]hall|MUST)(?![A-Za-z])")

# The three sections of a bugfix. "Unchanged" comes first, since its heading often holds one of the other words too.
BEHAVIOURS = {
    "KEEP": re.compile(r"(?i)(?:unchanged|preserved) behaviou?r|regression prevention|회귀 방지|回[归歸]防|不[变變]"),
    "FIX": re.compile(r"(?i)(?:expected|correct|desired) behaviou?r|기대 ?동작|期待される|[期预預][望期]行[为為]"),
    "BUG": re.compile(r"(?i)(?:current|actual) behaviou?r|현재 ?동작|現在の(?:動作|挙動)|[当當目]前行[为為]"),
}

_DOCUMENT = (
    rf"(?:(?:bug ?fix|do[ck]umen\w{{0,2}}|документ|tài liệu|des?|버그 ?수정|バグ修正|(?:缺陷|bug ?)修[复復]) ?){{0,3}}"
    rf"{REQUIREMENT}"
    r"(?: ?(?:do[ck]ument|spec(?:ification)?|文[档檔件書]|定義書?|[規规]格書?|ドキュメント|문서|정의서|명세서?)){0,2}"
)
# What a title has before or after the feature's name.
TITLE_LABEL = re.compile(
    rf"(?i)^(?:{_DOCUMENT}|bug ?fix)(?: ?[:\uff1a\u2013\u2014] ?| - |$)| ?(?:[:\uff1a\u2013\u2014-] ?)?{_DOCUMENT}$"
)
