"""The clean layer: personal data masked, noise trimmed, and the result audited."""
