"""What a report tells, what it keeps out, and where it may be written."""

import html
import os
import re

import pytest
from attrs import evolve
from harness import Repo, contract, criterion, manual, snapshot_of, step
from markdown_it import MarkdownIt

from geness.features.report import review as parts
from geness.features.report.cleaning import cleaned
from geness.features.report.diffs import diff
from geness.features.report.pull_request import MOST_CHARACTERS, board_markdown, prose, review_markdown
from geness.model.checks.evidence import Verdict
from geness.model.lifecycle import State

RENDER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
MARKUP = '</pre></details></svg><img src=x onerror=alert(1)> "] ``` | [a](b) ~~c~~ {{ 7*7 }} \x1b[31m\u202e'


def markdown(repo, *arguments, **options):
    return repo.clear("report", *arguments, **options).data["markdown"]


def page(repo, *arguments, **options):
    repo.clear("report", "--output", repo.base / "report.html", *arguments, **options)
    return (repo.base / "report.html").read_text()


def part(text, heading):
    return text.split(f"### {heading}\n")[1].split("\n### ")[0]


def titles(text):
    return re.findall(r"(?m)^- \*\*(.*?)\.\*\*", part(text, "For you to judge"))


def test_a_completed_task_shows_its_verdict_attempts_diff_and_both_runs(repo):
    repo.start(contract(criterion(command="cat src/app.txt; grep -q fixed src/app.txt")))
    repo.write("src/app.txt", "nearly\n")
    repo.geness("verify")
    repo.fix()
    repo.complete()
    before = snapshot_of(repo.path)
    text = markdown(repo)
    assert "## Completed: Fix the app\n\n**1 of 1 required criterion passed** · 1 file changed · 2 attempts" in text
    assert titles(text) == ["No interview", "Approved by a script"]
    assert re.search(r"(?s)Without the work: failed.*\nbroken\n.*With the work: passed.*\nfixed\n", text)
    assert re.search(r"(?s)Attempt 1 failed AC-1.*nearly.*Attempt 2 passed", text)
    assert "```diff\n@@ -1,1 +1,1 @@\n-broken\n+fixed\n```" in text
    assert "c0 --> s0\n  s0 --> f0" in text
    assert repo.text("report") == text
    repo.clear("report", "--output", repo.base / "pr.MD")
    assert (repo.base / "pr.MD").read_text() == text
    assert snapshot_of(repo.path) == before


def test_an_unfinished_task_never_reads_as_done(drafted):
    assert "a draft that the user has not approved" in markdown(drafted)
    assert "Not completed" in page(drafted)
    drafted.approve(drafted.propose())
    drafted.clear("impl")
    drafted.fix()
    drafted.clear("verify")
    assert "`geness done` has not been run" in markdown(drafted)
    drafted.write("billing/rates.txt", "11\n")
    text = markdown(drafted)
    assert "## Not completed: Fix the app\n\n**0 of 1" in text
    assert "`billing/rates.txt` is outside the scope" in part(text, "What holds it")
    assert "no longer counts" in part(text, "Evidence")
    drafted.approve(drafted.geness("cancel"))
    assert "## Cancelled" in markdown(drafted)


def test_everything_that_rests_on_someones_word_is_put_to_the_reviewer(tmp_path):
    files = {"src/app.txt": "broken\n", "tests/test_a.py": "def test_a():\n    assert 1 == 1\n", "old.txt": "1\n"}
    repo = Repo.create(tmp_path, files)
    repo.write("old.txt", "2\n")
    repo.clear("brief", "start", "--quick", "Fix the app")
    entries = [
        {"id": "Q1", "kind": "question", "text": "And on Windows?"},
        {"id": "A1", "kind": "deferral", "source": "user", "resolves": ["Q1"], "text": "Later."},
    ]
    repo.clear("brief", "record", repo.scratch("entries.json", entries))
    terms = contract(
        criterion(unconfined=True),
        criterion("AC-idle", "test -f src/app.txt"),
        criterion("AC-flaky", f"test -f {tmp_path}/luck", regression=True),
        criterion("AC-extra", "grep more src/app.txt", required=False),
        manual(),
        allowed_scope=["src", "tests"],
        test_changes=["tests/test_b.py"],
        plan_approval="policy",
    )
    repo.approve(repo.propose(terms))
    repo.write_plan({**step("S-1", "src"), "ac_refs": ["AC-1", "AC-idle", "AC-flaky", "AC-M"]})
    repo.clear("plan")
    repo.clear("impl")
    repo.approve(repo.geness("adopt", "notes"))
    repo.fix()
    repo.write("stray.txt", "mine\n")
    repo.edit("tests/test_a.py", "1 == 1", "True")
    repo.clear("impl", "--finish", "S-1")
    repo.geness("verify")
    (tmp_path / "luck").touch()
    repo.geness("verify")
    repo.approve(repo.geness("adopt"))
    repo.approve(repo.geness("verify"))
    repo.clear("done")
    text = markdown(repo)
    judged = dict(zip(titles(text), part(text, "For you to judge").split("\n- **")[1:], strict=True))
    expected = {
        "Changed before the task": "old.txt",
        "Attested by the user": "AC-M",
        "Never seen to fail": "AC-idle",
        "Flaky checks": "AC-flaky",
        "Optional criteria that did not pass": "AC-extra",
        "Unconfined checks": "AC-1",
        "Changed tests": "test_a",
        "Tests that were free to change": "test_b.py",
        "Adopted files": "stray.txt",
        "Paths set aside": "notes",
        "No full interview": "quick",
        "Deferred questions": "And on Windows? → Later.",
        "Plan approved by policy": "not asked",
        "Approved by a script": "read the contract.",
    }
    assert list(judged) == list(expected)
    assert [title for title, word in expected.items() if word not in judged[title]] == []
    assert "+mine" in part(text, "Changes")
    assert re.findall("<h3>(.*?)</h3>", page(repo))[: len(expected)] == list(expected)


