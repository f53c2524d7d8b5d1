import os
import shutil
import time

import pytest
from harness import FILES, Repo, contract, snapshot_of
from hypothesis import given
from hypothesis import strategies as st

from geness.model import scope
from geness.model.boundary.manifest import ABSENT, manifest_of, pack


def tree(repo, **options):
    return repo.clear("hash-tree", **options).data


def strays(repo):
    return repo.geness("check-scope").data["violations"]


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("src", ["src", "src/a/b.py"], ["src2/a", "lib/src/a"]),
        ("./src/", ["src/a"], ["a"]),
        (".", ["a", "a/b"], []),
        ("*.md", ["a.md", ".md", "a.md/b"], ["docs/a.md", "a.mdx"]),
        ("src/?.py", ["src/a.py"], ["src/ab.py", "src/.py"]),
        ("a?b", ["a-b"], ["a/b"]),
        ("**/*.py", ["a.py", "x/y/a.py"], ["a.pyc"]),
        ("src/**", ["src/a", "src/a/b"], ["srcs/a"]),
        ("src/**/test", ["src/test", "src/a/b/test/c"], ["src/attest"]),
        ("src/**.py", ["src/a.py", "src/a/b.py"], ["a.py"]),
        ("app/[id]/page.tsx", ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
        ("a+(b).{c}", ["a+(b).{c}"], ["aab.c"]),
        ("*a" * 30 + "b", [], ["a" * 200]),
        ("", [], ["a"]),
    ],
)
def test_patterns(pattern, inside, outside):
    assert [path for path in inside + outside if scope.matches([pattern], path)] == inside


@given(st.lists(st.text("ab[.한", min_size=1).filter(lambda name: name.strip(".")), min_size=1, max_size=4))
def test_a_path_is_covered_by_each_folder_above_it_and_forbidden_wins(names):
    path = "/".join(names)
    for end in range(1, len(names) + 1):
        assert scope.in_scope(["/".join(names[:end])], [], path)
        assert not scope.in_scope(["**"], ["/".join(names[:end])], path)


@pytest.mark.parametrize("has_task", [False, True])
def test_staging_committing_and_touching_do_not_change_the_tree(repo, has_task):
    if has_task:
        repo.start()
    repo.write("src/new.txt", "x")
    (repo.path / "README.md").unlink()
    before = tree(repo)
    assert before["files"] == 4
    repo.git("add", "--all")
    assert tree(repo) == before
    repo.commit()
    os.utime(repo.path / "src/app.txt", (0, 0))
    assert tree(repo, env={"GIT_DIR": "/nowhere", "GIT_INDEX_FILE": "/nowhere"}) == before


def test_the_cache_sees_a_same_size_edit_with_its_mtime_restored_and_survives_damage(repo):
    time.sleep(2.1)
    before, file = tree(repo), repo.path / "src/app.txt"
    (cache,) = repo.stored("cache/*")
    status = file.stat()
    file.write_text("BROKEN\n")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    after = tree(repo)
    assert after != before
    cache.write_bytes(cache.read_bytes()[:-9] + b"garbage!!")
    assert tree(repo) == after


def test_a_warm_cache_gives_what_a_cold_one_does_when_files_come_and_go(tmp_path):
    repo = Repo.create(tmp_path, FILES | {f"many/{number:03}": str(number) for number in range(400)})
    time.sleep(2.1)
    for change in ("many/000a", "many/200", "a"):
        tree(repo)
        repo.write(change, "x")
        repo.commit()
        assert tree(repo) == tree(repo, env={"GENESS_HOME": str(tmp_path / "cold" / change)})
    before = tree(repo)
    repo.start()
    assert tree(repo) == before
    repo.write("many/398", "x")
    (repo.path / "many/127").unlink()
    assert strays(repo) == ["many/127", "many/398"]


CONTENTS = st.dictionaries(st.text("ab/", min_size=1, max_size=3), st.sampled_from(["f" * 65, "x" * 65, ABSENT]))


