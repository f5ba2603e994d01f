"""The text of a place as a hierarchy and one of the world regions."""

from typing import TYPE_CHECKING

from byname.lazy import on_first_use
from byname.places.gazetteer import REGIONS
from byname.places.resolving import Place, check_region, resolve

if TYPE_CHECKING:
    from byname.places.column import resolve_column
else:
    __getattr__ = on_first_use(__name__, {"resolve_column": "column"})

__all__ = ["REGIONS", "Place", "check_region", "resolve", "resolve_column"]
