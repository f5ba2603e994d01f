"""GEDCOM 5.5, 5.5.1, 5.5.5 and 7.0, plain or zipped, as frames of people, names and kin."""

from byname.records.gedcom.tree import Tree, read_gedcom

__all__ = ["Tree", "read_gedcom"]
