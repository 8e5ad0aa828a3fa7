"""Writing a base to a file, and reading it back."""
