"""The index and the ranked query."""

from byname.searching.index import Index, open_sources, search

__all__ = ["Index", "open_sources", "search"]
