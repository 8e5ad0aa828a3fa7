"""A de-identified knowledge base made from a helpdesk's solved tickets."""
