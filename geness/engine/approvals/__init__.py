"""Putting cards before the user, and carrying out the answers."""
