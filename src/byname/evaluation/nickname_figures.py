"""Driscoll and Yarowsky's Figures 1 and 2, and the combiner's calibration."""

from typing import TYPE_CHECKING

import polars as pl

from byname.evaluation.figures import ACCENT, precision_figure
from byname.evaluation.nicknames import NicknameStudy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Figure 1 averages over names of like frequency, in this many groups for each power of ten.
GROUPS = 3


def nickname_figure(study: NicknameStudy) -> "Figure":
    """Nicknames against frequency; each method's precision against recall; and calibration."""
    best_first = study.summary["method"].reverse()
    figure = precision_figure({method: study.curves[method] for method in best_first}, study.bins)
    figure.set_size_inches(12, 10)
    curves, calibration = figure.axes
    grid = figure.add_gridspec(2, 2)
    curves.set_subplotspec(grid[1, :])
    curves.set(title="Figure 2: precision and recall on unseen nicknames", ylim=(0, 1.01))
    curves.legend(loc="upper right", frameon=False, fontsize=9)
    calibration.set_subplotspec(grid[0, 1])
    group = (pl.col("prior").log10() * GROUPS).floor().alias("group")
    means = study.names.group_by(group).agg(pl.mean("prior", "nicknames")).sort("group")
    names = figure.add_subplot(grid[0, 0], xscale="log")
    names.plot(means["prior"], means["nicknames"], "o-", color=ACCENT)
    names.set(
        xlabel="The name's share of the 1990 census",
        ylabel="Mean number of nicknames",
        title="Figure 1: commoner names have more nicknames",
    )
    names.spines[["top", "right"]].set_visible(False)
    return figure
