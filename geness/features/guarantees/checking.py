"""`geness guarantees --check`: running every guarantee on today's files, with no task and no runtime."""

from collections.abc import Sequence

from geness.engine.checks.confine import without_grants
from geness.engine.checks.guarantee_trial import GuaranteeTrial
from geness.engine.guarantees.last_results import note_results
from geness.engine.task.trees import scan_files
from geness.engine.workspace.context import Workspace
from geness.features.guarantees.listing import Guarantees, catalog_about, listed_as, shown
from geness.hosts.caller import host_variables
from geness.model.codes import Code
from geness.model.guarantees.blame import broken_reasons
from geness.model.result import Next, Reason, Result
from geness.model.wording import as_argument, listed

_WAY_OUT = "A new task can mend that, or name it in `supersedes`."
_NO_GRANTS = (
    "For an agent these ran confined, without the `unconfined` or `needs` that they had. The user can run them."
)


def check_guarantees(workspace: Workspace, paths: Sequence[str], *, every: bool) -> Result[Guarantees]:
    catalog, is_for_an_agent = catalog_about(workspace, paths), bool(host_variables(workspace.environment))
    runnable = [item for item in catalog.standing if item.is_runnable]
    trial = GuaranteeTrial(workspace, scan_files(workspace) if runnable else ())
    if is_for_an_agent:
        # What a check wrote in the tree would be held against the agent's task.
        trial.enclose, trial.outputs = without_grants, ()
    findings = trial.findings(runnable)
    broken = {name for finding in findings if finding.fate == "broken" for name in finding.guarantees}
    denied = [item.id for item in runnable if is_for_an_agent and item.has_a_grant and item.id in broken]
    note_results(workspace, (finding for finding in findings if set(denied).isdisjoint(finding.guarantees)))
    rows = (listed_as(item, "broken" if item.id in broken else "kept") for item in shown(catalog, every=every))
    again = f"geness guarantees --check {as_argument(*paths)}".rstrip()
    return Result(
        Guarantees(tuple(rows)),
        tuple(broken_reasons(findings, runnable, _WAY_OUT)),
        (*catalog.notices, *[Reason(Code.NOT_PROVEN, listed(denied, 3), _NO_GRANTS)] * bool(denied)),
        (Next("user", again, "Install what the checks need, or have what is broken mended."),) if broken else (),
    )
