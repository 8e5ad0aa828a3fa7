"""The HTTP door: it parses, calls and reports."""
