"""The trade-off between cost and recall: its winners, and reading a curve at a given cost or recall."""

import numpy as np
import polars as pl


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
