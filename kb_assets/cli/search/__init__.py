"""The commands that find solved cases, and measure how well."""
