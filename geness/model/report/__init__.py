"""What a reviewer is told about a task, and how it reads as Markdown and as a picture."""
