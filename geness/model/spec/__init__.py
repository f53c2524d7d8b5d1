"""The contract, the plan and the interview, with their digests and their gates."""
