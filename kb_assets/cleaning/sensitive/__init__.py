"""Whether a text speaks of a person's sensitive data (LGPD art. 5, II). `detector` is the way in."""
