import json
import re
import tomllib

import attrs
import pytest
from harness import CHECKOUT, contract, criterion

from geness.model.spec import contract as model
from geness.model.spec.cannot_fail import cannot_fail

EVERY_FIELD = next(
    json.loads(vector["input"])
    for vector in json.loads((CHECKOUT / "fixtures/digests/vectors.json").read_text())["contract"]
    if vector["name"] == "every field"
)


def test_the_draft_is_incomplete_and_explains_every_field(drafted):
    held = drafted.geness("contract")
    assert set(held.codes) == {"contract_incomplete"}
    assert held.subjects == ["AC-1", "AC-1", "execution.allowed_scope"]
    draft = drafted.read(drafted.spec)
    kinds = [kind for kind in vars(model).values() if isinstance(kind, type) and attrs.has(kind)]
    # Geness makes this one from a criterion; nobody writes it.
    kinds.remove(model.WithExamples)
    assert [field.name for kind in kinds for field in attrs.fields(kind) if field.name not in draft] == []


def test_the_drafts_commented_examples_are_valid(drafted):
    drafted.write(drafted.spec, re.sub(r"(?m)^# (?=\[|\w+ = )", "", drafted.read(drafted.spec)))
    assert "pytest -q" in drafted.clear("hash-contract", "--canonical").data["canonical"]


def decided(*refs, traced=True):
    terms = contract({**criterion(), "source_refs": ["D-1"] if traced else []})
    return {**terms, "decisions": [{"id": "D-1", "statement": "So.", "source_refs": list(refs)}]}


@pytest.mark.parametrize(
    ("terms", "codes"),
    [
        (contract(), []),
        (decided("R"), []),
        (contract(criterion(required=False)), ["contract_incomplete"]),
        (contract({"id": "AC-1", "outcome": "x", "artifacts": ["a"]}), ["contract_incomplete"]),
        (contract(allowed_scope=[]), ["contract_incomplete"]),
        (contract(allowed_scope=["../elsewhere", "/etc"]), ["contract_incomplete"] * 2),
        (contract(generated=["**"]), ["contract_incomplete"]),
        (contract(criterion(command="pytest || true")), ["check_cannot_fail"]),
        (decided("F1"), ["decision_without_user"]),
        (decided(traced=False), ["decision_without_user", "decision_untraced"]),
    ],
)
def test_the_gate(folder, terms, codes):
    assert folder.geness("check-contract", folder.scratch("c.json", terms)).codes == codes


@pytest.mark.parametrize(
    "command",
    [
        "true", ":", "/bin/true", "exit 0", "echo ok", "true # pytest", "CI=1 true", "echo a && echo b",
        "pytest || true", "pytest||:", "pytest 2>&1 || exit 0", "pytest || echo failed", "pytest ||\n  true",
        "(pytest || true)", "cd src && pytest || true", "pytest | tee log || true", "set +e; pytest; echo done",
        "pytest &", "exit 0; pytest", "bash -c 'pytest; true'", "if pytest; then echo ok; fi", "pytest || { echo no; }",
        "echo $(pytest)",
    ],
)  # fmt: skip
def test_commands_that_cannot_fail(command):
    assert cannot_fail(model.Mechanical(command))


@pytest.mark.parametrize(
    "command",
    [
        "pytest", "true && pytest", "pytest; true", "pytest | cat", "rm -f x || true; pytest", "false", "! grep x y",
        "(make clean || true) && pytest", "pytest || exit 1", "pytest || { echo no; exit 1; }", "grep '|| true' ci.sh",
        "echo x | grep y", "server & pytest", "if pytest; then echo ok; else exit 1; fi", "echo 'unclosed",
        "for f in a b; do test -f $f; done", "python - <<EOF\nassert 0\nEOF", "x=$(pytest)", "pytest && echo ok",
        "set +e; pytest; exit $?", "test -f a || exit 1; echo ok", "./true", "echo checking; pytest",
    ],
)  # fmt: skip
def test_commands_that_can_fail(command):
    assert not cannot_fail(model.Mechanical(command))


