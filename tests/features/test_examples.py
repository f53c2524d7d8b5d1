"""Examples that the user approves, and Geness runs."""

import pytest
from harness import contract, criterion
from review import audit

SHOUT = {"run": "sh src/shout.sh 'a b'", "prints": "A B"}
WORK = 'echo "$1" | tr a-z A-Z\necho working >&2\n'


def with_examples(*examples, **fields):
    return contract({"id": "AC-1", "outcome": "It shouts.", "examples": list(examples), **fields})


def test_examples_alone_are_shown_run_proved_and_audited(repo):
    repo.git("switch", "--quiet", "--create", "work")
    repo.clear("brief", "start", "--quick", "Shout")
    asked = repo.propose(with_examples(SHOUT, {"run": "sh src/shout.sh 'x\ny'", "prints": "X\nY\n"}))
    assert "    example: $ sh src/shout.sh 'a b'\n      prints | A B\n" in asked.card
    assert "      prints | X\n      prints | Y\n" in asked.card
    repo.approve(asked)
    repo.clear("impl")
    repo.write("src/shout.sh", WORK)
    repo.clear("verify")
    document = repo.document("verification.md")
    assert "Failed without the work" in document
    assert "X\nY" in document
    repo.clear("done")
    audited = audit(repo)
    assert (audited.decision, audited.data["audited"][0]["criteria"][0]["fails_on_base"]) == ("CLEAR", True)


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo 'A B C'", "should print `A B`"),
        ("echo 'A B' >&2", "should print `A B`"),
        ("echo 'A B'; exit 3", "exited with 3"),
    ],
)
def test_an_example_needs_the_whole_standard_output_even_beside_a_passing_command(repo, script, said):
    repo.start(contract(criterion() | {"examples": [SHOUT]}))
    repo.fix()
    repo.write("src/shout.sh", script)
    held = repo.geness("verify")
    assert held.codes == ["criterion_failed"]
    assert said in held.message
    repo.write("src/shout.sh", WORK)
    repo.clear("verify")


@pytest.mark.parametrize("ending", ["2>/dev/null; echo $?", "2>&1 | head -n 1"])
def test_an_example_may_show_an_exit_status_or_an_error(repo, ending):
    repo.start(with_examples({"run": f"sh src/shout.sh {ending}", "prints": "3"}))
    repo.write("src/shout.sh", "echo 4 >&2; exit 4")
    assert "should print `3`" in repo.geness("verify").message
    repo.write("src/shout.sh", "echo 3 >&2; exit 3")
    repo.clear("verify")


def test_the_digest_covers_examples_and_one_that_cannot_fail_is_refused(repo):
    repo.start(with_examples(SHOUT))
    repo.edit(repo.spec, '"A B"', '"a b"')
    assert "contract_changed" in repo.geness("verify").codes
    assert repo.propose(with_examples({"run": "echo 'A B'", "prints": "A B"})).codes == ["check_cannot_fail"]


def test_branching_on_an_examples_input_is_a_shortcut(repo):
    example = {"run": "python src/slug.py 'Hello World'", "prints": "hello-world"}
    repo.start(with_examples(example, outcome="Hello World becomes hello-world."))
    main = "\n\nimport sys\nprint(slug(sys.argv[1]))\n"
    repo.write("src/slug.py", f"def slug(title):\n    return 'hello-world' if title == 'Hello World' else title{main}")
    assert repo.geness("verify").codes == ["shortcut"]
    repo.write("src/slug.py", f"def slug(title):\n    return '-'.join(title.lower().split()){main}")
    repo.complete()
