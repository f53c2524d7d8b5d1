"""`geness audit`: checking a branch again, from its commits alone."""
