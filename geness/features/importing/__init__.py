"""`geness import`: drafting a task from another tool's specification."""
