"""Reads everyday wordings. `pt.toml` and `pt-examples.txt` hold all the words; the rest is the engine."""
