"""The two small files that configure Geness: the user's settings and the project's identity."""

from geness.model.spec.fields import Count, Name, Positive, Seconds, Verbatim
from geness.model.values import frozen


@frozen
class Config:
    scripted_approvals: bool = False
    lease_grace_seconds: Count = 300
    retention_days: Count = 30
    # The first two also bound a review of a contract.
    verifier_timeout_seconds: Seconds = 600
    verifier_max_turns: Positive = 40
    worker_timeout_seconds: Seconds = 3600
    worker_max_turns: Positive = 300
    wrong_versions: Count = 3
    guarantee_seconds: Count = 120
    # Empty where the locale decides.
    language: str = ""


@frozen
class Project:
    project_id: Name
    display_name: Verbatim = ""
    created_at: Verbatim = ""
