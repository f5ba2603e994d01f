"""Link rates by any column: who the linked records stand for, and who is left out.

A column shows its 40 commonest values. Years with more values go by decade, and other numbers by tenths of the
records.
"""

from typing import Any

import polars as pl

from byname.evaluation.metrics import wilson
from byname.linkage import Linkage
from byname.linkage.propensity import groups_of, traits_named, weights_for
from byname.linkage.tables import distinct_files, linked_records
from byname.records.own_columns import Keep

_SCHEMA = {
    **dict.fromkeys(("side", "column", "group"), pl.String),
    **dict.fromkeys(("records", "linked"), pl.UInt32),
    **dict.fromkeys(("rate", "rate_low", "rate_high", "share", "linked_share", "weighted_share"), pl.Float64),
}


def link_rates(found: Linkage, by: Keep = None) -> Any:
    """How many of the records in each group are linked, with the 95% interval.

    `by` names headers or fields; by default sex, year and place of birth, and how common the surname is. The
    columns are `side, column, group, records, linked, rate, rate_low, rate_high`; then the group's `share` of all
    records, its `linked_share` of the linked, and its `weighted_share` of those under inverse-probability weights.
    """
    files = distinct_files(found)
    traits, parts = traits_named(by, *files.values()), [pl.DataFrame(schema=_SCHEMA)]
    for side, records in files.items():
        groups, linked = groups_of(records, traits), linked_records(found, side)
        weights = weights_for(groups, linked)
        parts += [
            _rates(one, linked, weights).with_columns(side=pl.lit(side)).select(*_SCHEMA) for one in groups
        ]
    return found.answer(pl.concat(parts))


def _rates(groups: pl.Series, linked: pl.Series, weights: pl.Series) -> pl.DataFrame:
    records = pl.DataFrame([groups.alias("group"), linked, weights])
    counts = records.group_by("group").agg(pl.sum("linked", "ipw"), records=pl.len()).sort("group")
    low, high = zip(*map(wilson, counts["linked"], counts["records"]), strict=True)
    shares = {"share": "records", "linked_share": "linked", "weighted_share": "ipw"}
    return counts.with_columns(
        pl.col("group").cast(pl.String),
        pl.Series("rate_low", low, pl.Float64),
        pl.Series("rate_high", high, pl.Float64),
        column=pl.lit(groups.name),
        rate=pl.col("linked") / pl.col("records"),
        **{name: (pl.col(count) / pl.sum(count)).fill_nan(None) for name, count in shares.items()},
    )
