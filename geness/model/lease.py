"""The lease: one writer for a task, and only explicit takeover."""

from collections.abc import Iterator

from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.values import frozen
from geness.model.wording import phrase

_WORKER = "/worker-"


@frozen
class Lease:
    holder: str | None = None
    # Rises with each new tenure, so that a result from an earlier one can be told apart.
    epoch: int = 0
    # By a clock that only a restart of the machine sets back.
    renewed_at: float = 0.0

    def is_anothers(self, caller: str) -> bool:
        """Whether another session holds the lease. One that the caller has lent to a worker is still the caller's."""
        return self.holder is not None and caller not in (self.holder, self.holder.rpartition(_WORKER)[0])

    def has_lapsed(self, now: float, grace_seconds: int) -> bool:
        """Whether the holder has not been heard of within the grace period, or since the machine restarted."""
        return not self.renewed_at <= now <= self.renewed_at + grace_seconds

    def held_by(self, caller: str, now: float) -> "Lease":
        return Lease(caller, self.epoch if caller == self.holder else self.epoch + 1, now)

    def released(self) -> "Lease":
        return Lease(None, self.epoch, self.renewed_at)


def worker_of(caller: str, epoch: int) -> str:
    return f"{caller}{_WORKER}{epoch}"


def lease_reasons(lease: Lease, caller: str) -> Iterator[Reason]:
    if lease.holder and lease.is_anothers(caller):
        message = phrase("Another session has the task. Go on there, or take over with `geness resume --takeover`.")
        yield Reason(Code.LEASE_HELD, lease.holder, message)
