"""Reads a cleaned question as an agent does: its gist, its spelling and the tickets that it names."""
