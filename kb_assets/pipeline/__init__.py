"""Writes the base. `steps.py` lists the steps, and each layer's folder has a file for each of its own."""
