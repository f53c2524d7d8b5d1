"""Single-purpose commands, and the functions that they share with porcelain."""
