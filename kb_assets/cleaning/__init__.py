"""The cleaning routines, as pure functions. `cleaner.py` shows their order."""
