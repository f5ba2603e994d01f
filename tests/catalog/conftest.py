import polars as pl
import pytest

from byname import catalog
from byname.names.normalize import fold


@pytest.fixture
def keys():
    """The keys of one name, as written, in one view of the catalog as it stands."""

    def keys_of(name, region="default", *, view="regional", field="given"):
        terms = pl.DataFrame({"text": [fold(name)], "region": [region]})
        return set(getattr(catalog.load(), view)(terms, field)["key"])

    return keys_of


@pytest.fixture
def meet(keys):
    """Whether two names share a key."""
    return lambda a, b, region="default", **options: bool(
        keys(a, region, **options) & keys(b, region, **options)
    )


@pytest.fixture(params=["regional", "universal", "cultural"])
def view(request):
    return request.param
