import json
import shutil
import subprocess

import pytest
import tomli_w
from harness import CHECKOUT, contract, skip_unless

DIGESTS = CHECKOUT / "fixtures" / "digests"
VECTORS = json.loads((DIGESTS / "vectors.json").read_text())


def _assert_gives(outcome, vector):
    if "refused" in vector:
        assert outcome.codes == ["invalid_input"]
    else:
        assert (outcome.data["canonical"], outcome.data["digest"]) == (vector["canonical"], vector["digest"])


@pytest.mark.parametrize(
    ("kind", "vector"),
    [
        pytest.param(kind, vector, id=f"{kind}: {vector['name']}")
        for kind in ("json", "contract")
        for vector in VECTORS[kind]
    ],
)
def test_golden_vectors(folder, kind, vector):
    _assert_gives(folder.geness(f"hash-{kind}", folder.scratch("input.json", vector["input"]), "--canonical"), vector)


@pytest.mark.parametrize("vector", VECTORS["plan"], ids=lambda vector: vector["name"])
def test_golden_plan_vectors(drafted, vector):
    drafted.propose(json.loads(vector["contract"]))
    _assert_gives(drafted.geness("hash-plan", drafted.scratch("plan.json", vector["input"]), "--canonical"), vector)


def test_vectors_that_say_the_same_have_one_digest_and_the_others_differ():
    digests = {vector["name"]: vector["digest"] for vector in VECTORS["contract"] if "digest" in vector}
    same = [digests.pop(name) for name in list(digests) if name.startswith("the same")]
    assert set(same) == {digests["a small contract"]}
    assert len(set(digests.values())) == len(digests)


def test_the_node_script_agrees_and_can_disagree(tmp_path):
    skip_unless(shutil.which("node"), "Node.js is not installed")
    assert subprocess.run(["node", DIGESTS / "check.mjs"]).returncode == 0
    wrong = tmp_path / "vectors.json"
    wrong.write_text(json.dumps(VECTORS).replace(VECTORS["plan"][0]["digest"], "sha256:0"))
    assert subprocess.run(["node", DIGESTS / "check.mjs", wrong]).returncode == 1


TOML = tomli_w.dumps(contract())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.toml", f"# a comment\nschema_version = 1\n{TOML}".replace('"', "'")),
        ("a.md", f"# Title\n\n```toml geness:contract\n{TOML}```\n\nProse.\n"),
        ("a.md", f"~~~~ TOML  geness:contract \n{TOML}~~~~~"),
        ("a.md", f"```toml geness:contract\n{TOML}```\n".replace("\n", "\r")),
        ("a.md", "".join(f"  {line}\n" for line in f"```toml geness:contract\n{TOML}```".split("\n"))),
        (
            "a.md",
            f"````md\n```toml geness:contract\ngoal = 'An example'\n```\n````\n```toml geness:contract\n{TOML}```\n",
        ),
        ("no-suffix", TOML),
    ],
)
def test_how_a_contract_is_written_does_not_count(folder, name, content):
    expected = folder.clear("hash-contract", "-", stdin=json.dumps(contract()).encode()).data
    assert folder.clear("hash-contract", folder.scratch(name, content)).data == expected


def test_the_plan_digest_covers_the_contract(drafted):
    drafted.propose()
    before = drafted.clear("hash-plan").data["digest"]
    drafted.propose({**contract(), "constraints": ["No new dependency"]})
    assert drafted.clear("hash-plan").data["digest"] != before


def test_doctor_judges_each_receipt_under_its_own_profile(running):
    def statuses():
        return [receipt["status"] for receipt in running.clear("doctor").data["receipts"]]

    assert statuses() == ["current", "current"]
    running.edit(running.spec, "The app is fixed.", "The app is fine.")
    assert statuses() == ["stale", "stale"]
    running.edit(running.spec, "semantic-json-v1", "semantic-json-v9")
    assert statuses() == ["stale", "unknown_profile"]


def test_hashes_and_gates_print_the_same_bytes_each_time(verified):
    verified.write("stray.txt", "x")
    names = ("contract", "plan", "tree"), ("brief", "contract", "plan", "scope", "completion")
    for command in [f"hash-{name}" for name in names[0]] + [f"check-{name}" for name in names[1]]:
        runs = [verified.geness(command, env={"PYTHONHASHSEED": seed}).stdout for seed in "12"]
        assert runs[0] == runs[1]
