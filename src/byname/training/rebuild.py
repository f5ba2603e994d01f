"""Rebuilding every shipped table and model from the public data sets."""

from pathlib import Path

import polars as pl

from byname.nets.model import FIELDS, save_model
from byname.training.variants import fit_variants

NAME_LISTS = {"given": "givenname_common.txt", "surname": "surname_common.txt"}


def labelled_pairs(data: Path, field: str) -> pl.DataFrame:
    """Ancestry's labelled pairs: `a, b, match`."""
    return pl.read_csv(data / "ancestry_pairs" / f"{field}.csv").drop_nulls()


def common_names(data: Path, field: str) -> list[str]:
    """Ancestry's commonest names, the commonest first."""
    names = (data / "name_lists" / NAME_LISTS[field]).read_text(encoding="utf-8").split()
    return [name for name in names if name.isascii() and name.isalpha() and name.islower()]


def rebuild_spelling_model(data: Path, target: Path) -> None:
    model = {
        field: fit_variants(labelled_pairs(data, field), field, vocabulary=common_names(data, field))
        for field in FIELDS
    }
    save_model(model, target / "nets" / "spelling.npz", force=True)
