"""A request: something that only the user can decide."""

from typing import Literal

from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.values import frozen
from geness.model.wording import phrase

Kind = Literal[
    "contract",
    "plan",
    "adopt",
    "attest",
    "takeover",
    "unblock",
    "reopen",
    "cancel",
    "unconfined",
    "enforce",
    "retire",
    "revise",
    "reword",
]
Answer = Literal["approved", "rejected"]
# In the place of a task's id, for a request about a lesson.
NO_TASK = ""


@frozen
class Request:
    kind: Kind
    code: str
    card: str
    # The criterion to attest, the paths to set aside, the session that asks to take over, a cause, a note or a lesson.
    about: tuple[str, ...] = ()
    answer: Answer | None = None
    note: str = ""
    # Sessions, so that the card goes to the chat that it came from.
    asked_by: str = ""
    shown_to: str = ""

    @property
    def reason(self) -> Reason:
        return Reason(
            Code.APPROVAL_REQUIRED,
            self.code,
            phrase("The {own_kind} card is waiting for an answer.", own_kind=self.kind),
        )

    @property
    def is_about_a_lesson(self) -> bool:
        return self.kind in ("enforce", "retire", "reword")

    @property
    def label(self) -> str:
        """The request's kind and what it is about, fit for a committed document, which never names a session."""
        return self.kind if self.kind in ("takeover", "unconfined") else " ".join([self.kind, *self.about])
