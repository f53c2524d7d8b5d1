"""New tests that only look like tests."""