def test_an_acting_criterion_that_the_user_attested_is_told_as_theirs(repo):
    repo.hide_hosts()
    repo.start(contract(manual(method="acting")))
    repo.approve(repo.geness("verify"))
    assert "Attested by the user" in titles(markdown(repo))
    assert "verifier" not in markdown(repo)


def test_diffs_outlast_commits_edits_and_gc_and_the_report_says_what_does_not(tmp_path):
    repo = Repo.create(tmp_path / "mono", setup=False)
    repo = repo.at(repo.path / "pkg")
    repo.write("src/app.txt", "broken\n")
    repo.write("src/-gone 한.txt", "bye\n")
    repo.clear("setup", "--here")
    repo.commit()
    repo.write("src/dirty.txt", "never committed\n")
    repo.start()
    repo.fix()
    repo.write("src/dirty.txt", "now\n")
    (repo.path / "src/-gone 한.txt").unlink()
    (repo.path / "src/link").symlink_to("app.txt")
    repo.complete()
    changes = part(markdown(repo), "Changes")
    assert all(line in changes for line in ("-broken\n+fixed", "-bye", "-never committed\n+now", "+app.txt"))
    repo.commit()
    repo.write("src/app.txt", "something else\n")
    repo.write("README.md", "later\n")
    repo.commit()
    text = markdown(repo)
    assert part(text, "Changes") == changes
    assert re.search(r"Changed since completion.*\n  - `README.md`\n  - `src/app.txt`\n-", text)
    repo.configure("retention_days = 0")
    repo.clear("gc")
    text = markdown(repo)
    assert all(line in text for line in ("## Completed", "-broken\n+fixed", "-bye", "geness gc"))
    assert "as it was before the task can no longer be read" in text
    assert re.search(r"Changed since completion.*\n  - `src/app.txt`\n-", text)
    assert "The full output is no longer kept" in page(repo)


def test_work_that_was_overwritten_before_any_commit_is_not_passed_off_as_the_tasks(verified):
    verified.clear("done")
    verified.write("src/app.txt", "something else\n")
    (verified.path / verified.spec).unlink()
    assert "+fixed" in markdown(verified)
    for kept in verified.stored("tasks/*/bytes/*"):
        kept.unlink()
    text = markdown(verified)
    assert "as the task left it can no longer be read" in text
    assert "something else" not in text


def test_a_pulled_change_is_not_in_the_tasks_diff(tmp_path):
    origin = Repo.create(tmp_path, name="origin")
    origin.git("clone", "--quiet", ".", tmp_path / "clone")
    repo = origin.at(tmp_path / "clone")
    repo.start()
    origin.write("src/app.txt", "broken\ntheirs\n")
    origin.commit()
    repo.git("pull", "--quiet")
    repo.edit("src/app.txt", "broken", "fixed")
    assert "-broken\n+fixed\n theirs" in markdown(repo)
    repo.complete()
    repo.commit()
    assert "-broken\n+fixed\n theirs" in markdown(repo)


