"""Wrong versions of the lines that a task changed, and whether its tests notice them."""
