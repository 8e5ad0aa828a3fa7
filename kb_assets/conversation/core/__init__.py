"""The conversation's rules. They are pure: no database, model, clock or chance."""
