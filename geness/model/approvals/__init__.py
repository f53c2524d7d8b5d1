"""The cards that only the user can answer."""
