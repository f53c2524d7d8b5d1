"""Names of 0.1.0 that Geness no longer uses, in terms of what took their place."""

from geness.hosts.common import CommonHooks, Json
from geness.hosts.dialects import Payload
from geness.hosts.registry import HOSTS, KNOWN, parts_of

LONGEST_MESSAGE = {host.name: host.longest_message for host in KNOWN}
SKILL_PREFIX = {host.name: host.skill_prefix for host in KNOWN}
TESTED_VERSIONS = {name: parts_of(name).installer.TESTED_VERSION for name in HOSTS}

deny = CommonHooks().deny
tell = CommonHooks().tell


def rewrite(payload: Payload, command: str) -> Json:
    return payload.dialect.rewrite(payload.fields, command)


def split_tests(source: bytes) -> tuple[bytes, bytes]:
    from geness.model.languages.rust import RUST

    return RUST.split_tests(source)
