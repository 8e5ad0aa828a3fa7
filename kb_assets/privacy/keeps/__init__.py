"""`kb rules suggest`: what is masked in many tickets and seems to be nobody's, for a person to accept.

Nothing is kept by itself, since a number that is often given may still be someone's own.
"""
