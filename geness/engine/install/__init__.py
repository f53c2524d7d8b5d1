"""Installing Geness into a host, or into git's commit hook."""
