"""Choosing the program that confines: the first that is there, passes its self-test, and starts."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

from geness.hosts.confinement import bubblewrap, codex_sandbox, seatbelt
from geness.hosts.confinement.self_test import CannotConfine, require_start, self_test
from geness.hosts.confinement.stand_ins import leaving_no_stand_in
from geness.model.codes import Code
from geness.model.confinement.limits import Limits
from geness.model.result import Next, Refusal, refusal
from geness.model.wording import phrase


class Backend(NamedTuple):
    # Its program, by name or by path.
    name: str
    # Gives the words between the program and the command. It raises CannotConfine for limits that it cannot keep.
    arguments: Callable[[Limits], AbstractContextManager[list[str]]]
    # From why it failed: what the user can do about that, if anything is known.
    remedy: Callable[[str], str] = lambda _: ""
    how_to_install: str = ""


class Started(NamedTuple):
    program: str
    wrapper: list[str]


class NoBackend(Refusal):
    def __init__(self, cause: str) -> None:
        message = phrase("Checks must run confined here, and cannot. {own_cause}", own_cause=cause)
        way_out = Next("user", "geness doctor", cause)
        super().__init__(refusal(Code.CONFINEMENT_UNAVAILABLE, "confinement", message, way_out).result)
        self.cause = cause


BUBBLEWRAP = Backend("bwrap", bubblewrap.arguments, bubblewrap.remedy, phrase("Install the package `bubblewrap`."))
SEATBELT = Backend(seatbelt.PROGRAM, seatbelt.arguments)
# The last resort, since a check cannot even use its own loopback in it.
CODEX = Backend("codex", codex_sandbox.arguments)
BACKENDS = (SEATBELT if sys.platform == "darwin" else BUBBLEWRAP, CODEX)


@contextmanager
def within(
    limits: Limits,
    environment: Mapping[str, str],
    find: Callable[[str], str | None],
    trusted_path: str,
    backends: Sequence[Backend] = BACKENDS,
) -> Iterator[Started]:
    """Gives the first backend that works here, with the words that run a command within the limits.

    `find` gives a program's path from its name. If no backend works, raises NoBackend with the cause for each.
    """
    causes, remedies = [], []
    for backend in backends:
        program = backend.name if os.path.isabs(backend.name) else find(backend.name)
        if program is None:
            causes.append(phrase("{name}: it is not installed.", name=backend.name))
            remedies.append(backend.how_to_install)
            continue
        with ExitStack() as held:
            try:
                wrap = partial(_wrapper, backend, program, trusted_path, environment.get("PATH", ""))
                self_test(wrap, environment)
                wrapper = held.enter_context(wrap(limits))
                require_start(wrapper, limits.root, environment)
            except CannotConfine as failure:
                causes.append(phrase("{name}: {own_cause}.", name=backend.name, own_cause=str(failure).rstrip(".")))
                remedies.append(backend.remedy(str(failure)))
                continue
            yield Started(program, wrapper)
            return
    raise NoBackend(" ".join(filter(None, (*causes, *remedies))))


@contextmanager
def _wrapper(backend: Backend, program: str, trusted_path: str, path: str, limits: Limits) -> Iterator[list[str]]:
    with leaving_no_stand_in(limits), backend.arguments(limits) as arguments:
        # The program may itself look one up, as npm's `codex` does `node`.
        yield ["/usr/bin/env", f"PATH={trusted_path}", program, *arguments, "/usr/bin/env", f"PATH={path}"]
