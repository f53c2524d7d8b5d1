"""A large tree is looked at by several processes, with the result that one would give."""

import os
import threading
from array import array

import pytest

from geness.worktree import hashing


def refuse():
    raise BlockingIOError


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("can_fork", [True, False])
def test_files_shared_out_to_forks_have_the_same_keys_and_contents(tmp_path, monkeypatch, can_fork):
    def look():
        hasher = hashing.Hasher(tmp_path, array("q"), b"")
        return hasher.packed([*paths, "missing"]), hasher.keys

    paths, forks, fork = [f"{number}.txt" for number in range(20)], [], os.fork if can_fork else refuse
    for path in paths:
        (tmp_path / path).write_text(path)
    monkeypatch.setattr(hashing, "_SETTLED_NS", -(10**9))
    alone = look()
    monkeypatch.setattr(hashing, "_FILES_FOR_A_CORE", 2)
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    assert (look(), len(forks), len(set(alone[1]))) == (alone, 3, 21)
