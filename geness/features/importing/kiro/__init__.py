"""Reading a Kiro spec: requirements.md or bugfix.md, and tasks.md."""
