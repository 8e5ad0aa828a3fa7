"""The raw layer: the source's tickets, normalised and without secrets."""
