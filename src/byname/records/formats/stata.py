"""Stata's .dta files: reading any, and writing them for Stata 14 and later.

A header becomes a name that Stata accepts. A column with a cell of over 2,045 bytes is written as a strL.
"""

import io
import re
import tempfile
from pathlib import Path

import polars as pl
import polars.selectors as cs
from anyascii import anyascii

from byname.errors import BynameError
from byname.records.cells import as_text
from byname.records.fields import DATE_PARTS
from byname.records.headers import understand

NAME_CHARACTERS, LABEL_CHARACTERS = 32, 80
# Stata keeps a large whole number as a double, which would change a longer one.
LARGEST_INTEGER = 2**53
_RESERVED = re.compile(
    r"_all|_b|byte|_coef|_cons|double|float|if|in|int|long|_n|_N|_pi|_pred|_rc|_se|_skip|str(\d+|L)|using|with"
)


def _variable_names(headers: list[str]) -> list[str]:
    """Distinct names that Stata accepts: "Left Näme" is Left_Name."""
    names: dict[str, None] = {}
    for header in headers:
        stem = re.sub(r"\W+", "_", anyascii(header)).rstrip("_")
        if not re.match(r"[A-Za-z_]", stem) or _RESERVED.fullmatch(stem):
            stem = f"v_{stem}"
        name, number = stem[:NAME_CHARACTERS], 1
        while name in names:
            number += 1
            name = f"{stem[: NAME_CHARACTERS - len(str(number)) - 1]}_{number}"
        names[name] = None
    return list(names)


def dta_of(flat: pl.DataFrame) -> bytes:
    """A .dta file of plain cells, with each header as its variable's label."""
    import pyreadstat

    long = [
        one.name for one in flat.select(cs.integer()) if (one.cast(pl.Float64).abs() >= LARGEST_INTEGER).any()
    ]
    # Stata's missing text is the empty one.
    flat = flat.with_columns((cs.temporal() | cs.by_dtype(pl.Null) | cs.by_name(long)).cast(pl.String))
    flat = flat.with_columns(cs.string().fill_null(""))
    names = _variable_names(flat.columns)
    labels = [header[:LABEL_CHARACTERS] for header in flat.columns]
    with tempfile.TemporaryDirectory(prefix="byname-") as folder:
        path = Path(folder, "table.dta")
        try:
            named = flat.rename(dict(zip(flat.columns, names, strict=True)))
            pyreadstat.write_dta(named, path, column_labels=labels, version=14)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise BynameError(
                f"Stata's format cannot hold this table ({error}). Write .csv or .parquet."
            ) from None
        return path.read_bytes()


def read_stata(data: bytes, encoding: str | None, source: str) -> pl.DataFrame:
    """The variables, with labels in place of their codes. An age or a year stays a number."""
    import pyreadstat

    try:
        frame, about = pyreadstat.read_dta(io.BytesIO(data), output_format="polars", encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise BynameError(
            f"{source}: this is not a Stata file that can be read ({error}). Save it again, or give its --encoding."
        ) from None
    labelled = [
        as_text(frame[name]).replace({str(code).removesuffix(".0"): label for code, label in labels.items()})
        for name, labels in about.variable_value_labels.items()
        if not ((found := understand(name)) and found.part.endswith(("age", *DATE_PARTS)))
    ]
    return pl.DataFrame(frame).with_columns(labelled)
