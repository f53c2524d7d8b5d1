"""Where the hosts keep things. Standard library only, because the hook uses it."""

import os
from collections.abc import Iterator, Mapping

from geness.hosts.common import user_home
from geness.hosts.registry import KNOWN, host_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from geness.hosts.interface import Host

_CREDENTIALS = ".ssh .gnupg .aws .azure .kube .docker .config/gcloud .config/gh .netrc .git-credentials .npmrc .pypirc"


def host_home(host: str, environment: Mapping[str, str]) -> str:
    return host_named(host).home(environment)


def is_hook_setting(path: str, environment: Mapping[str, str]) -> bool:
    """Whether a change at this resolved path could turn a hook off. Removing a host's whole folder would too."""
    return any(path.endswith(f"/{name}") for host in KNOWN for name in host.project_settings) or any(
        not inside or inside.partition("/")[0] in host.settings for host, inside in _in_homes(path, environment)
    )


def is_hosts_note(path: str, environment: Mapping[str, str]) -> bool:
    return any(host.is_note(inside) for host, inside in _in_homes(path, environment))


def is_free(path: str, root: str, environment: Mapping[str, str]) -> bool:
    """Whether a host keeps its own notes at this resolved path, in its home or in the project."""
    if path.startswith(f"{root}/"):
        return path.startswith(tuple(f"{root}/{start}" for host in KNOWN for start in host.project_notes))
    return is_hosts_note(path, environment)


def credentials(environment: Mapping[str, str]) -> list[str]:
    own = (f"{host.home(environment)}/{name}" for host in KNOWN for name in host.credentials)
    return [*(os.path.realpath(f"{user_home(environment)}/{name}") for name in _CREDENTIALS.split()), *own]


def _in_homes(path: str, environment: Mapping[str, str]) -> "Iterator[tuple[Host, str]]":
    """Yields each host whose folder has the path, with the rest of the path."""
    for host in KNOWN:
        if f"{path}/".startswith(home := f"{host.home(environment)}/"):
            yield host, path[len(home) :]
