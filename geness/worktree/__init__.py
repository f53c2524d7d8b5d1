"""The user's repository: git, the tree, and running a check."""
