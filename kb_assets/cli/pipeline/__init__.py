"""The commands that build and look after the base."""
