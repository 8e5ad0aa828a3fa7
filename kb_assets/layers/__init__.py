"""Writes the base: one function a layer, and the planner that says what is stale."""
