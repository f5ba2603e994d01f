"""The index and the ranked query."""
