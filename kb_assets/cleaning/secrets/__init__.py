"""Routine 2: passwords, keys and tokens."""
