"""The ready layer: what is searched and shown."""
