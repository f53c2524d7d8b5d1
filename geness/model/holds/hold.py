"""What the table needs to know of one kind of hold."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec.card_lines import Line
from geness.model.task import Task


class Verification(NamedTuple):
    """How far one `verify` went."""

    # The criteria that it was about, and those of them that it put to the user.
    wanted: Collection[str]
    asked: Collection[str]
    # By a block, or by a host that is out of service.
    was_cut_short: bool


class Adoption(NamedTuple):
    """How the user can accept what a hold is about, on the card of `geness adopt`."""

    # What the card's code covers, as JSON values. Empty where there is nothing to accept.
    subjects: Callable[[Situation], Iterable[object]]
    lines: Callable[[Situation], Iterable[Line]]
    accepted: Callable[[Situation, Task], Task]


class Hold(NamedTuple):
    """One kind of hold: a row of the table.

    A plain hold sets only the first three fields. It stops `verify` and `done`, and the agent or a worker mends it.
    """

    codes: tuple[Code, ...]
    reasons: Callable[[Situation], Iterable[Reason]]
    # What `next` says while there are reasons. None where `guidance` has steps of its own for them.
    advice: Callable[[Situation], str] | None
    adoption: Adoption | None = None
    # Whether it applies from the contract's approval on, and so is mended before any work.
    precedes_work: bool = False
    stops_verify: Callable[[Reason, Verification], bool] = lambda _reason, _verification: True
    is_notice_of_verify: bool = False
    # Whether another round of a delegated worker could end it, and which of its reasons the worker is given.
    worker_can_mend: bool = True
    tells_worker: Callable[[Reason, Situation], bool] = lambda _reason, _situation: True
