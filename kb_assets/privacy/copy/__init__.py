"""The copy of a person's own data that answers an access request (LGPD arts. 18 and 19)."""
