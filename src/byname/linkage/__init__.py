"""Linking two files, and finding duplicates: candidates, their weights, estimation, and the contest of rivals."""

from byname.linkage.decisions import decide
from byname.linkage.duplicates import Duplicates, dedupe, find_duplicates
from byname.linkage.links import find_links, link
from byname.linkage.outcome import Linkage

__all__ = ["Duplicates", "Linkage", "decide", "dedupe", "find_duplicates", "find_links", "link"]
