"""Observing a task and changing it: its lease, tree, evidence and documents."""
