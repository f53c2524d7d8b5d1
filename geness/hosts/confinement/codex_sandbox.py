"""The backend that Codex brings with it, `codex sandbox`."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from geness.hosts.confinement.self_test import CannotConfine
from geness.hosts.confinement.stand_ins import absent_paths
from geness.model.confinement.limits import Access, Limits
from geness.model.wording import phrase

_RIGHTS = {Access.NONE: "deny", Access.READ: "read", Access.WRITE: "write"}


@contextmanager
def arguments(limits: Limits) -> Iterator[list[str]]:
    if limits.ports and not limits.network:
        raise CannotConfine(phrase("it cannot open single ports"))
    absent = absent_paths(limits)
    # It gives the folder that it starts in no rights unless that is named.
    paths = {**dict.fromkeys(limits.pinned, Access.WRITE), limits.root: limits.access_at(limits.root), **limits.access}
    table = ", ".join(
        f'{json.dumps(":root" if path == "/" else path, ensure_ascii=False)} = "{_RIGHTS[access]}"'
        for path, access in paths.items()
        if os.path.exists(path) or path in absent
    )
    settings = [f"filesystem={{{table}}}", *(["network.enabled=true"] if limits.network else [])]
    given = (word for setting in settings for word in ("-c", f"permissions.geness.{setting}"))
    yield ["sandbox", *given, "-P", "geness", "-C", limits.root, "--"]
