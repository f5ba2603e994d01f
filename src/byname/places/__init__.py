"""The text of a place as a hierarchy and one of the world regions."""

from byname.places.gazetteer import REGIONS
from byname.places.resolving import Place, check_region, resolve, resolve_column

__all__ = ["REGIONS", "Place", "check_region", "resolve", "resolve_column"]
