"""Reads the base: from a question to candidates, their ranking, and the suggestions that are shown."""
