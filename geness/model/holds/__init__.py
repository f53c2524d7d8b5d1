"""What holds a task: one table of holds, and the gates that read it."""
