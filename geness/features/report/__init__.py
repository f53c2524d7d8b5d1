"""`geness report`: a task written up for a reviewer, as a page or as Markdown."""
