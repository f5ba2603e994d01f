"""The learned net on labelled pieces: Ancestry's pairs with unseen heads, FreeREG's forms, and its speed.

python bench/variants.py [--data FOLDER] [--quick] [--speed]
"""

import shutil
import sys
import tempfile
import zlib
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl
from harness import best_of, heading, options_parser, row
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

import byname
from byname.nets import model
from byname.nets.model import FIELDS
from byname.training.own_model import labelled_pairs
from byname.training.rebuild import common_names, refit

# The precision of WeRelate's tables on these pairs.
PRECISION = {"given": 0.968, "surname": 0.892}
FOLDS = 5


def held_out(data, field, folds):
    """Each fold of heads is scored by a model that was fitted without it."""
    pairs = labelled_pairs(data / "ancestry_pairs" / f"{field}.csv").drop_nulls()
    fold = pl.Series([zlib.crc32(b"fold" + head.encode()) % FOLDS for head in pairs["a"]])
    for held in range(folds):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(shutil.copy(model.SHIPPED, folder))
            with mock.patch.object(model, "SHIPPED", path):
                refit(path, field, pairs.filter(fold != held), common_names(data, field))
                scores = byname.score_pairs(
                    pairs.filter(fold == held), field=field, precision=PRECISION[field]
                )
        yield scores.summary


def parish(data):
    """How often a form's standard is among its ten first variants, of all the standards and of all known names."""
    forms = pl.read_csv(data / "parish_forms" / "forms.csv").drop_nulls()
    standards = forms["standard"].unique().sort().to_list()
    similar = process.cdist(forms["name"].to_list(), standards, scorer=JaroWinkler.similarity)
    nearest = np.array(standards)[np.argsort(-similar, 1)[:, :10]]
    forms = forms.with_columns(peer=(nearest == forms["standard"].to_numpy()[:, None]).any(1))
    for column, among in (("standards", standards), ("all", None)):
        found = byname.variants(forms["name"], field="given", among=among, top=10)
        found = found.select("name", standard=pl.col("variant").str.to_lowercase(), **{column: True}).unique()
        forms = forms.join(found, on=["name", "standard"], how="left").with_columns(
            pl.col(column).fill_null(False)
        )
    heading(
        "FreeREG forms",
        "Count",
        "Among the standards",
        "Among all known names",
        "Jaro-Winkler, among the standards",
    )
    for label, part in (("Latin and abbreviated", forms.filter(pl.col("kind") != "variant")), ("all", forms)):
        row(label, len(part), *(f"{part[column].mean():.1%}" for column in ("standards", "all", "peer")))


def jaro_winkler_neighbours(queries, among):
    cut = {"scorer": JaroWinkler.similarity, "score_cutoff": 0.85, "dtype": np.uint8, "workers": -1}
    return [process.cdist(part, among, **cut).nonzero() for part in np.array_split(queries, 20)]


def speed(data, sizes):
    names = common_names(data, "surname")
    heading("Variants of surnames", "Listed", "Variants", "byname s", "RapidFuzz s", "Ratio")
    for asked, listed in sizes:
        queries, among = names[1000 : 1000 + asked], names[:listed]
        _, theirs = best_of(1, jaro_winkler_neighbours, queries, among)
        for label, options in (("the default twenty", {}), ("all", {"top": None})):
            found, ours = best_of(1, byname.variants, queries, field="surname", among=among, **options)
            seconds = f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x"
            row(f"{asked:,} among {listed:,}", label, f"{len(found):,}", *seconds)


if __name__ == "__main__":
    parser = options_parser(__doc__)
    parser.add_argument("--speed", action="store_true", help="only the timings")
    options = parser.parse_args()
    speed(options.data, [(200, 2_000)] if options.quick else [(2_000, 20_000), (20_000, 200_000)])
    if options.speed:
        sys.exit()
    parish(options.data)
    heading("Ancestry's pairs, unseen heads", "At precision", "Recall", "Jaro-Winkler", "Calibration error")
    for field in FIELDS:
        folds = (
            pl.concat(held_out(options.data, field, 1 if options.quick else FOLDS)).group_by("method").mean()
        )
        ours, theirs = (
            folds.row(by_predicate=pl.col("method") == m, named=True) for m in ("learned", "jaro_winkler")
        )
        recalls = (f"{scores['recall_at_precision']:.1%}" for scores in (ours, theirs))
        row(field, f"{PRECISION[field]:.1%}", *recalls, f"{ours['calibration_error']:.3f}")
