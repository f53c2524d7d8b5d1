"""Digests: SHA-256 over the RFC 8785 bytes of a projection."""

import hashlib
from functools import lru_cache
from typing import Any

import attrs
import rfc8785

from geness.model.spec.contract import Contract, Criterion, Execution, Retry
from geness.model.spec.plan import Plan

PROFILE = "geness.semantic-json-v1"

_ALWAYS_PRESENT = {
    (Criterion, "required"),
    (Contract, "execution"),
    (Execution, "retry"),
    (Retry, "max_successors"),
}


def canonical(value: Any) -> bytes:
    return rfc8785.dumps(value)


def digest_of_bytes(*parts: bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return f"sha256:{digest.hexdigest()}"


def digest_of(value: Any) -> str:
    return digest_of_bytes(canonical(value))


def projection(value: Any) -> Any:
    """Returns the value as JSON without fields at their default, so that a new optional field changes no old digest."""
    if isinstance(value, tuple):
        return [projection(item) for item in value]
    if not attrs.has(kind := type(value)):
        return value
    return {
        field.name: projection(item)
        for field in attrs.fields(kind)
        if (item := getattr(value, field.name)) != field.default or (kind, field.name) in _ALWAYS_PRESENT
    }


# Each gate asks again.
@lru_cache(maxsize=4)
def contract_digest(contract: Contract) -> str:
    return digest_of(projection(contract))


def plan_projection(plan: Plan, contract: Contract) -> dict[str, Any]:
    fields = {
        "contract_digest": contract_digest(contract),
        "allowed_scope": contract.execution.allowed_scope,
        "forbidden_scope": contract.execution.forbidden_scope,
        "test_policy": contract.execution.test_policy,
        "steps": plan.steps_for(contract),
    }
    return {name: projection(value) for name, value in fields.items() if value}


def plan_digest(plan: Plan, contract: Contract) -> str:
    return digest_of(plan_projection(plan, contract))
