"""Routines 4 to 7: a message's noise, and a thread's roles, citations and solution."""
