"""What a task may change: the tree, and the rules for writes, shell commands and commits."""
