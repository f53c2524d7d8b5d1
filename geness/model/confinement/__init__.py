"""What a confined check may read, write and reach."""