def test_no_secret_path_or_session_gets_in(repo):
    token, session, earlier = "ghp_" + "a1" * 18, "session-of-the-agent", "0b1e6c1a-5f0e-4d6b-9a57-3c2f8e7d1a44"
    key = ["-----BEGIN RSA PRIVATE KEY-----", *(f"keybody{at}" for at in range(12)), "-----END RSA PRIVATE KEY-----"]
    repo.write("src/fixture.txt", "\n".join(key))
    repo.commit()
    repo.environment |= {"GENESS_SESSION": session, "SHOP_TOKEN": "plainlookingvalue"}
    repo.start(
        contract(criterion(command=f"echo $GENESS_SESSION {earlier} $PWD /usr/lib/x.py; grep fixed src/app.txt"))
    )
    repo.write("src/app.txt", f"fixed\n{'x' * 1990} {token}\nplainlookingvalue\n{repo.path}/a\n/home/kim/b\n")
    repo.edit("src/fixture.txt", "keybody6", "keybody66")
    repo.write("src/.env", "COLOUR=mauve\n")
    repo.clear("verify")
    unwanted = ["ghp_", session, earlier, "plainlookingvalue", str(repo.base), "/home/", "/usr/", "keybody", "mauve"]
    for text in (markdown(repo), page(repo)):
        assert "+fixed" in text
        assert [word for word in unwanted if word in text] == []


def test_peoples_text_stays_text(repo):
    check = {**criterion("<i>AC</i>", "cat src/app.txt; grep -q fixed src/app.txt"), "outcome": MARKUP}
    repo.start({**contract(check), "goal": f"# {MARKUP}", "constraints": [MARKUP]}, request=MARKUP)
    repo.write("src/app.txt", f"fixed\n```\n{MARKUP}\n")
    repo.write('src/<img src=x>"\n`.txt', "new\n")
    (repo.path / "src" / os.fsdecode(b"caf\xe9")).write_bytes(b"\xff\xfe\0")
    repo.complete()
    text = repo.text("report")
    for drawn in (RENDER(text), page(repo), RENDER(markdown(repo, "--all")), page(repo, "--all")):
        assert not re.search(r'<img|<i>|<s>|href="b"|\x1b|\u202e', drawn)
        assert "<img src=x onerror=alert(1)>" in html.unescape(drawn)
        assert drawn.count("<details") == drawn.count("</details>")
    labels = re.findall(r'(?m)^    \w+\["(.*)"\]$', text)
    assert len(labels) == 5
    assert not re.search(r'["<>`\[\]{}|]', "".join(labels).replace("<br>", ""))


@pytest.mark.parametrize("text", ["- a", "1. a", "# a", "> a", "===", "$a$ ~b~ *c* _d_ &amp; \\", "![a](b)", "a ` b"])
def test_prose_renders_as_it_was_written(text):
    assert html.unescape(RENDER(prose(text))) == f"<p>{text}</p>\n"


def test_prose_notifies_nobody():
    assert prose("Ask @kim about #12, not a@b") == "Ask `@kim` about `#12`, not a@b"


@pytest.mark.parametrize(
    ("old", "new", "lines", "gap"),
    [
        (b"a\n" * 9 + b"b\n", b"a\n" * 9 + b"c\n", ["@ -7,4 +7,4 @@", "a", "a", "a", "b", "c"], ""),
        (b"", b"a\n" * 9, ["@ -0,0 +1,9 @@", *"aaaaa"], "4 more lines"),
        (b"a\n", b"a\r\n", [], "line endings"),
        (b"a\n", b"a\n", [], "mode"),
        (b"a\n", b"\0", [], "binary"),
        (b"a\n" * 6000, b"b\n" * 6000, [], "too long"),
    ],
    ids=["hunk", "cut", "endings", "mode", "binary", "long"],
)
def test_a_diff_says_what_it_leaves_out(old, new, lines, gap):
    shown = diff(old, new, 6)
    assert ([line.text for line in shown.lines], gap in shown.gap, bool(shown.gap)) == (lines, True, bool(gap))


@pytest.mark.parametrize("long", ["plain words " * 160, "<😀`|" * 500], ids=["words", "escapes"])
@pytest.mark.limits
def test_markdown_fits_a_pull_request_at_the_limits_and_keeps_what_matters(long):
    items = (parts.Item(long, long),) * 500
    points = tuple(parts.Point(f"Point {at}", "Why.", items) for at in range(20))
    summary = parts.Summary("7f3a9c2e", long, State.VERIFYING, long, "", "Not completed", "bad", 499, 500, 9, points)
    run = parts.Run("With the work", Verdict.PASS, "", long, long, "", long, long, "", items)
    passed = parts.CriterionReview(long, long, True, Verdict.PASS, long, (run,), (0,))
    lines = parts.Diff((parts.Line("+", None, 1, long[:50]),) * 200, 200, 0)
    review = parts.Review(
        summary,
        long,
        items,
        points[:4],
        (parts.DecisionReview(long, long, ()),) * 500,
        (*[passed] * 499, evolve(passed, id="AC-last", verdict=Verdict.FAIL)),
        tuple(parts.StepReview(long, long, True, (at,), (at,)) for at in range(500)),
        (parts.FileReview(long, "added", lines),) * 500,
        (parts.Moment("", long, "bad", items),) * 500,
        (),
        (),
    )
    text = review_markdown(review)
    assert len(text.encode("utf-16-le")) // 2 <= MOST_CHARACTERS == 65_536
    assert len(titles(text)) == 20
    assert "✗ Failed | `AC-last`" in text
    assert "of 500 files did not fit" in text
    assert RENDER(text).count("<details>") == RENDER(text).count("</details>")
    assert len(board_markdown(parts.Board(long, (parts.Lane("Completed", (summary,) * 900),), ()))) <= MOST_CHARACTERS


