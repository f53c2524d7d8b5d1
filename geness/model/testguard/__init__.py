"""Compares a task's tests with what they were."""
