"""Whether an optional library is installed, found without importing it."""

from geness.model.codes import Code
from geness.model.result import Next, Reason, Result

_INSTALL = "pipx inject geness 'mcp>=2.4,<3'"


def missing_mcp() -> Result[None]:
    from importlib import metadata

    try:
        version = metadata.version("mcp") or ""
    # From Python 3.15, a half-removed package gives the second.
    except (metadata.PackageNotFoundError, FileNotFoundError):
        version = ""
    if version.startswith("2."):
        return Result(None)
    found = f"and {version} is installed" if version else "which is not installed"
    message = (
        f"The MCP server needs version 2 of the `mcp` library, {found}. Install Geness with its extra, "
        f"as `geness[mcp]`, or add the library to a pipx install with `{_INSTALL}`."
    )
    return Result(None, (Reason(Code.EXTRA_MISSING, "mcp", message),), next=(Next("user", "geness doctor", message),))
