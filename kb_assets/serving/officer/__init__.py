"""What the data-protection officer sees and asks for, with the server's own logins."""
