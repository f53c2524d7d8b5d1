"""Reads the bytes that people save into typed values, with errors that name the place and the fix."""
