"""The record of an approval."""

from geness.model.values import frozen


@frozen
class Receipt:
    digest: str
    profile: str
    revision: int
    actor: str
    channel: str
    time: str
