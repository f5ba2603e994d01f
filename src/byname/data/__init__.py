"""The shipped word lists, catalog, frequencies and models."""

from pathlib import Path

FOLDER = Path(__file__).parent


def rows(name: str) -> list[list[str]]:
    """The rows of a shipped tab-separated table, without its header and its `#` comments.

    Cells left off the end of a line come back empty.
    """
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    header, *body = (line.split("\t") for line in lines if line and not line.startswith("#"))
    return [cells + [""] * (len(header) - len(cells)) for cells in body]
