"""One sign of a shortcut, as a hold, a notice or a card tells of it."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable

from attrs import evolve

from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.values import frozen
from geness.model.wording import phrase

_WAY_OUT = phrase("Do the real work. If this is what the task needs, run `geness adopt` to ask for approval.")


@frozen
class Sign:
    path: str
    # 0 where it is about the whole file.
    line: int
    # What was seen, as the rest of a sentence that starts with the place.
    what: str
    code: str = ""
    # A weaker sign is only a notice for the reviewer.
    holds: bool = True
    # What adopting it covers: this code in this file, on any line and in any layout.
    key: str = ""

    @property
    def subject(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def identity(self) -> tuple[str, str]:
        """What a sign is known by in another version of the code, which a formatter may have been over."""
        return self.what, re.sub(r"""[\s"'`,;]""", "", self.code)

    @property
    def sentence(self) -> str:
        return phrase("`{subject}` {own_what}.", subject=self.subject, own_what=self.what)

    def finished(self, redacted: Callable[[str], str]) -> "Sign":
        """Returns the sign with its key set and its code redacted.

        The key is taken before any secret is hidden, so that it is the same in an audit.
        """
        key = hashlib.sha256(repr((self.path, "".join(self.code.split()))).encode()).hexdigest()[:24]
        return evolve(self, code=redacted(self.code), key=key)

    @property
    def reason(self) -> Reason:
        if self.holds:
            return Reason(Code.SHORTCUT, self.subject, f"{self.sentence} {_WAY_OUT}\n{self.code}".rstrip())
        return Reason(Code.POSSIBLE_SHORTCUT, self.subject, f"{self.sentence}\n{self.code}".rstrip())


@frozen
class Signs:
    # A digest of what was searched: the tree, the contract and the artifacts.
    basis: str = ""
    found: tuple[Sign, ...] = ()


def holding(signs: Iterable[Sign], adopted: Collection[str]) -> list[Sign]:
    return [sign for sign in signs if sign.holds and sign.key not in adopted]


def says_nothing(content: str) -> bool:
    """Whether an artifact's text is white space, or only headings and words that stand in for the text."""
    stand_in = (
        r"(?i)[\W_]*(?:todo|tbd|tbc|fixme|coming soon|lorem ipsum|placeholder"
        r"|to be (?:written|done|added)|\w+ to (?:follow|come)\W*$)(?!\w)"
    )
    lines = [line for line in content.split("\n") if line.strip()]
    said = [line for line in lines if not re.match(r"#+ |[-=~]+\s*$", line)]
    return not lines or (bool(said) and all(re.match(stand_in, line) for line in said))


def empty_artifacts(blank: Iterable[str]) -> list[Sign]:
    """Returns a sign for each of the `blank` artifacts, except marker files, which do their job by being there."""
    markers = ("py.typed", "__init__.py", ".gitkeep", ".keep", ".nojekyll", ".stamp", ".done", ".lock")
    return [
        Sign(path, 0, phrase("is an artifact of the contract, and is empty or only a placeholder"))
        for path in blank
        if not path.endswith(markers)
    ]
