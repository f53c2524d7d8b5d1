"""Evidence, verdicts, proofs and the budget of attempts."""
