"""Readers of ticket histories. Nothing here writes to a source."""
