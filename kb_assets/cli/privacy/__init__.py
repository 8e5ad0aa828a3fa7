"""The commands that protect personal data."""
