"""Precision, recall and calibration of scored pairs, whatever scored them; and the cost of recall in hits."""

import numpy as np
import polars as pl

CALIBRATION_BINS = 10
# Standard errors on each side of a 95% interval.
Z = 1.959964


def wilson(successes: float, trials: float) -> tuple[float | None, float | None]:
    """E. B. Wilson's 95% interval for a share."""
    if not trials:
        return None, None
    middle = (successes + Z**2 / 2) / (trials + Z**2)
    half = Z * (successes * (trials - successes) / trials + Z**2 / 4) ** 0.5 / (trials + Z**2)
    share = successes / trials
    return min(max(middle - half, 0), share), max(min(middle + half, 1), share)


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


def on_frontier(points: pl.DataFrame) -> pl.Series:
    """Wilson's winners among points `hits, recall`: no other is as good in both and better in one."""
    hits, recall = points["hits"].to_numpy(), points["recall"].to_numpy()
    as_good = (hits <= hits[:, None]) & (recall >= recall[:, None])
    beaten = (as_good & ~as_good.T).any(1)
    # A method that finds nobody costs nothing, and has won nothing.
    return pl.Series("frontier", ~beaten & (recall > 0), pl.Boolean)


def recall_at(curve: pl.DataFrame, hits: float) -> float | None:
    """The recall of a curve `hits, recall` at this cost, on a straight line between its two nearest points.

    None if the curve is never so cheap. Beyond its end, the recall is that of its end.
    """
    points = _winners(curve)
    if points.is_empty() or hits < points["hits"][0]:
        return None
    return float(np.interp(hits, points["hits"], points["recall"]))


def hits_at(curve: pl.DataFrame, recall: float) -> float | None:
    """What this recall costs on a curve `hits, recall`; None if the curve never reaches it."""
    points = _winners(curve)
    if points.is_empty() or recall > points["recall"][-1]:
        return None
    return float(np.interp(recall, points["recall"], points["hits"]))


def _winners(curve: pl.DataFrame) -> pl.DataFrame:
    return curve.filter(on_frontier(curve)).select("hits", "recall").unique().sort("hits")
