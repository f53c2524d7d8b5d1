"""Comparing tests as they were with tests as they are. It is given their bytes, and reads nothing itself."""
