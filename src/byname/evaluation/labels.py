"""From the labels on a stratified sample to the precision and recall of the whole run, with intervals.

A label stands for its stratum's size divided by the stratum's labels, and rows without one are left out. The
intervals close as a stratum is labelled in full.
"""

from typing import Any

import numpy as np
import polars as pl

from byname.errors import BynameError
from byname.evaluation.sampling import STRATA
from byname.evaluation.truth import with_roles_in_ids
from byname.linkage.decisions.table import SAME, UNDECIDED, verdict_column
from byname.records.layout import column_key, counted

# The ends of a 95% interval, in per cent.
ENDS = (2.5, 97.5)
# With this many simulated runs, an interval's ends are steady to the third decimal.
DRAWS = 20_000
# Jeffreys's prior: a stratum in which no error was seen may still hold some.
PRIOR = 0.5
# What can become of a left record. The first three are linked.
OUTCOMES = ("right", "wrong_with_a_match", "wrong_without", "missed", "rightly_unlinked")
_NEEDED = ("left_id", "right_id", "decision", "stratum", "stratum_size")


def is_sample(table: pl.DataFrame) -> bool:
    return {"stratum", "stratum_size"} <= set(map(column_key, table.columns))


def _labelled(table: pl.DataFrame, label: str) -> pl.DataFrame:
    """Each row's stratum, whether it is `labelled`, and the id and role of its true match."""
    table = table.rename({name: column_key(name) for name in table.columns if column_key(name) in _NEEDED})
    if lacking := [name for name in _NEEDED if name not in table.columns]:
        raise BynameError(f"{label}: the sample has lost its column {lacking[0]}. Put it back.")
    optional = ("true_id", "true_role", "left_role", "right_role")
    table = table.with_columns(
        pl.lit(None, pl.String).alias(one) for one in optional if one not in table.columns
    )
    table = table.drop_nulls("left_id").with_columns(
        pl.col("stratum", "stratum_size").cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
    )
    is_intact = (
        pl.col("stratum").is_between(1, len(STRATA))
        & (pl.col("stratum_size").n_unique().over("stratum") == 1)
        & (pl.col("stratum_size") >= pl.len().over("stratum"))
        & pl.struct("left_id", "left_role").is_unique()
    )
    if len(changed := table.filter(~is_intact.fill_null(False))):
        raise BynameError(
            f'{label}: the row of "{changed["left_id"][0]}" is there twice, or its stratum or stratum_size '
            "has been changed. Put it back as it was drawn."
        )
    table = table.with_columns(decision=verdict_column(table, label))
    same = pl.col("decision") == SAME
    other = pl.col("true_id").is_not_null() & pl.col("true_id").ne_missing(pl.col("right_id"))
    if len(odd := table.filter(same & (other == pl.col("right_id").is_not_null()))):
        raise BynameError(
            f'{label}: "{odd["left_id"][0]}" is marked {SAME}, but its row names no match, or two. '
            "Give true_id only where the match is not right_id."
        )
    shown = same & pl.col("right_id").is_not_null()
    return table.with_columns(
        labelled=(pl.col("decision") != UNDECIDED) | pl.col("true_id").is_not_null(),
        true_id=pl.when(shown).then("right_id").otherwise("true_id"),
        true_role=pl.when(shown).then("right_role").otherwise("true_role"),
    )


def _with_links(rows: pl.DataFrame, links: pl.DataFrame | None, label: str) -> pl.DataFrame:
    """Adds whether each record is `linked`, and whether `rightly`: in the sampled run, or else in `links`."""
    if links is None:
        linked = pl.col("stratum").is_in([number for number, one in enumerate(STRATA, 1) if one.linked])
        return rows.with_columns(linked=linked, rightly=linked & (pl.col("decision") == SAME))
    if "left_id" not in links.columns:
        raise BynameError(
            f"{label}: a sample scores pairs, not clusters. Give links with left_id and right_id."
        )
    truth = rows.select("left_id", "left_role", right_id="true_id", right_role="true_role")
    roles = ["left_role", "right_role"] if rows["left_role"].is_null().all() else []
    truth, links = with_roles_in_ids(truth.drop(roles), links.drop_nulls("right_id"))
    found = truth.with_row_index().join(links.select("left_id", given="right_id").unique(), on="left_id")
    if found["index"].is_duplicated().any():
        raise BynameError(
            f"{label}: the links give a sampled record several matches. Keep only the best of each."
        )
    row, right = pl.int_range(pl.len()), found.filter(pl.col("given") == pl.col("right_id"))
    return rows.with_columns(
        linked=row.is_in(found["index"].to_list()), rightly=row.is_in(right["index"].to_list())
    )


