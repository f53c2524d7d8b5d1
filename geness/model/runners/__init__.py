"""The test runners that Geness knows."""
