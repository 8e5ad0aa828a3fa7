"""The data-protection officer's routes."""
