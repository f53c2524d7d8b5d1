"""What a headless verifier, worker or reviewer is told, and how its answer is read."""
