"""Scoring a reconstitution: which mentions it made one person, against who they truly are."""

from typing import Any

import polars as pl

from byname.errors import BynameError
from byname.evaluation import metrics
from byname.linkage.tables import MENTION
from byname.reconstitution.groupings import group_numbers, read_grouping
from byname.records.tables import label_of

PRINCIPALS = ["self", "groom", "bride"]


def score_people(result: Any, truth: Any) -> pl.DataFrame:
    """Pair precision, recall and F1: a row for `all` mentions and one for the `principals`.

    Each argument is a file or frame of `source, id, role`, and `person_id` or `person`. Sources are matched by
    the name of the file. The truth may list only some people. Pairs are counted from each listed mention: the
    others of its group are predicted, and the others of its person are true.

    - `recall_by_person` is the mean of each person's recall, so that a few much-named people do not decide it.
    - `listed_precision` leaves out the mentions that the truth does not list, for a truth that may have
      overlooked some of its people's.
    - `calibration_error` is the mean distance of the result's probabilities from how often they came true.
    - `missing` counts the listed mentions that the result lacks. Each stands alone.
    """
    mentions = _matched(result, truth)
    views = {"all": mentions, "principals": mentions.filter(pl.col("role").is_in(PRINCIPALS))}
    return pl.concat(
        _scores(_counted(view)).select(pl.lit(name).alias("mentions"), pl.all())
        for name, view in views.items()
    )


def calibration_of_people(result: Any, truth: Any) -> pl.DataFrame:
    """How often mentions belong to their person, in bins of the stated probability."""
    return metrics.calibration(_judged(_counted(_matched(result, truth))))


def _counted(mentions: pl.DataFrame) -> pl.DataFrame:
    """The listed mentions, each with its numbers of `predicted`, `listed`, `true` and `correct` partners."""

    def others(count: pl.Expr, *within: str) -> pl.Expr:
        return count.over(within).cast(pl.Int64) - 1

    return mentions.with_columns(
        predicted=others(pl.len(), "group"),
        listed=others(pl.col("person").count(), "group"),
        true=others(pl.len(), "person"),
        correct=others(pl.len(), "group", "person"),
    ).drop_nulls("person")


def _judged(listed: pl.DataFrame) -> pl.DataFrame:
    """A mention belongs to its group if at least half of the others there are the same person."""
    joined = listed.filter(pl.col("predicted") > 0, pl.col("probability").is_not_nan())
    return joined.select(score="probability", match=2 * pl.col("correct") >= pl.col("predicted"))


def _scores(listed: pl.DataFrame) -> pl.DataFrame:
    correct, predicted, true = (pl.col(name).sum() for name in ("correct", "predicted", "true"))
    by_person = listed.filter(pl.col("true") > 0).group_by("person").agg(recall=correct / true)["recall"]
    error = metrics.calibration_error(metrics.calibration(_judged(listed)))
    return listed.select(
        precision=correct / predicted,
        recall=correct / true,
        f1=2 * correct / (predicted + true),
        recall_by_person=pl.lit(by_person.mean(), pl.Float64),
        listed_precision=correct / pl.col("listed").sum(),
        calibration_error=pl.lit(error, pl.Float64),
        listed=pl.len(),
        missing=pl.col("missing").sum(),
    ).fill_nan(None)


def _matched(result: Any, truth: Any) -> pl.DataFrame:
    """Every mention of either table, with its `group` in the result and its true `person`, if listed."""
    label, truth_label = label_of(result, "result"), label_of(truth, "truth")
    found = read_grouping(result, label).rename({"person": "group"})
    known = read_grouping(truth, truth_label).drop("probability").drop_nulls("person")
    if known.join(found, on=MENTION, how="semi").is_empty():
        sources = [
            ", ".join(table["source"].unique().sort().head(5)) or "nothing" for table in (known, found)
        ]
        raise BynameError(
            f"{truth_label}: none of its mentions is in {label}. It lists {sources[0]}, and the result has "
            f"{sources[1]}. Check the file names, the ids and the roles."
        )
    both = found.with_columns(missing=False).join(known, on=MENTION, how="full", coalesce=True)
    return both.with_columns(group_numbers("group"), pl.col("missing").fill_null(True))
