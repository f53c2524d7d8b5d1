"""What runs inside a check, to tell Geness of each test.

`worktree/probing.py` copies this package to a private folder for each run. It needs nothing of Geness, since the
probes for Python run in the project's own interpreter, from 3.7 on.
"""
