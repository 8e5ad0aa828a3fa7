"""The scope for questions about the platform: a failed check, or slow search."""
