"""Keeps secrets and this machine's paths out of what Geness stores and shows."""

import re
from collections.abc import Iterable, Mapping

MARK = "[REDACTED]"

_SECRET_WORD = r"(?:secrets?|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|signing)[_-]?key)"
_SECRET_NAME = rf"(?i){_SECRET_WORD}(?![a-z])|(?:^|_)(?:key|pass|pat|auth|cookie|dsn)$|_pwd$"
_SHORTEST_SECRET = 6

# Each pattern keeps its first group, which says what the secret was.
_SECRETS = (
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)(?:[^-]|-(?!----END)){0,16000}+",
    r"\b()(?:sk-(?:ant-|proj-|(?=[\w-]{0,60}\d))[\w-]{16,}|[rs]k_(?:live|test)_\w{16,}|gh[pousr]_\w{20,}"
    r"|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}"
    r"|hf_[A-Za-z0-9]{30,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,2000}+\.eyJ[\w-]{8,8000}+\.[\w-]*)",
    r"(?i)(\bbearer +)(?=[\w.~+/=-]{0,80}\d|[\w.~+/=-]{24})[\w.~+/=-]{8,}",
    r"(?i)(\bauthorization[\"']?: *[\"']?(?:basic|token) +)[\w.~+/=-]{8,}",
    r"(://[^\s/:@]{0,200}+:)[^\s/@]{1,500}+(?=@)",
    # A value with no digit is more likely code, such as `token = next_token`, unless it is set like a variable.
    rf"(?i)({_SECRET_WORD}[\"']? ?[:=] ?[\"']?)(?=[^\s\"']{{0,80}}\d)[\w.~+/=!@#$%^&*-]{{8,}}+(?![(\[])",
    r"((?:SECRET|TOKEN|PASSWORD|_KEY)=[\"']?)(?!\$)[\w.~+/=!@#$%^&*-]{8,}+",
)
_SYSTEM_PATH = (
    r"(?<![\w.~:/-])(?:file://)?/(?:home|Users|root|usr|opt|var|tmp|private|mnt|srv|nix|Library)/(?:[^\s/'\":]+/)*+"
)


def secret_values(environment: Mapping[str, str]) -> list[str]:
    """The values of the variables that look secret, and the lines of those that have several."""
    values = {
        piece.strip()
        for name, value in environment.items()
        if re.search(_SECRET_NAME, name)
        for piece in (value, *value.splitlines())
    }
    return sorted((value for value in values if len(value) >= _SHORTEST_SECRET), key=len, reverse=True)


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    for secret in secrets:
        text = text.replace(secret, MARK)
    for pattern in _SECRETS:
        text = re.sub(pattern, rf"\1{MARK}", text)
    return text


def relocate(text: str, places: Mapping[str, str]) -> str:
    """Rewrites known folders, such as the project root, to names that hold on any machine."""
    for folder in sorted(places, key=len, reverse=True):
        if len(folder) > 1:
            text = re.sub(rf"(?<![\w.~-]){re.escape(folder)}(?![\w-]|\.\w)", places[folder], text)
    return text


def without_system_paths(text: str) -> str:
    return re.sub(_SYSTEM_PATH, "…/", text)
