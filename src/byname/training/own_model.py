"""A model of variants fitted to the user's own pairs."""

from typing import Any

import polars as pl

from byname.errors import BynameError
from byname.files import PathLike, check_target
from byname.nets.model import FIELDS, load_model, save_model
from byname.records.tables import label_of, text_table
from byname.training.variants import fit_variants

_LABELS = dict.fromkeys(("1", "1.0", "true", "yes", "y"), 1) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n"), 0
)


def labelled_pairs(pairs: Any, *, all_match: bool = False) -> pl.DataFrame:
    """`a, b, match` (1 or 0) from a file or a frame. With `all_match`, the last column may be left out."""
    label, columns = label_of(pairs, "pairs"), ["a", "b", "match"]
    table = text_table(pairs, label, columns)
    if all_match and "match" not in table.columns:
        table = table.with_columns(match=pl.lit("1"))
    if missing := [column for column in columns if column not in table.columns]:
        raise BynameError(
            f'{label}: there is no column "{missing[0]}". Found: {", ".join(table.columns)}. '
            "Name the columns a, b and match."
        )
    match = table["match"].str.to_lowercase().replace_strict(_LABELS, default=None, return_dtype=pl.Int8)
    if len(unread := match.is_null().arg_true()):
        raise BynameError(
            f'{label}: row {unread[0] + 1} has "{table["match"][unread[0]] or ""}" under match. Write 1 or 0.'
        )
    if not match.sum():
        raise BynameError(f"{label}: no pair is labelled a match. Write 1 under match for the variants.")
    return table.select("a", "b", match)


def train_variants(
    pairs: Any,
    path: PathLike,
    *,
    field: str,
    model: PathLike | None = None,
    afresh: bool = False,
    force: bool = False,
) -> None:
    """Fit the model of one field to pairs `a, b[, match]`, and write it to `path` for use as `model`.

    By default the shipped model, or an earlier `model`, is adapted, and keeps what the pairs say nothing of.
    `afresh` starts from nothing, which takes thousands of pairs, of both labels. The other field stays as it was.
    """
    check_target(path, force=force)
    start, table = load_model(field, model), labelled_pairs(pairs, all_match=True).drop_nulls()
    fitted = fit_variants(table, field, start=None if afresh else start)
    save_model({name: load_model(name, model) for name in FIELDS} | {field: fitted}, path, force=force)
