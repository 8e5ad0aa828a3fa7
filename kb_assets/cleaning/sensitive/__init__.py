"""Tells whether a text speaks of a person's sensitive data (LGPD art. 5, II). The rules are in `lang/`."""