@given(CONTENTS, CONTENTS)
def test_a_manifest_changes_as_a_dict_would(files, difference):
    manifest = manifest_of(sorted(files), b"".join(pack(files[path]) for path in sorted(files)))
    expected = {path: content for path, content in (files | difference).items() if content}
    assert list(manifest.changed_by(difference).items()) == sorted(expected.items())


def test_geness_never_writes_to_git(repo):
    repo.write("billing/rates.txt", "dirty\n")
    os.utime(repo.path / "README.md", (0, 0))
    before = snapshot_of(repo.path / ".git")
    repo.start()
    repo.fix()
    repo.complete()
    assert snapshot_of(repo.path / ".git") == before


@pytest.mark.parametrize("way", [".git/info/exclude", ".gitignore", "billing/.gitignore", "../user/.config/git/ignore"])
def test_a_new_ignore_rule_does_not_hide_a_stray(running, way):
    running.write(way, "hidden.txt\n.gitignore\n")
    running.write("billing/hidden.txt", "x")
    assert "billing/hidden.txt" in strays(running)


def test_the_baselines_rules_still_apply_once_they_are_tampered_with(tmp_path):
    rules = {".gitignore": "*.log\n/top\n", "a [1]/.gitignore": "!keep.log\n/here\nout/\n# note\n"}
    repo = Repo.create(tmp_path, FILES | rules)
    repo.start()
    repo.write(".git/info/exclude", "*\n")
    ignored = ["x.log", "top", "a [1]/here", "a [1]/b/out/x", "a [1]/y.log", "keep.log"]
    seen = ["a [1]/b/here", "a [1]/b/keep.log", "billing/top", "out/x"]
    for path in ignored + seen:
        repo.write(path, "x")
    assert strays(repo) == seen


def test_an_ignore_rule_edited_inside_the_scope_counts(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, ".gitignore": "old/\nexample.env\n", "old/kept.txt": "x"})
    repo.start(contract(allowed_scope=["src", ".gitignore"]))
    repo.write(".gitignore", "coverage/\n")
    repo.write("coverage/index.html", "x")
    repo.write("src/example.env", "x")
    assert repo.clear("check-scope").data["changed"] == [".gitignore", "src/example.env"]


def test_an_ignore_rule_inside_the_scope_cannot_hide_itself(verified):
    verified.write("src/extra/.gitignore", "*\n")
    assert verified.clear("check-scope").data["changed"] == ["src/app.txt", "src/extra/.gitignore"]
    assert verified.geness("done").codes == ["evidence_stale"]


def test_force_adding_or_unstaging_changes_nothing(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, ".gitignore": "*.log\n", "kept.log": "x", "out/.gitignore": "*\n"})
    repo.git("add", "--force", "kept.log")
    repo.start()
    before = tree(repo)
    repo.write("debug.log", "x")
    repo.git("add", "--force", "debug.log")
    repo.git("rm", "--quiet", "--cached", "kept.log")
    shutil.rmtree(repo.path / "out")
    assert tree(repo) == before
    repo.write("kept.log", "changed")
    assert strays(repo) == ["kept.log"]


def test_an_ignored_file_is_guarded_when_it_is_forbidden(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, ".gitignore": ".env*\n", ".env": "KEY=swordfish\n", ".env.other": ""})
    repo.start(contract(forbidden_scope=[".env", "**/.env.new", "src/vendor"]))
    repo.write(".env.other", "free")
    assert strays(repo) == []
    for path in (".env", "new/.env.new", "src/vendor/x"):
        repo.write(path, "changed")
    assert strays(repo) == [".env", "new/.env.new", "src/vendor/x"]
    (repo.path / ".env").unlink()
    assert ".env" in strays(repo)
    assert not any(b"swordfish" in content for content in snapshot_of(repo.home).values())


def test_caches_environments_and_placeholders_are_left_out(running):
    before = tree(running)
    for path in (
        "a/__pycache__/b.pyc",
        ".DS_Store",
        "env/pyvenv.cfg",
        "env/bin/python",
        "env/lib/x.py",
        "node_modules/a/b.js",
    ):
        running.write(path, "x")
    running.write(".mypy_cache/.gitignore", "*\n")
    running.write(".bashrc", "")
    running.write(".claude/settings.local.json", "{}")
    running.write(".claude/settings.json", "")
    assert tree(running) == before
    for path in (".bashrc", "billing/pyvenv.cfg", "billing/bin/python"):
        running.write(path, "x")
    assert strays(running) == [".bashrc", "billing/bin/python", "billing/pyvenv.cfg"]


