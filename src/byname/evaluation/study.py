"""Wilson's study: the recall and the cost of each method, on any records with known matches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from byname.arrays import Flags
from byname.errors import BynameError
from byname.evaluation.metrics import Z, on_frontier, wilson
from byname.evaluation.trials import TABLES, Database, Trial
from byname.evaluation.truth import known_pairs
from byname.nets.methods import Method
from byname.records import Records, read
from byname.records.tables import label_of

# The 16 rows of the paper's Table 1, the two that its Table 3 adds, and our own.
DEFAULT_METHODS = (
    *("orig", "soundex", "nysiis", "metaphone", "double_metaphone", "edit"),
    *("regional", "regional+orig", "universal", "universal+orig"),
    *("culture_person", "culture_person+orig", "culture_relatives", "culture_relatives+orig"),
    *("culture_default", "culture_default+orig"),
    *("edit+orig", "orig+swap"),
    *("daitch_mokotoff", "cologne", "learned"),
)
# The tables hold a curve between these cuts; beyond them it is all but flat.
SHOWN_CUTS = {"given": (-2, 8), "surname": (-2, 12), "both": (-2, 18)}


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The results.

    - `table` has `fields, method, recall, hits, coverage, frontier, fraction`, the ends of the 95% intervals
      (`recall_low` to `hits_high`), whether the method is `weighted`, the `cut` of the rows that are points
      of its curve, and `unweighted_frontier`: the winners among the methods without weights, as in the paper.
    - `curves` has the weighted method's every point. For `both`, the cut is on the sum of the two fields.
    - `pairs` has the ids and names of the known pairs, and `size` counts the records of the database.
    """

    table: pl.DataFrame
    curves: pl.DataFrame
    pairs: pl.DataFrame
    size: int
    notes: list[str]
    found: dict[tuple[str, str], Flags]

    @property
    def tables(self) -> list[str]:
        """Those of given, surname and both that were studied."""
        return self.table["fields"].unique(maintain_order=True).to_list()

    def methods(self, fields: str) -> pl.DataFrame:
        """The rows of one table that are methods, without the points of a curve."""
        return self.table.filter(pl.col("cut").is_null(), fields=fields)

    def __repr__(self) -> str:
        return f"<Study: {self.pairs.height:,} known pairs among {self.size:,} records>\n{self.table}"

    def curve(self, fields: str) -> pl.DataFrame:
        """The weighted method's `cut, recall, hits` in one table, for `recall_at` and `hits_at`."""
        return self.curves.filter(fields=fields).select("cut", "recall", "hits")

    def missed(self, method: str, fields: str | None = None) -> pl.DataFrame:
        """The known pairs that a method of this study does not bring together, in one table or in each."""
        name = Method.parse(method).name
        parts = [
            self.pairs.filter(~found).select(pl.lit(table).alias("fields"), pl.lit(name).alias("method"), "*")
            for (table, studied), found in self.found.items()
            if studied == name and fields in (None, table)
        ]
        if not parts:
            asked = f'"{name}" on {fields}' if fields else f'"{name}"'
            raise BynameError(f"{asked} is not in this study. Add it to the methods and fields.")
        return pl.concat(parts)


