"""Guarantees: what completed tasks proved, and what their users decided."""
