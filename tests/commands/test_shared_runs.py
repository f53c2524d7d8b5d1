"""One command on one tree runs once, however many criteria have it."""

from harness import Repo, contract, criterion

COUNTED = 'echo "$PWD" >> "$HOME/runs"; cat src/app.txt; grep -q fixed src/app.txt'


def runs(repo):
    """Returns how many runs there were since the last call: in the project, and in scratch copies."""
    log = repo.base / "runs"
    places = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return places.count(str(repo.path)), len(places) - places.count(str(repo.path))


def counted(repo, command=COUNTED):
    return command.replace("$HOME", str(repo.base))


def test_criteria_with_one_command_share_its_run_and_each_is_judged_by_its_own_terms(repo):
    expectations = [{}, {"output_contains": ["fixed"]}, {"output_lacks": ["fixed"]}, {"output_contains": ["other"]}]
    repo.start(contract(*(criterion(f"AC-{n}", counted(repo), expect=it) for n, it in enumerate(expectations))))
    assert runs(repo) == (1, 0)
    repo.fix()
    assert repo.geness("verify").verdicts == {"AC-0": "PASS", "AC-1": "PASS", "AC-2": "FAIL", "AC-3": "FAIL"}
    assert runs(repo)[0] == 1


def test_criteria_with_one_check_share_its_proof_and_the_report_shows_it_for_each(tmp_path):
    def scratch_runs(name, count):
        repo = Repo.create(tmp_path / name)
        repo.start(contract(*(criterion(f"AC-{n}", counted(repo), preflight=False) for n in range(count))))
        repo.fix()
        repo.complete()
        repo.clear("report", "--output", repo.base / "report.html")
        assert (repo.base / "report.html").read_text().count("Without the work, in a scratch copy") == count
        return runs(repo)

    for name in ("one", "three"):
        (tmp_path / name).mkdir()
    assert scratch_runs("three", 3) == scratch_runs("one", 1) == (1, 2)


def test_three_passes_after_a_failure_are_three_runs_for_all_who_share_them(repo):
    command = counted(repo, f'{COUNTED}; test -e "$HOME/lucky"')
    repo.start(contract(*(criterion(name, command, regression=True, preflight=False) for name in ("AC-1", "AC-2"))))
    repo.fix()
    assert (repo.geness("verify").codes, runs(repo)) == (["criterion_failed"] * 2, (1, 0))
    (repo.base / "lucky").touch()
    assert (repo.clear("verify", "--rerun").verdicts, runs(repo)) == ({"AC-1": "PASS", "AC-2": "PASS"}, (3, 0))


def test_a_check_runs_again_for_an_artifact_that_another_has_removed(repo):
    build = counted(repo, f"{COUNTED}; echo built > out.txt")
    criteria = [criterion("AC-1", build), criterion("AC-2", "rm -f out.txt; grep -q fixed src/app.txt")]
    repo.start(contract(*criteria, criterion("AC-3", build, artifacts=["out.txt"])))
    repo.fix()
    runs(repo)
    assert (set(repo.clear("verify").verdicts.values()), runs(repo)[0]) == ({"PASS"}, 2)


def test_preflight_after_an_amendment_runs_only_what_is_new_on_this_tree(repo):
    passing = counted(repo, 'echo "$PWD" >> "$HOME/runs"; test -e src/app.txt')
    repo.start(contract(criterion("AC-1", passing)))
    runs(repo)
    repo.approve(repo.propose(contract(criterion("AC-1", passing), criterion("AC-2", passing))))
    notices = [(row["code"], row["subject"]) for row in repo.clear("impl").json["notices"]]
    assert (notices, runs(repo)) == (
        [("passes_before_work", "AC-2")],
        (0, 0),
    )
    repo.fix()
    repo.approve(repo.propose(contract(criterion("AC-3", passing))))
    repo.clear("impl")
    assert runs(repo) == (1, 0)


def test_an_amendment_runs_the_check_again_and_keeps_its_proof(repo):
    repo.start(contract(criterion("AC-1", counted(repo), preflight=False)))
    repo.fix()
    repo.clear("verify")
    runs(repo)
    repo.approve(
        repo.propose(contract(criterion("AC-1", counted(repo), preflight=False), allowed_scope=["src", "docs"]))
    )
    repo.clear("impl")
    repo.complete()
    assert runs(repo) == (1, 0)


def test_a_copy_in_which_a_check_changed_a_file_does_not_serve_the_next_check(repo):
    spoiling = f'if [ "$PWD" != {repo.path} ]; then echo spoilt > README.md; fi; grep -q fixed src/app.txt'
    reading = "if grep -q spoilt README.md; then exit 1; fi; grep -q fixed src/app.txt"
    repo.write("README.md", "Fine.\n")
    repo.commit()
    repo.start(contract(criterion("AC-1", spoiling, preflight=False), criterion("AC-2", reading, preflight=False)))
    repo.fix()
    repo.complete()
