"""Measures the base: the leak audit, the answer key and retrieval metrics."""