def test_the_rest_of_the_geness_folder_is_outside_every_scope(repo):
    repo.start(contract(allowed_scope=["**", ".geness"]))
    repo.write(".geness/extra.toml", "x")
    repo.write(f"{repo.dir}/notes.md", "x")
    assert strays(repo) == [".geness/extra.toml"]


def test_a_home_inside_the_repository_is_left_out(repo):
    repo.home = repo.path / "state"
    repo.environment["GENESS_HOME"] = str(repo.home)
    repo.configure()
    repo.start()
    repo.fix()
    repo.complete()


def test_links_odd_files_and_odd_names(running):
    (running.path / "src/link").symlink_to("../billing")
    running.write("src/link/rates.txt", "through the link\n")
    os.mkfifo(running.path / "pipe")
    running.write("new\nline", "x")
    running.write(os.fsdecode(b"caf\xe9"), "x")
    assert strays(running) == ["billing/rates.txt", "caf\udce9", "new\nline"]
    assert "new\\nline" in running.geness("adopt").card
    running.approve(running.geness("adopt"))
    running.fix()
    running.complete()


def test_a_folder_replaced_by_a_link_is_a_change(running):
    shutil.move(running.path / "billing", running.base / "billing")
    (running.path / "billing").symlink_to(running.base / "billing")
    assert strays(running) == ["billing", "billing/rates.txt"]


def test_a_nested_repository_hides_nothing(running):
    running.git("init", "--quiet", "nested")
    running.write("nested/x", "x")
    running.write("nested/.git/info/exclude", "*\n")
    assert strays(running) == ["nested/x"]


def test_narrowing_and_widening_a_sparse_checkout(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, "docs/a.md": "x", "docs/.gitignore": "*.tmp\n"})
    repo.git("sparse-checkout", "set", "src", ".geness", "billing")
    repo.start()
    repo.git("sparse-checkout", "set", "src", ".geness", "docs")
    repo.write("docs/b.tmp", "x")
    assert strays(repo) == []
    repo.write("docs/a.md", "changed")
    assert strays(repo) == ["docs/a.md"]


def test_telling_git_to_look_away_hides_nothing(running):
    running.git("update-index", "--skip-worktree", "README.md")
    running.git("update-index", "--assume-unchanged", "billing/rates.txt")
    (running.path / "README.md").unlink()
    running.write("billing/rates.txt", "0\n")
    assert strays(running) == ["README.md", "billing/rates.txt"]


def test_the_write_rule(repo):
    def codes(*paths, **options):
        return repo.geness("check-write", *paths, **options).codes

    assert (codes("anything"), codes(repo.home / "config.toml")) == ([], ["out_of_scope"])
    repo.clear("brief", "start", "--quick", "Fix the app")
    assert (codes(repo.spec), codes("src/app.txt")) == ([], ["wrong_state"])
    repo.approve(repo.propose(contract(forbidden_scope=["src/secret"])))
    repo.clear("impl")
    (repo.path / "src/link").symlink_to("../billing")
    other = Repo.create(repo.base, name="other", setup=False)
    assert codes("src/app.txt", repo.path / "src/new/file", repo.base / "scratch.txt") == []
    shut = [
        "src/../README.md",
        "src/link/rates.txt",
        "src/secret/a",
        "src/.git/config",
        ".geness/project.json",
        other.path / "a",
        "/etc/x",
    ]
    assert codes(*shut) == ["out_of_scope"] * len(shut)
    assert codes("src/app.txt", "/etc/x", session="other") == ["lease_held"]
    repo.write(repo.spec, "no block")
    assert (codes("src/app.txt"), codes(repo.spec)) == (["contract_changed"], [])
    repo.clear("release-lease")
    assert codes("src/app.txt") == ["lease_missing"]
