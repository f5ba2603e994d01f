import importlib.util
from pathlib import Path

import polars as pl
import pytest


@pytest.fixture(scope="session")
def synthetic():
    spec = importlib.util.spec_from_file_location(
        "synthetic", Path(__file__).parents[2] / "bench" / "synthetic.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def table():
    """A frame from a header and rows, each with commas between its cells."""
    return lambda *lines: pl.read_csv("\n".join(lines).encode(), infer_schema=False)
