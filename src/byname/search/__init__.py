"""The index and the ranked query."""

from byname.search.index import Index, open_sources

__all__ = ["Index", "open_sources"]
