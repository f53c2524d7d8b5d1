"""Headless sessions of a host: the verifier, the worker and the reviewer."""
