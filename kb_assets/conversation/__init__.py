"""The customers' chat. Its rules are in `core`; the rest stores turns and reads the base and the models."""
