"""The HTTP server. Its routes only parse a request, call the packages below and report the result."""
