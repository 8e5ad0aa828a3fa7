"""Routine 3: people's names."""
