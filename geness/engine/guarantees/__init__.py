"""Reading the guarantees of completed tasks, and offering them to a new one."""
