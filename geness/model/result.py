"""What every command answers: its data, every reason against it, and what to do next."""

from collections.abc import Iterable
from typing import Generic, Literal, Self, TypeVar

from attrs import evolve

from geness.model.codes import Code
from geness.model.values import frozen

Data = TypeVar("Data", covariant=True)


@frozen
class Reason:
    code: Code
    subject: str
    message: str


@frozen
class Next:
    actor: Literal["agent", "user"]
    run: str
    do: str | None = None


@frozen
class Result(Generic[Data]):
    data: Data
    reasons: tuple[Reason, ...] = ()
    notices: tuple[Reason, ...] = ()
    # Left empty, it is filled in from the task's situation.
    next: tuple[Next, ...] = ()

    def require(self) -> Data:
        """Returns the data of a clear result. For any other it raises `Refusal`, which ends the command."""
        if self.reasons:
            raise Refusal(self)
        return self.data

    def noting(self, *notices: Reason) -> Self:
        return evolve(self, notices=(*notices, *self.notices))


class Refusal(Exception):
    """Ends a command with a result. The codes of its reasons make it a HOLD or an ERROR."""

    def __init__(self, result: Result[object]) -> None:
        super().__init__("; ".join(reason.message for reason in result.reasons))
        self.result = result


def refusal(code: Code, subject: str, message: str, *way_out: Next) -> Refusal:
    return Refusal(Result(None, (Reason(code, subject, message),), next=way_out))


def require_none(reasons: Iterable[Reason]) -> None:
    Result(None, tuple(reasons)).require()


def unchanged(subject: str, message: str) -> Reason:
    """Returns the notice of a command that found nothing left to do."""
    return Reason(Code.UNCHANGED, subject, message)
