"""Memory: the events of lessons, the status that they earn, and which lessons a task is told."""
