"""Tracks whether a command still holds the lease under which it began to write."""

from geness.model.codes import Code
from geness.model.lease import Lease
from geness.model.result import refusal
from geness.model.wording import phrase


class Writer:
    """Knows the tenure of the lease under which the command began to write.

    A command that never takes the lease, such as the user's answer or a hook, has no tenure that it could lose.
    """

    def __init__(self, session: str) -> None:
        self._session = session
        self.has_turn = False
        self.epoch: int | None = None

    def took(self, lease: Lease) -> None:
        """Notes that the command took the lease.

        It keeps the first tenure, so that losing the lease and taking it again still shows.
        """
        self.epoch = self.epoch or lease.epoch

    def took_back(self, lease: Lease) -> None:
        """Goes on under a new tenure, after a worker had the lease on loan."""
        self.epoch = lease.epoch

    def require_tenure(self, lease: Lease) -> None:
        """Refuses if the lease was taken over or released since the command took it, so that no result is recorded."""
        if self.epoch is not None and (lease.holder, lease.epoch) != (self._session, self.epoch):
            code = Code.LEASE_HELD if lease.holder else Code.LEASE_MISSING
            message = phrase("This session lost the lease while the command ran, so its result was not recorded.")
            raise refusal(code, lease.holder or "lease", message)
