"""Investigates what search cannot answer. `core` and the skills are pure; the rest reads and stores."""
