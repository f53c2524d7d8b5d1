"""Running a task's checks: preflight, attempts, proofs and completion."""