def _strata(rows: pl.DataFrame) -> pl.DataFrame:
    linked, matched, rightly = pl.col("linked"), pl.col("true_id").is_not_null(), pl.col("rightly")
    tests = (rightly, linked & ~rightly & matched, linked & ~matched, ~linked & matched, ~linked & ~matched)
    counts = {name: (test & pl.col("labelled")).sum() for name, test in zip(OUTCOMES, tests, strict=True)}
    by_stratum = rows.group_by("stratum").agg(
        records=pl.first("stratum_size"), drawn=pl.len(), labelled=pl.sum("labelled"), **counts
    )
    return by_stratum.sort("stratum")


def _sums(totals: np.ndarray) -> tuple[Any, Any, Any]:
    """The links, the right ones and the true matches, from the totals of the `OUTCOMES`."""
    right, wrong_with, wrong_without, missed, _ = np.moveaxis(totals, -1, 0)
    return right + wrong_with + wrong_without, right, right + wrong_with + missed


def _measures(totals: np.ndarray) -> dict[str, np.ndarray]:
    links, right, matches = _sums(totals)
    with np.errstate(invalid="ignore"):
        return {"precision": right / links, "recall": right / matches, "f1": 2 * right / (links + matches)}


def _simulated(counts: np.ndarray, sizes: np.ndarray, *, shared: bool) -> np.ndarray:
    """Likely totals of the outcomes: the labelled records as they are, and the rest of each stratum drawn.

    Each stratum's prior adds half an error. If `shared`, the linked strata add that much together, as do the others.
    """
    # For each stratum, whether it has linked records, and whether unlinked ones.
    kinds = np.c_[counts[:, :3].any(1), counts[:, 3:].any(1)]
    linked, unlinked = 1 / np.maximum(kinds.sum(0), 1) if shared else (1, 1)
    random, totals = np.random.default_rng(0), np.zeros((DRAWS, len(OUTCOMES)))
    for seen, size, kind in zip(counts, sizes, kinds, strict=True):
        # Being wrong has half of a link's prior, whichever way it is wrong.
        prior = PRIOR * np.array([1, linked / 2, linked / 2, unlinked, 1]) * kind.repeat([3, 2])
        possible = prior > 0
        shares = random.dirichlet((seen + prior)[possible], DRAWS)
        totals[:, possible] += seen[possible] + random.multinomial(size - seen.sum(), shares)
    return totals


def score_sample(
    table: pl.DataFrame, links: pl.DataFrame | None, label: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row of estimates and their 95% intervals, and the counts in each stratum.

    A labelled record stands for all the records of its stratum that are not labelled.
    """
    strata = _strata(_with_links(_labelled(table, label), links, label))
    if not strata["labelled"].sum():
        raise BynameError(f"{label}: no row is labelled yet. Write same or different under `decision`.")
    if len(empty := strata.filter(labelled=0)):
        raise BynameError(
            f"{label}: no row of stratum {empty['stratum'][0]} is labelled, so nothing can be said of its "
            f"{counted(empty['records'][0], 'record')}. Label some."
        )
    counts, sizes = strata.select(OUTCOMES).to_numpy().astype(np.int64), strata["records"].to_numpy()
    totals = (counts * (sizes / counts.sum(1))[:, None]).sum(0)
    estimates = _measures(totals)
    # Half an error in every stratum is a caution for the lower end, but would pull the upper end below the truth.
    draws = [_measures(_simulated(counts, sizes, shared=shared)) for shared in (False, True)]
    row = {name: float(value) for name, value in estimates.items()}
    for name, value in estimates.items():
        low, high = (
            np.nan if np.isnan(value) else np.nanpercentile(drawn[name], end)
            for drawn, end in zip(draws, ENDS, strict=True)
        )
        # A sample without errors gives an estimate at the very end of the scale.
        row |= {f"{name}_low": float(min(low, value)), f"{name}_high": float(max(high, value))}
    sums = dict(zip(("links", "correct", "true_pairs"), _sums(totals), strict=True))
    summary = pl.DataFrame([row | {name: round(value) for name, value in sums.items()}]).fill_nan(None)
    return summary.with_columns(labelled=strata["labelled"].sum()), strata


def account(strata: pl.DataFrame) -> str:
    """What the labels say of each stratum, in words."""
    lines = [
        f"{STRATA[row['stratum'] - 1].name}: {row['labelled']:,} of {row['records']:,} labelled; "
        f"{row['wrong_with_a_match'] + row['wrong_without']:,} wrong, "
        f"{row['wrong_with_a_match'] + row['missed']:,} missed."
        for row in strata.iter_rows(named=True)
    ]
    if blank := int((strata["drawn"] - strata["labelled"]).sum()):
        lines.append(
            f"Left out {counted(blank, 'row')} without a label. If they are the hard ones, this flatters."
        )
    return "\n".join([*lines, "Recall counts the matches that the labels name: those under true_id too."])
