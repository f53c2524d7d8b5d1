"""The reviewer's side: a fresh clone, on a machine where Geness has no home."""

import itertools

from harness import Repo

_NUMBERS = itertools.count()


def clone_of(repo, *options):
    place = repo.base / f"ci-{next(_NUMBERS)}"
    place.mkdir()
    clone = Repo(place / "clone", place)
    # Below a file, so that no home can be made either.
    (place / "none").touch()
    clone.environment |= {"HOME": str(place / "none"), "GENESS_HOME": str(place / "none/home")}
    repo.git("clone", "--quiet", *options, f"file://{repo.git('rev-parse', '--show-toplevel')}", clone.path)
    return clone


def audit(repo, *arguments):
    if repo.git("status", "--porcelain"):
        repo.commit()
    return clone_of(repo).geness("audit", "--base", "origin/main", *arguments)


def told(outcome, code):
    return {row["subject"]: row["message"] for row in outcome.json["notices"] if row["code"] == code}
