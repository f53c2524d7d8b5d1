"""Situations made of values alone, for the tests of the pure rules."""

import tomli_w
from attrs import evolve
from harness import contract

from geness.model.boundary.tree import Work
from geness.model.checks.evidence import Evidence, Present, Verdict
from geness.model.checks.proof import Proof
from geness.model.formats.readers import read_contract, read_plan
from geness.model.formats.text import Text
from geness.model.lease import Lease
from geness.model.lifecycle import State
from geness.model.situation import Situation, Written
from geness.model.spec.digest import PROFILE, contract_digest, plan_digest
from geness.model.task import Receipt, Task

NOW = "2026-01-01T00:00:00Z"
TREE, CALLER = "tree-1", "me"


def written(terms=None, steps=()):
    spec = Text("spec.md", f"```toml geness:contract\n{tomli_w.dumps(terms or contract())}```\n")
    plan = Text("plan.md", f"```toml geness:plan\n{tomli_w.dumps({'steps': list(steps)})}```\n")
    return Written(read_contract(spec), read_plan(plan))


def approved(state=State.RUNNING, terms=None, steps=()):
    """The caller holds an approved task, in which nothing has changed and nothing has been checked."""
    documents = written(terms, steps)
    digests = contract_digest(documents.contract), plan_digest(documents.plan, documents.contract)
    receipts = [Receipt(digest, PROFILE, 1, "user", "script", NOW) for digest in digests]
    task = Task(
        *("0000000a", "fix-the-app", True, NOW, "main", "baseline", state),
        contract=documents.contract,
        contract_receipt=receipts[0],
        plan=documents.plan,
        plan_receipt=receipts[1],
    )
    return Situation(task, CALLER, Lease(CALLER, 1), (), documents, Work(TREE, {}), (), Present(digests, TREE), ())


def with_task(situation, **fields):
    return evolve(situation, task=evolve(situation.task, **fields))


def changed(situation, *paths):
    return evolve(situation, work=Work(TREE, situation.work.changes | dict.fromkeys(paths, "new")))


def checked(situation, verdict=Verdict.PASS, name="AC-1", tree=TREE):
    evidence = Evidence(
        *(f"E-{len(situation.evidence) + 1}", name, "mechanical", "verify", verdict, "exit_code", "", "check"),
        *(*situation.task.digests, PROFILE, tree, NOW, NOW),
    )
    return evolve(situation, evidence=(*situation.evidence, evidence))


def tried_on_the_old_code(situation, *, failed):
    proof = Proof("AC-1", TREE, situation.task.digests[0], "AC-1's subject", "E-0" if failed else "")
    return with_task(situation, proofs=(proof,))


def earned(terms=None, steps=()):
    """AC-1 passes on the work, and failed without it."""
    return tried_on_the_old_code(checked(changed(approved(State.VERIFYING, terms, steps), "src/app.txt")), failed=True)
