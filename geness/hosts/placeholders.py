"""The files that the hosts themselves put in a project. They count as nobody's work."""

from geness.hosts.registry import KNOWN

HOSTS_OWN_FILES = tuple(start for host in KNOWN for start in (*host.own_project_files, *host.project_notes))
# While a sandboxed command runs, empty stand-ins are mounted over files that it must not create.
PLACEHOLDERS = (
    *(name for host in KNOWN for name in (*host.project_folders, *host.project_files)),
    ".aws",
    ".bash_profile",
    ".bashrc",
    ".gitconfig",
    ".gitmodules",
    ".idea",
    ".profile",
    ".ripgreprc",
    ".vscode",
    ".zprofile",
    ".zshrc",
)