def run_study(
    left: Any,
    right: Any = None,
    *,
    truth: Any,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    fields: str | Iterable[str] = tuple(TABLES),
    first_given: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Study:
    """Query a database of all the records with the left one of each known pair, by each method.

    `left` and `right` are files, frames or `Records`; without `right`, the pairs lie within `left`. `truth`
    has `left_id, right_id` or `id[, source], cluster_id`. `first_given` leaves out all later given names.
    """
    chosen, tables = Method.parse_all(methods), _tables(fields)
    files = [read(left, name=label_of(left, "left"))]
    if right is not None:
        files.append(read(right, name=label_of(right, "right")))
    pairs, notes = known_pairs(truth, files[0], files[1] if right is not None else None)
    records = Records.concat(files)
    pieces = records.pieces.filter(owner="self")
    if first_given:
        pieces = pieces.filter((pl.col("field") != "given") | (pl.col("position") == 0))
    if any(method.needs_region for method in chosen) and records.people["relatives_region"].is_null().all():
        notes.append(
            "No record has a place with a known region, so the regional and culture catalogs give no keys. "
            "Give everyone a place with --set event_place=COUNTRY."
        )

    rows: list[pl.DataFrame] = []
    curves, found = [], {}
    for columns in dict.fromkeys(method.region_columns for method in chosen):
        database = Database(pieces, records.people, pairs, columns)
        for method in (method for method in chosen if method.region_columns == columns):
            if progress:
                progress(f"Method {len(rows) // len(tables) + 1} of {len(chosen)}: {method.name}")
            for table, trial in zip(tables, database.trials(_as_net(method), tables), strict=True):
                found[table, method.name] = trial.scores >= 0
                weighted = method.weighted is not None
                row = _points(trial, len(records), table, [method.name], weighted=weighted)
                rows.append(row.with_columns(cut=pl.lit(None, pl.Float64)))
            if method.weighted and method.weighted.cut is None:
                for table, trial in zip(tables, database.trials(method, tables), strict=True):
                    name = f"{method.name}_sum" if table == "both" else method.name
                    names = [f"{name}:{cut:g}" for cut in trial.cuts]
                    curves.append(_points(trial, len(records), table, names, weighted=True))
    all_curves = pl.concat([rows[0].clear(), *curves])
    results = pl.concat(_table(pl.concat(rows), all_curves, table) for table in tables)
    return Study(results, all_curves, _named(pairs, records.people), len(records), notes, found)


def _as_net(method: Method) -> Method:
    """The method without its weights, so that a hit on either field is a hit, as for every other.

    The learned net holds each name itself, so `orig` adds nothing to it; and a union has no weights.
    """
    return Method.parse(f"{method.name}+orig") if method.weighted else method


def _tables(fields: str | Iterable[str]) -> list[str]:
    asked = [name.strip() for name in (fields.split(",") if isinstance(fields, str) else fields)]
    if not asked or set(asked) - set(TABLES):
        raise BynameError(
            f'"{",".join(asked)}" are not fields of the study. Choose from: {", ".join(TABLES)}.'
        )
    return [table for table in TABLES if table in asked]


def _points(trial: Trial, size: int, table: str, names: list[str], *, weighted: bool) -> pl.DataFrame:
    """Recall and cost at each cut."""
    n = len(trial.scores)
    found = n - np.searchsorted(np.sort(trial.scores), trial.cuts)
    low, high = np.array([wilson(count, n) for count in found]).T
    points = {
        "recall": found / n,
        "hits": trial.hits,
        "recall_low": low,
        "recall_high": high,
        "hits_low": np.maximum(trial.hits - Z * trial.hits_error, 0),
        "hits_high": np.minimum(trial.hits + Z * trial.hits_error, size),
        "cut": trial.cuts,
        "method": names,
        "fields": table,
        "weighted": weighted,
    }
    hits = pl.col("hits")
    return pl.DataFrame(points).with_columns(
        coverage=hits / size, fraction=pl.when(hits > 0).then(size / hits)
    )


def _table(rows: pl.DataFrame, curves: pl.DataFrame, table: str) -> pl.DataFrame:
    """One table, from the highest recall down, with its winners marked."""
    shown = curves.filter(pl.col("cut").is_between(*SHOWN_CUTS[table]))
    rows = pl.concat([rows, shown]).filter(fields=table).unique("method", keep="first", maintain_order=True)
    rows = rows.sort("recall", "hits", descending=[True, False], maintain_order=True)
    unweighted = rows.filter(~pl.col("weighted"))
    winners = unweighted.filter(on_frontier(unweighted))["method"]
    return rows.select(
        *("fields", "method", "recall", "hits", "coverage", on_frontier(rows), "fraction"),
        *("recall_low", "recall_high", "hits_low", "hits_high", "weighted", "cut"),
        unweighted_frontier=pl.col("method").is_in(winners.implode()),
    )


def _named(pairs: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        {
            f"{side}_{column}": people[column].gather(pairs[side])
            for column in ("id", "given", "surname")
            for side in ("left", "right")
        }
    )
