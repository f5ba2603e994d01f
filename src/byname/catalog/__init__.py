"""The catalog of names that no algorithm can compute, its three views, and the user's own changes."""

from byname.catalog.cultures import DEFAULT
from byname.catalog.inflection import inflection_bases
from byname.catalog.own import join, own_path, split
from byname.catalog.table import Catalog, load

__all__ = ["DEFAULT", "Catalog", "inflection_bases", "join", "load", "own_path", "split"]