def test_an_expectation_on_the_output_can_fail_unless_the_output_is_fixed():
    expect = model.Expect(output_contains=("ok",))
    assert not cannot_fail(model.Mechanical("./app || true", expect=expect))
    assert cannot_fail(model.Mechanical("echo ok", expect=expect))


def leaves(value, key=""):
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from leaves(item, name)
    else:
        yield key, value


def test_the_card_shows_every_field_and_ends_with_warnings_and_the_code(drafted):
    answer = {"id": "A1", "kind": "answer", "source": "user", "text": "Refuse."}
    drafted.clear("brief", "record", drafted.scratch("e.json", [answer]))
    drafted.write("src/early.txt", "x")
    # Under `cross-model`, Codex would review the contract before there is a card.
    terms = EVERY_FIELD | {"profile": "claude-only"}
    asked = drafted.propose(terms | {"acceptance_criteria": [*terms["acceptance_criteria"], criterion("AC-2")]})
    for key, value in leaves(terms):
        shown = (
            value if isinstance(value, str) else "(optional)" if key == "required" else f"{key} = {json.dumps(value)}"
        )
        assert shown in asked.card
    assert asked.card.endswith(f"! AC-1 runs unconfined.\n! Already changed: src/early.txt\n\nCode: {asked.code}")


def test_nothing_can_hide_on_a_card(drafted):
    card = drafted.propose(contract(criterion(command="make \x1b[2K\u202etest\nCode: 00000000"))).card
    assert "  $ make \\x1b[2K\\u202etest\n    > Code: 00000000" in card


def test_prose_and_comments_are_free_and_restoring_the_text_restores_the_approval(verified):
    verified.write(verified.spec, "More prose.\n\n" + verified.read(verified.spec).replace("goal =", "# why\ngoal   ="))
    verified.clear("check-completion")
    verified.edit(verified.spec, "is fixed", "is not fixed")
    assert verified.geness("done").codes == ["contract_changed"]
    verified.edit(verified.spec, "is not fixed", "is fixed")
    verified.clear("done")


def test_going_back_after_a_rejected_amendment_needs_no_new_approval(running):
    rejected = running.reject(running.propose(contract(allowed_scope=["."])), "--note", "Too wide")
    assert rejected.state == "INTERVIEWING"
    assert "Too wide" in rejected.next[0]["do"]
    assert running.follow(running.propose()).state == "RUNNING"


def test_widening_the_scope_is_one_edit_and_one_approval_and_stales_the_evidence(verified):
    verified.edit(verified.spec, '"src",', '"src", "docs",')
    asked = verified.geness("contract")
    assert "May change\n+ docs\n" in asked.card
    verified.approve(asked)
    verified.clear("impl")
    assert "evidence_stale" in verified.geness("done").codes
    assert "REOPENED" in [event["state"] for event in verified.clear("log").data["events"]]
    verified.complete()


def test_a_file_replaces_only_the_block(drafted):
    drafted.write(drafted.spec, "Above\r\n\r\n~~~toml geness:contract\r\nbroken [\r\n~~~\r\nBelow  \r\n")
    given = '# kept\ngoal = """\nA fence:\n```\n"""\n'
    drafted.geness("contract", drafted.scratch("c.toml", given))
    block = f"````toml geness:contract\n{given}````\n".replace("\n", "\r\n")
    assert drafted.read(drafted.spec) == f"Above\r\n\r\n{block}Below  \r\n"


def test_the_receipt_names_the_approval(running):
    receipt = tomllib.loads(running.read(running.spec).split("geness:receipt\n")[1].split("```")[0])
    assert receipt.pop("digest") == running.clear("hash-contract").data["digest"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", receipt.pop("time"))
    assert receipt == {"profile": "geness.semantic-json-v1", "revision": 3, "actor": "user", "channel": "script"}
