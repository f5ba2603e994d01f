"""Name text to pieces with roles."""
