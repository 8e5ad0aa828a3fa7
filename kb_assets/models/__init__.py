"""The models that the platform runs: embedders, chat models and spaCy."""
