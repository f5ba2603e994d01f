"""Precision, recall and calibration of scored pairs, whatever scored them."""

import polars as pl

CALIBRATION_BINS = 10


def precision_recall(scored: pl.DataFrame, matches: int) -> pl.DataFrame:
    """`threshold, precision, recall, f1` for each distinct score of pairs `score, match`, highest first.

    `matches` counts the true pairs, those that were never scored included. Tied pairs go in together.
    """
    steps = scored.group_by("score").agg(pl.len(), pl.sum("match")).sort("score", descending=True)
    taken, correct = (pl.col(name).cast(pl.Int64).cum_sum() for name in ("len", "match"))
    return steps.select(
        threshold="score",
        precision=correct / taken,
        recall=correct / matches,
        f1=2 * correct / (taken + matches),
    )


def recall_at_precision(curve: pl.DataFrame, precision: float) -> float:
    """The most recall of any threshold that is at least this precise; 0 if none is."""
    return max(curve.filter(pl.col("precision") >= precision)["recall"], default=0.0)


def average_precision(curve: pl.DataFrame) -> float:
    """The area under the curve, taken in steps."""
    gain = pl.col("recall") - pl.col("recall").shift(fill_value=0)
    return float(curve.select((gain * pl.col("precision")).sum()).item())


def calibration(scored: pl.DataFrame) -> pl.DataFrame:
    """`pairs, probability, share` for each tenth of the scale: the promise, and the share that match."""
    tenth = (pl.col("score") * CALIBRATION_BINS).floor().clip(upper_bound=CALIBRATION_BINS - 1)
    bins = scored.group_by(tenth).agg(pairs=pl.len(), probability=pl.mean("score"), share=pl.mean("match"))
    return bins.sort("score").drop("score")


def calibration_error(bins: pl.DataFrame) -> float | None:
    """The gap between promise and outcome, averaged over the pairs."""
    gap = (bins["probability"] - bins["share"]).abs()
    return float((gap * bins["pairs"]).sum()) / float(bins["pairs"].sum()) if bins.height else None
