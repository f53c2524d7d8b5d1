"""Geness's own data: the home, the database, the task documents and the evidence."""
