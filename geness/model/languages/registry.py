"""Which language a file is in. A language's module, with its grammar, is imported on first use."""

from importlib import import_module

from geness.model.languages.language import Language

# By a file's suffix: the module, and the `Language` in it.
_LANGUAGES = {
    "py": ("python", "PYTHON"),
    "go": ("go", "GO"),
    "rs": ("rust", "RUST"),
    **dict.fromkeys(("js", "cjs", "mjs", "jsx"), ("javascript", "JAVASCRIPT")),
    **dict.fromkeys(("ts", "cts", "mts"), ("javascript", "TYPESCRIPT")),
    "tsx": ("javascript", "TSX"),
}


def language_of(path: str) -> Language | None:
    module, name = _entry(path)
    found: Language | None = getattr(import_module(f"{__package__}.{module}"), name) if module else None
    return found


def can_share_code(path: str, other: str) -> bool:
    """Whether two files are in one language, or in two that can import each other."""
    return _entry(path)[0] == _entry(other)[0]


def _entry(path: str) -> tuple[str, str]:
    return _LANGUAGES.get(path.rpartition(".")[2], ("", ""))
