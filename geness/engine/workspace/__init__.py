"""What one command works with: its caller, project and task, the clock, and the files that it is given."""
