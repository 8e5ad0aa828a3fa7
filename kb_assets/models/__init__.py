"""The models that the platform runs."""
