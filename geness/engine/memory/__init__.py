"""Lessons: storing them, finding them, and learning them from a task."""
