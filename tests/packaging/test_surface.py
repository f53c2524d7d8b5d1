"""What each release offered to scripts is still offered. The surface may grow, and nothing here can make it shrink."""

import hashlib

import pytest
from surface import PARTS, RELEASED

# A stored surface never changes. `scripts/freeze` adds that of a new release.
DIGESTS = {"0.1.0": "16cc09ad1d167ef1", "0.2.0": "3f40388618296bac"}
RELEASES = sorted(folder.name for folder in RELEASED.iterdir() if folder.is_dir())


def promised(release, part):
    return (RELEASED / release / f"{part}.txt").read_text().splitlines()


def test_no_stored_surface_was_edited():
    def digest(release):
        return hashlib.sha256(b"".join(file.read_bytes() for file in sorted((RELEASED / release).glob("*.txt"))))

    assert {release: digest(release).hexdigest()[:16] for release in RELEASES} == DIGESTS


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("part", PARTS)
def test_all_that_was_offered_is_still_there(part, release):
    offered = set(PARTS[part]())
    # What was required may become optional.
    offered |= {line.replace(" optional", " required") for line in offered}
    assert [line for line in promised(release, part) if line not in offered] == []


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("part", ["arguments_and_flags", "mcp_tools"])
def test_no_released_command_or_tool_needs_a_new_argument(part, release):
    old = promised(release, part)
    released = {line.rsplit(" ", 2)[0] for line in old}
    needed = (line for line in PARTS[part]() if line.endswith(" required"))
    assert [line for line in needed if line.rsplit(" ", 2)[0] in released and line not in old] == []
