"""The commands that serve agents and customers."""
