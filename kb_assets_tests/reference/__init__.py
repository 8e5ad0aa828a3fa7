"""Generates docs/reference/settings.md, commands.md and routes.md from the code. `make docs` writes them."""
