"""The places that every confined check is kept from, whatever the settings and the contract say."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from geness.hosts.common import user_home
from geness.hosts.places import credentials
from geness.hosts.registry import KNOWN
from geness.model.confinement.limits import Places

# What a later, unconfined program would obey.
_PROJECT_FOLDERS = (".git", ".geness", *(folder for host in KNOWN for folder in host.project_folders))
PROJECT_FILES = tuple(file for host in KNOWN for file in host.project_files)
_START_FILES = ".gitconfig .config/git .profile .bashrc .bash_profile .zshrc .zshenv .zprofile .config/fish".split()


def guarded_places(
    root: Path, temporary: Sequence[str], protected: Iterable[Path | str], environment: Mapping[str, str]
) -> Places:
    home = user_home(environment)
    in_project = (root / name for name in (*_PROJECT_FOLDERS, *PROJECT_FILES))
    of_hosts = (host.home(environment) for host in KNOWN)
    in_home = (f"{home}/{name}" for name in _START_FILES)
    return Places(
        os.path.realpath(root),
        home,
        resolved(filter(os.path.isdir, temporary)),
        protected=resolved((*protected, *in_project, *of_hosts, *filter(os.path.exists, in_home))),
        secret=resolved(credentials(environment)),
    )


def resolved(paths: Iterable[Path | str]) -> list[str]:
    return list(dict.fromkeys(os.path.realpath(str(path)) for path in paths))
