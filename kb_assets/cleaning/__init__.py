"""The cleaning routines, as pure functions. `pipeline` shows their order."""
