"""`geness guarantees` and `geness why`: what completed tasks proved, and what their users decided."""
