"""Keeps secrets and this machine's paths out of what Geness stores and shows."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import islice

MARK = "[REDACTED]"

_SECRET_WORD = r"(?:secrets?|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|signing)[_-]?key)"
_SECRET_NAME = rf"(?i){_SECRET_WORD}(?![a-z])|(?:^|_)(?:key|pass|pat|auth|cookie|dsn)$|_pwd$"
_SHORTEST_SECRET = 6
_CUT = r"(?:\.\.\.|…)"
# Also as a program quotes it, and as a JUnit report does.
_COLOUR = r"(?:\x1b|\\{1,4}(?:x1[bB]|u001[bB]|033)|#x1B)(?:\[[\d;:]{0,40}[mK]|\(B)"
# A key may follow an escape. Inside a word it needs a run that no word has, or a test's name could pass for one.
_KEY_BOUNDARY = (
    r"(?=[rs]k[-_]|g[hil]|xox|npm_|pypi-|hf_|A[KSI]|eyJ)"
    r"(?:\b|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?!sk-(?!ant-|proj-)|eyJ)(?=[\w-]{0,24}[A-Za-z0-9]{16}))"
)
_KEY_SHAPE = (
    r"(?:sk-(?:ant-|proj-|(?=[\w-]{0,60}\d))[\w-]{16,}|[rs]k_(?:live|test)_\w{16,}|gh[pousr]_\w{20,}"
    r"|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}"
    r"|hf_[A-Za-z0-9]{30,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,2000}+\.eyJ[\w-]{8,8000}+\.[\w-]*)"
)
_KEY = _KEY_BOUNDARY + _KEY_SHAPE
_KEY_START = r"sk-|[rs]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|pypi-|hf_|A[KS]IA|AIza|eyJ"
_WHOLE_KEY = r"(?:gh[pousr]|npm)_\w{36}|github_pat_\w{82}|hf_\w{34}|AIza[\w-]{35}"
_MOST_KEYS_TRACED = 16

_KEY_SIGNS = "sk- k_live_ k_test_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox npm_ pypi- hf_ akia asia aiza eyj"
# Each pattern keeps its first group, which says what the secret was. It is tried only on a text that has one of its
# signs, since most texts have none, and finding that out costs a hundredth as much.
_SECRETS = (
    ("-----begin", r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)(?:[^-]|-(?!----END)){0,16000}+"),
    (
        _KEY_SIGNS,
        rf"\b()(?:sk-(?:ant|proj)-|[rs]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-)[\w-]{{2,200}}+{_CUT}[\w-]*",
    ),
    (_KEY_SIGNS, f"(){_KEY}"),
    ("://", r"(://[^\s/:@]{0,200}+:)[^\s/@]{1,500}+(?=@)"),
)
# These are known by what stands before them, so the next line may have their rest.
_NAMED_VALUES = (
    ("bearer", r"(?i:(\bbearer +))(?=[\w.~+/=-]{0,80}\d|[\w.~+/=-]{24})[\w.~+/=-]{8,}"),
    ("author", r"(?i:(\bauthorization[\"']?: *[\"']?(?:basic|token) +))[\w.~+/=-]{8,}"),
    # A value with no digit is more likely code, such as `token = next_token`, unless it is set like a variable.
    (
        "secret token passw passphrase credent key",
        rf"(?i:({_SECRET_WORD}[\"']? ?[:=] ?[\"']?))(?=[^\s\"']{{0,80}}\d)[\w.~+/=!@#$%^&*-]{{8,}}+(?![(\[])",
    ),
    (
        "secret= token= password= _key=",
        r"((?:SECRET|TOKEN|PASSWORD|_KEY)=[\"']?)(?!\$)[\w.~+/=!@#$%^&*-]{8,}+",
    ),
)
_SYSTEM_PATH = (
    r"(?<![\w.~:/-])(?:file://)?/(?:home|Users|root|usr|opt|var|tmp|private|mnt|srv|nix|Library)/(?:[^\s/'\":]+/)*+"
)


def secret_values(environment: Mapping[str, str]) -> list[str]:
    """Returns each spelling of the values of the variables that look secret, and of each line of such a value."""
    values = {
        piece.strip()
        for name, value in environment.items()
        if re.search(_SECRET_NAME, name)
        for piece in (value, *value.splitlines())
    }
    spelt = {spelling for value in values if len(value) >= _SHORTEST_SECRET for spelling in _spellings(value)}
    return sorted(spelt, key=lambda spelling: (-len(spelling), spelling))


def redact(text: str, secrets: Sequence[str] = ()) -> str:
    """Returns the text with the given secrets, and whatever looks like one, replaced by `MARK`.

    A line keeps its colour codes unless they could be splitting a secret.
    """

    def uncoloured_if_secret(line: str) -> str:
        bare = re.sub(_COLOUR, "", line)
        return bare if bare != line and _redacted(bare, secrets) != bare else line

    if (bare := uncoloured_if_secret(text)) != text:
        is_wrapped = _without_wrapped(bare, secrets) != bare
        text = bare if is_wrapped else "\n".join(map(uncoloured_if_secret, text.split("\n")))
    return _redacted(text, secrets)


def relocate(text: str, places: Mapping[str, str]) -> str:
    """Rewrites known folders, such as the project root, to names that hold on any machine."""
    for folder in sorted(places, key=len, reverse=True):
        if len(folder) > 1:
            text = re.sub(rf"(?<![\w.~-]){re.escape(folder)}(?![\w-]|\.\w)", places[folder], text)
    return text


def without_system_paths(text: str) -> str:
    return re.sub(_SYSTEM_PATH, "…/", text)


def _redacted(text: str, secrets: Sequence[str]) -> str:
    from geness.model.wrapping import WRAPPED_REST

    for secret in secrets:
        text = text.replace(secret, MARK)
    text = _without_wrapped(text, secrets)
    # Test runners shorten a long value to its two ends.
    folded = text.casefold()
    may_be_cut = _has_sign(folded, "... …") and _has_sign(folded, _KEY_SIGNS)
    keys = islice(dict.fromkeys(re.findall(_KEY, text)), _MOST_KEYS_TRACED) if may_be_cut else ()
    for secret in (*secrets, *keys):
        if secret[:_SHORTEST_SECRET] in text:
            text = _without_cut_start(text, secret, MARK)
        if secret[-_SHORTEST_SECRET:] in text:
            text = _without_cut_start(text[::-1], secret[::-1], MARK[::-1])[::-1]
    for signs, pattern in (*_SECRETS, *((signs, value + WRAPPED_REST) for signs, value in _NAMED_VALUES)):
        if _has_sign(folded, signs):
            text = re.sub(pattern, rf"\1{MARK}", text)
    return text


def _without_wrapped(text: str, secrets: Sequence[str]) -> str:
    from geness.model.wrapping import Keys, without_wrapped_keys, without_wrapped_values

    if "\n" not in text:
        return text
    text = without_wrapped_values(text, secrets, MARK)
    return without_wrapped_keys(text, Keys(_KEY_SHAPE, _KEY_BOUNDARY, _KEY_START, _WHOLE_KEY), MARK)


def _has_sign(text: str, signs: str) -> bool:
    return any(sign in text for sign in signs.split())


def _without_cut_start(text: str, secret: str, mark: str) -> str:
    start = rf"{re.escape(secret[:_SHORTEST_SECRET])}.{{0,{min(len(secret), 300)}}}?(?={_CUT})"
    return re.sub(start, lambda found: mark if secret.startswith(found[0]) else found[0], text)


def _spellings(value: str) -> set[str]:
    """Returns how output may spell a value: as it is, in base64, or quoted up to twice, as a test's id in a report."""
    from base64 import b64encode

    raw = value.encode(errors="surrogateescape")
    quoted = {twice for once in _quotings(raw.decode(errors="replace")) for twice in _quotings(once)}
    # Inside a longer text, base64 spells it in one of three ways, and its ends depend on its neighbours.
    inside = {b64encode(raw[skip : len(raw) - (len(raw) - skip) % 3]).decode() for skip in range(3)}
    encoded = {b64encode(raw).decode().rstrip("="), *(part for part in inside if len(part) >= _SHORTEST_SECRET)}
    return {value, *encoded, *quoted}


def _quotings(text: str) -> set[str]:
    from urllib.parse import quote, quote_plus

    escaped = (repr(f'"{text}')[2:-1], repr(f'"{text}'.encode())[3:-1])
    markup = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {
        *(text, text.replace("'", "'\\''"), text.encode("unicode_escape").decode()),
        *(*escaped, *(one.replace("\\'", "'") for one in escaped)),
        *(json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]),
        *(quote(text), quote(text, safe=""), quote_plus(text)),
        *(markup, markup.replace('"', "&quot;")),
    }
