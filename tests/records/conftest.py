import polars as pl
import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file, and return its path."""

    def save(content, name="people.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def pieces_of():
    """One person's pieces for an owner, as (role, text)."""

    def pieces(records, row=0, owner="self"):
        return records.pieces.filter(pl.col("row") == row, pl.col("owner") == owner)["role", "text"].rows()

    return pieces
