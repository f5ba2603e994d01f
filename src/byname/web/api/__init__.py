"""The routes. Each parses a request, calls the library and shapes the answer."""
