"""`kb rules suggest`: what is masked in many tickets and seems to be nobody's, for a person to accept."""
