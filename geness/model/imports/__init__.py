"""Reading the specs of other tools, and drafting a task from them."""
