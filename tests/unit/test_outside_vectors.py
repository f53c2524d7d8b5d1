"""Cases from other projects, read from beside the checkout where they are present."""

import shutil

import pytest
from harness import Repo, contract, step

from geness.model.lease import Lease, lease_reasons
from geness.model.lifecycle import State, allows


def test_rfc_8785(folder, outside_vectors):
    inputs = sorted((outside_vectors / "rfc8785/input").iterdir())
    assert inputs
    for path in inputs:
        expected = (outside_vectors / "rfc8785/output" / path.name).read_bytes()
        assert folder.clear("hash-json", path, "--canonical").data["canonical"].encode() == expected


@pytest.mark.parametrize(("kind", "command"), [("contract", "hash-contract"), ("plan", "hash-json")])
def test_digests(folder, reference, kind, command):
    cases = reference("digest")["digest_cases"][kind]
    digests = [
        folder.clear(command, folder.scratch("case.json", cases[name])).data["digest"]
        for name in ("base", "reordered", "semantic_changed")
    ]
    assert [digest == cases["expected_base_digest"] for digest in digests] == [True, True, False]


@pytest.mark.parametrize("name", ["clone", "fork", "folder-rename", "worktree", "same-name-repository"])
def test_identity(drafted, reference, name):
    (case,) = [case for case in reference("digest")["identity_cases"]["variants"] if case["id"] == name]
    project, task = drafted.clear("setup").data["project_id"], drafted.clear("status").task
    other = drafted.at(drafted.base / "other")
    if name in ("clone", "fork"):
        drafted.git("clone", "--quiet", drafted.path, other.path)
    elif name == "worktree":
        drafted.git("worktree", "add", "--quiet", other.path)
    elif name == "folder-rename":
        shutil.move(drafted.path, other.path)
    else:
        other = Repo.create(drafted.base, name="elsewhere/repo")
    found = other.clear("setup", *(["--detach"] if name == "fork" else [])).data["project_id"]
    assert ("SHARED" if found == project else "DETACHED") == case["expected_project_relation"]
    assert ("SHARED" if other.clear("status").task == task else "DISTINCT") == case["expected_workspace_relation"]


def test_lease_timeline(reference):
    case = reference("lease")
    lease, refused = Lease(), []
    for event in case["timeline"]:
        actor, now = event["actor"], event["logical_time"]
        if event["operation"] not in ("acquire", "heartbeat"):
            continue
        if any(lease_reasons(lease, actor)) and not lease.has_lapsed(now, case["config"]["grace_period"]):
            refused.append(now)
        else:
            lease = lease.held_by(actor, now)
    assert refused == [3, 4, case["expected"]["grace_deadline_after_writer_heartbeat"]]
    assert (lease.holder, lease.epoch) == (case["expected"]["observer_owner"], 2)


def test_recovery_edges(reference):
    cases = [case for case in reference("lifecycle")["recovery_cases"] if case["policy"] == "C-01"]
    assert len(cases) == 3
    for case in cases:
        allowed = allows(State(case["from"]), State(case["to"]), by_user=case["user_receipt"])
        assert allowed == (case["expected"] == "ALLOWED"), case["id"]


def test_completion_is_exposed_only_with_its_checkpoint_and_a_free_lease(verified, reference):
    expected = {
        (case["terminal_checkpoint"], case["lease_active"]): case["expected"] == "ALLOWED"
        for case in reference("lifecycle")["completion_cases"]
    }

    def assert_as_expected():
        status, checkpoint = verified.clear("status"), verified.clear("read-checkpoint")
        observed = (checkpoint.data["state"] == "COMPLETED", status.data["holder"] is not None)
        assert (status.state == "COMPLETED") == expected[observed]

    verified.clear("release-lease")
    assert_as_expected()
    verified.clear("done")
    assert_as_expected()
    assert verified.geness("acquire-lease").codes == ["wrong_state"]
    assert_as_expected()


@pytest.mark.parametrize(("policy", "setting"), [("C-01", "user"), ("C-02", "policy")])
@pytest.mark.parametrize("number", range(7))
def test_plan_approval(drafted, reference, policy, setting, number):
    cases = reference("plan-approval")
    scenario = cases["scenarios"][number]
    expected = cases["expected"][policy][scenario["id"]]
    flags = {
        "external_write": "external_write",
        "destructive_action": "destructive",
        "security_boundary_change": "security",
    }
    drafted.approve(drafted.propose(contract(plan_approval=setting)))
    drafted.write_plan(step("S-1", "src", effects=[effect for flag, effect in flags.items() if scenario[flag]]))
    if scenario["scope_changed"]:
        drafted.approve(drafted.propose(contract(plan_approval=setting, allowed_scope=["src", "docs"])))
    if not scenario["digest_current"]:
        drafted.edit(drafted.spec, "is fixed", "is different")
    planned = drafted.geness("plan")
    if planned.codes == ["approval_required"]:
        planned = drafted.approve(planned)
    assert (planned.state == "PLAN_APPROVED") == (expected["decision"] == "ALLOWED")
    if expected["decision"] == "ALLOWED":
        assert f'actor = "{expected["approval_actor"]}"' in drafted.document("plan.md")
    else:
        assert planned.codes == ["contract_changed"]
