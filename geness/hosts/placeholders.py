"""What the hosts themselves put in a project, which is nobody's work."""

from geness.hosts.registry import KNOWN

HOSTS_OWN_FILES = tuple(start for host in KNOWN for start in (*host.own_project_files, *host.project_notes))
# While a sandboxed command runs, empty stand-ins are mounted over files that it must not create.
PLACEHOLDERS = (
    ".agents",
    ".aws",
    ".bash_profile",
    ".bashrc",
    ".claude",
    ".codex",
    ".gitconfig",
    ".gitmodules",
    ".idea",
    ".mcp.json",
    ".profile",
    ".ripgreprc",
    ".vscode",
    ".zprofile",
    ".zshrc",
)
