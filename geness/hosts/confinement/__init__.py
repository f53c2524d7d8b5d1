"""Puts each check in a sandbox. `geness verify` runs outside the agent's own, but a check is the agent's code."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from geness.hosts.confinement.backends import within
from geness.hosts.confinement.guarded import guarded_places
from geness.model.confinement.limits import Limits, access_in


class Bounds(NamedTuple):
    root: Path
    temporary: Sequence[str]
    # Read-only even where they lie in the project or a temporary folder.
    protected: Sequence[Path]
    trusted_path: str


@contextmanager
def confined(bounds: Bounds, environment: Mapping[str, str], find: Callable[[str], str | None]) -> Iterator[list[str]]:
    """Gives the words to put before a command, which then has these bounds and no setting or grant besides."""
    places = guarded_places(bounds.root, bounds.temporary, bounds.protected, environment)
    with within(Limits(places.root, access_in(places)), environment, find, bounds.trusted_path) as started:
        yield started.wrapper
