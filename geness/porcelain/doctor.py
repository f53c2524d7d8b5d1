from collections.abc import Callable, Iterator
from functools import partial

import click
from attrs import frozen

from geness import __version__
from geness.engine.command.decorator import command
from geness.engine.command.respond import naming_io_errors
from geness.engine.install.any_agent import OTHER, examine_instructions, has_instructions
from geness.engine.install.integrations import HOSTS, Integration
from geness.engine.memory.health import examine_memory
from geness.engine.workspace.context import Workspace
from geness.features.doctor import damage, health
from geness.features.doctor.repair import repair
from geness.model.codes import Code
from geness.model.result import Next, Reason, Refusal, Result

_EXAMINATIONS: dict[str, Callable[[Workspace], str | Result[str]]] = {
    "git": health.examine_git,
    "bash": health.examine_bash,
    "home": health.examine_home,
    "project": health.examine_project,
    "database": damage.examine_database,
    "evidence": damage.examine_files,
    "derived": damage.examine_derived,
    "task": health.examine_task,
    "memory": examine_memory,
}


@frozen
class Finding:
    name: str
    ok: bool
    detail: str


@frozen
class Diagnosis:
    version: str
    findings: tuple[Finding, ...]
    receipts: tuple[health.ReceiptStatus, ...]


def doctor(workspace: Workspace) -> Result[Diagnosis]:
    findings: list[Finding] = []
    problems: list[Reason] = []
    notices: list[Reason] = []
    repairs: list[Next] = []
    for name, examine in _examinations(workspace):
        try:
            with naming_io_errors():
                found = examine()
            result = Result(found) if isinstance(found, str) else found
            notices += result.notices
            findings.append(Finding(name, True, result.require()))
        except Refusal as refused:
            code = refused.result.reasons[0].code
            findings.append(Finding(name, False, "UNAVAILABLE" if code is Code.MEMORY_UNAVAILABLE else code))
            repairs += refused.result.next if code in (Code.MEMORY_UNAVAILABLE, Code.STATE_CORRUPT) else ()
            problems += refused.result.reasons
    receipts = tuple(health.examine_receipts(workspace)) if workspace.find_root() else ()
    again = (Next("user", "geness doctor", "Mend what it found."),) if problems else ()
    diagnosis = Diagnosis(__version__, tuple(findings), receipts)
    return Result(diagnosis, tuple(dict.fromkeys(problems)), tuple(notices), (*dict.fromkeys(repairs), *again))


def _examinations(workspace: Workspace) -> Iterator[tuple[str, Callable[[], str | Result[str]]]]:
    yield from ((name, partial(examine, workspace)) for name, examine in _EXAMINATIONS.items())
    hosts = [host for host in (Integration(workspace, name) for name in HOSTS) if host.is_set_up]
    for host in hosts:
        yield host.name, host.examine_version
        yield f"{host.name} plugin", host.examine_plugin
        yield f"{host.name} hooks", host.examine_hooks
        yield f"{host.name} rules", host.examine_rules
    if (root := workspace.find_root()) and has_instructions(root):
        yield OTHER, partial(examine_instructions, root)
    yield ("confinement", partial(health.examine_confinement, workspace)) if hosts else ("agents", _no_agent)


def _no_agent() -> Result[str]:
    message = (
        f"No agent has Geness's hooks, so only `verify` judges writes. Run `geness setup --host {'|'.join(HOSTS)}`."
    )
    return Result("none set up", notices=(Reason(Code.GUARD_OFF, "agents", message),))


@command("doctor")
@click.option("--repair", "repairs", is_flag=True, help="Put what is damaged aside, and save what is whole.")
def cli(workspace: Workspace, repairs: bool) -> Result[Diagnosis]:
    """Examine the hooks, the state, memory and the receipts.

    Damaged caches and generated documents are made anew. All else stays as it is without --repair,
    which deletes nothing.
    """
    if repairs:
        repair(workspace)
    return doctor(workspace)
