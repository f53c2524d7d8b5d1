"""The text of the five task documents."""
