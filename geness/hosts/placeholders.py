"""What the hosts themselves put in a project, which is nobody's work."""

# Written when the user grants a permission, or a prompt is scheduled.
HOSTS_OWN_FILES = (".claude/settings.local.json", ".claude/scheduled_tasks.")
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
