"""Attached files: opened only inside their folder, and parsed only in a child process."""
