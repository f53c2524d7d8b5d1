"""The two small files that configure Geness: the user's settings and the project's identity."""

from attrs import frozen

from geness.model.fields import Count, Name, Verbatim


@frozen
class Config:
    scripted_approvals: bool = False
    lease_grace_seconds: Count = 300
    retention_days: Count = 30


@frozen
class Project:
    project_id: Name
    display_name: Verbatim = ""
    created_at: Verbatim = ""
