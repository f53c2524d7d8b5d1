"""`geness doctor` and `geness gc`: examining, repairing and pruning what Geness stores."""
