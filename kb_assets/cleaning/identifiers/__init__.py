"""Routine 3: documents, contacts, addresses and logins, and the labels that announce them."""