@pytest.mark.parametrize("name", ["report.html", "src/report.md", "link/report.md", "late/report.md"])
def test_a_report_never_makes_evidence_stale(verified, name):
    (verified.base / "link").symlink_to(verified.path / "src")
    if name.startswith("late"):
        (verified.path / "late").mkdir()
        verified.write(".git/info/exclude", "late/\n")
    file = verified.base / name if name.startswith("link") else verified.path / name
    refused = verified.geness("report", "--output", file)
    assert (refused.codes, file.exists()) == (["invalid_input"], False)
    assert f"{verified.dir}/" in refused.message
    verified.clear("done")


def test_places_in_the_project_that_no_task_counts(tmp_path):
    repo = Repo.create(tmp_path, {"src/app.txt": "broken\n", ".gitignore": "out/\n"})
    repo.start(
        contract(criterion(command="touch out/built.html; grep fixed src/app.txt", artifacts=["out/built.html"]))
    )
    repo.write("out/built.html", "<p>Built</p>")
    repo.fix()
    repo.clear("verify")
    for name in ("out/report.html", f"{repo.dir}/report.md", f"{repo.dir}/report.md"):
        assert repo.clear("report", "--output", name).notices == []
    assert repo.geness("report", "--output", "out/built.html").codes == ["invalid_input"]
    repo.git("add", "--all")
    repo.clear("check-commit")
    repo.clear("done")
    assert repo.clear("report", "--output=-r.html").notices == ["report_in_tree"]
    assert "Changed since completion" not in markdown(repo)


def test_bad_input_is_named_and_nothing_is_lost(repo):
    assert repo.geness("report").codes == ["no_task"]
    assert "There is no task yet" in markdown(repo, "--all")
    assert "There is no task yet" in page(repo, "--all")
    repo.start()
    (repo.base / "folder.md").mkdir()
    (repo.path / repo.dir / "run.md").unlink()
    mine = repo.scratch("notes.md", "My notes\n")
    before = snapshot_of(repo.path)
    for name, cause in {
        "report.pdf": "does not end in",
        "": "does not end in",
        "../nowhere/report.md": "does not exist",
        "../folder.md": "not a plain file",
        mine: "not an earlier report",
        f"{repo.dir}/run.md": "Geness's or git's own",
        ".git/report.md": "Geness's or git's own",
        repo.home / "report.md": "Geness's or git's own",
    }.items():
        refused = repo.geness("report", "--output", name)
        assert (refused.codes, cause in refused.message) == (["invalid_input"], True), refused
    assert repo.geness("report", "--all", "--task", "fix-the-app").codes == ["invalid_input"]
    assert (snapshot_of(repo.path), (repo.base / "notes.md").read_text()) == (before, "My notes\n")


def test_the_board_has_every_worktrees_tasks_and_names_those_it_has_no_record_of(verified):
    verified.clear("done")
    verified.commit()
    verified.git("worktree", "add", "--quiet", "-b", "side", verified.base / "side")
    verified.at(verified.base / "side").clear("brief", "start", "Elsewhere")
    verified.start(request="Waiting")
    verified.clear("pause")
    verified.start(request="Going on")
    verified.write(".geness/tasks/theirs--0a1b2c3d/spec.md", "# Theirs\n")
    text = markdown(verified, "--all")
    lanes = {
        "Stopped (1)": "Waiting",
        "Being agreed (1)": "Elsewhere",
        "Under way (1)": "Going on",
        "Completed (1)": "COMPLETED | 1 of 1",
        "Not recorded on this machine": "theirs--0a1b2c3d",
    }
    assert [lane for lane, word in lanes.items() if word not in part(text, lane)] == []
    assert page(verified, "--all").count("<article") == 4


def test_a_very_long_line_is_cut_before_it_is_searched_and_a_secret_at_its_shown_end_is_hidden():
    def portable(text):
        searched.append(len(text))
        return text.replace("s3cret-value", "[REDACTED]")

    searched, start = [], "word " * 398
    shown = cleaned(f"{start}s3cret-value{' more' * 1_000_000}\nlast", portable)
    assert (shown, max(searched) < 100_000) == (f"{start}[REDACTED]…\nlast", True)
