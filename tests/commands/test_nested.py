"""A repository inside an ignored folder is part of the tree."""

import json

import pytest
from faults import query
from harness import FILES, Repo, contract, criterion

from geness.model.spec.digest import digest_of_bytes

CORE = contract(criterion(command="grep fixed parts/core/code.txt"), allowed_scope=["parts/core"])


def add_repository(repo, folder):
    repo.write(f"{folder}/code.txt", "broken\n")
    inner = repo.at(repo.path / folder)
    inner.git("init", "--quiet")
    inner.commit()


@pytest.fixture
def parts(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, ".gitignore": "parts/\nbuild/\nmade/\n"})
    for folder in ("parts/core", "parts/api"):
        add_repository(repo, folder)
    return repo


def test_an_edit_in_another_ignored_repository_holds(parts):
    parts.git("switch", "--quiet", "--create", "work")
    parts.start(CORE)
    for name in ("core", "api"):
        parts.write(f"parts/{name}/code.txt", "fixed\n")
    held = parts.geness("verify")
    assert (held.codes, held.subjects) == (["out_of_scope"], ["parts/api/code.txt"])
    parts.at(parts.path / "parts/api").git("restore", ".")
    parts.clear("verify")
    assert parts.clear("done").data["changed"] == ["parts/core/code.txt"]
    parts.commit()
    assert "not_audited" in parts.clear("audit", "--base", "main").notices


def test_one_that_is_made_during_the_task_counts_too(parts):
    parts.start(CORE)
    add_repository(parts, "parts/deep/new")
    assert parts.clear("status").data["changed"] == ["parts/deep/new/code.txt"]


def test_dependencies_builds_and_generated_folders_stay_out(parts):
    folders = ("build/dependency", "parts/node_modules/package", "parts/vendor/library", "made/site")
    for folder in folders:
        add_repository(parts, folder)
    parts.start({**CORE, "execution": {**CORE["execution"], "generated": ["made"]}})
    for folder in folders:
        parts.write(f"{folder}/code.txt", "changed\n")
        parts.write(f"{folder}/new.txt", "new\n")
    assert parts.clear("status").data["changed"] == []


def test_a_task_under_way_keeps_its_tree(parts):
    (parts.path / "parts").rename(parts.base / "parts")
    parts.write("parts/note.txt", "x")
    parts.start()
    # As release 0.1.0 wrote it.
    (stored,) = parts.stored("tasks/*/baseline-*")
    header, rest = stored.read_bytes().split(b"\n", 1)
    fields = json.loads(header)
    del fields["baseline"]["ignored_folders"], fields["baseline"]["ignored_repositories"]
    older = json.dumps(fields).encode() + b"\n" + rest
    digest = digest_of_bytes(older)
    stored.with_name(f"baseline-{digest[7:19]}").write_bytes(older)
    query(parts.stored("state.sqlite")[0], "UPDATE tasks SET body = json_set(body, '$.baseline_digest', ?)", digest)
    (parts.base / "parts/api").rename(parts.path / "parts/api")
    parts.fix()
    assert parts.clear("status").data["changed"] == ["src/app.txt"]
