"""Makes a command of a function, and completes its result."""
