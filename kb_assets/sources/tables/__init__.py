"""Tickets from a helpdesk's CSV or Excel export."""
