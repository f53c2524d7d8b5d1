"""Hollow code: the baseline's, with a task's new names and none of its work."""
