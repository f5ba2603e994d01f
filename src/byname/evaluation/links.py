"""Scoring any tool's links or clusters against the truth, pair by pair."""

from typing import Any, NamedTuple

import polars as pl

from byname.errors import BynameError
from byname.evaluation import metrics
from byname.evaluation.labels import is_sample, score_sample
from byname.evaluation.truth import PAIR, read_labelled, read_matches, with_roles_in_ids
from byname.records.tables import label_of, text_table

# Historical demographers commonly accept two wrong links in a hundred.
PRECISION = 0.98
_MEASURES = (
    "precision",
    "recall",
    "f1",
    "best_f1",
    "best_threshold",
    "recall_at_precision",
    "calibration_error",
)
_BOUNDS = ("precision_low", "precision_high", "recall_low", "recall_high")


class LinkScores(NamedTuple):
    """The one-row `summary`; for links with probabilities, also the precision-recall `curve` and `bins`."""

    summary: pl.DataFrame
    curve: pl.DataFrame | None
    bins: pl.DataFrame | None
    # For a labelled sample, what was found in each stratum.
    strata: pl.DataFrame | None = None


def score_links(
    links: Any, truth: Any = None, *, precision: float = PRECISION, intervals: bool = False
) -> pl.DataFrame:
    """One row: precision, recall, f1, best_f1, best_threshold, recall_at_precision, calibration_error...

    Each argument is a file or a frame, of pairs `left_id, right_id[, probability]` or of clusters
    `id[, source], cluster_id`. Truth as pairs lists the left records to score, with an empty `right_id` for
    those that have no match. Truth as clusters scores the pairs of records that it lists. Truth as
    pairs may have a column of verdicts, such as `match`; `intervals` then adds the 95% interval of both measures.

    A labelled sample from `sample_links` may stand alone, or be the truth. The row then holds the estimates for
    the whole run, always with their intervals.
    """
    scores = judge_links(links, truth, precision=precision)
    return (
        scores.summary
        if intervals or scores.strata is not None
        else scores.summary.drop(_BOUNDS, strict=False)
    )


def judge_links(links: Any, truth: Any = None, *, precision: float = PRECISION) -> LinkScores:
    """`score_links`, with the curves behind it."""
    label, truth_label = label_of(links, "links"), label_of(truth, "truth")
    labels = text_table(links if truth is None else truth, truth_label, [])
    if is_sample(labels):
        scored_links = None if truth is None else read_matches(links, label, is_truth=False)
        summary, strata = score_sample(labels, scored_links, label if truth is None else truth_label)
        return LinkScores(summary, None, None, strata)
    if truth is None:
        raise BynameError(f"{label}: this is no sample from `link --sample`. Give the truth with --truth.")
    found, known = with_roles_in_ids(
        read_matches(links, label, is_truth=False), read_labelled(labels, truth_label)
    )
    linked, correct, matches, scored = _counted(found, known, label, truth_label)
    if not matches:
        raise BynameError(
            f"{truth_label}: it holds no true pair among these ids. Check that it is the truth."
        )

    reached, f1 = correct / linked if linked else None, 2 * correct / (linked + matches)
    row = {"precision": reached, "recall": correct / matches, "f1": f1, "best_f1": f1}
    row["recall_at_precision"] = correct / matches if reached and reached >= precision else 0.0
    curve = bins = None
    if scored is not None and linked and "probability" in scored.columns:
        scored = scored.rename({"probability": "score"})
        curve, bins = metrics.precision_recall(scored, matches), metrics.calibration(scored)
        row["best_f1"], row["best_threshold"] = (
            curve.select("f1", "threshold").top_k(1, by=["f1", "threshold"]).row(0)
        )
        row["recall_at_precision"] = metrics.recall_at_precision(curve, precision)
        row["calibration_error"] = metrics.calibration_error(bins)
    summary = pl.DataFrame([row], schema=dict.fromkeys(_MEASURES, pl.Float64))
    counts = {"links": linked, "correct": correct, "true_pairs": matches}
    summary = summary.hstack(pl.DataFrame([counts]))
    # The pairs of one cluster stand and fall together, so these intervals would be too narrow for them.
    if "cluster_id" not in known.columns:
        bounds = (*metrics.wilson(correct, linked), *metrics.wilson(correct, matches))
        summary = summary.hstack(pl.DataFrame([bounds], dict.fromkeys(_BOUNDS, pl.Float64), orient="row"))
    return LinkScores(summary, curve, bins)


def _counted(
    found: pl.DataFrame, truth: pl.DataFrame, label: str, truth_label: str
) -> tuple[int, int, int, pl.DataFrame | None]:
    """The numbers of linked, correct and true pairs; and each link with its `match`, where links are listed."""
    if "cluster_id" in found.columns:
        if "cluster_id" in truth.columns:
            return *_between_clusterings(found, truth, truth_label), None
        found = _as_pairs(found, truth, label)
    links = found.drop_nulls("right_id")
    scored, matches = (
        _against_clusters(links, truth, truth_label)
        if "cluster_id" in truth.columns
        else _against_pairs(links, truth)
    )
    return scored.height, int(scored["match"].sum()), matches, scored


def _each_once(links: pl.DataFrame) -> pl.DataFrame:
    return links.group_by(PAIR).max()


def _against_pairs(links: pl.DataFrame, truth: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    true = truth.filter("same").select(PAIR).drop_nulls().unique().with_columns(match=True)
    # That one pair is wrong says nothing of its left record's other links.
    judged = (
        links.join(truth.filter("same"), on="left_id", how="semi"),
        links.join(truth, on=PAIR, how="semi"),
    )
    scored = _each_once(pl.concat(judged)).join(true, on=PAIR, how="left")
    return scored.with_columns(pl.col("match").fill_null(False)), true.height


def _against_clusters(links: pl.DataFrame, truth: pl.DataFrame, label: str) -> tuple[pl.DataFrame, int]:
    """With two sources in the truth, links run from one to the other. Otherwise a link has no direction."""
    if sides := _sides(truth, links):
        sizes = [side.group_by("cluster_id").len() for side in sides]
        both = sizes[0].join(sizes[1], on="cluster_id")
        matches = int((both["len"].cast(pl.Int64) * both["len_right"]).sum())
    else:
        _check_ids(truth, label)
        sides, matches = (truth, truth), _pairs_within(truth, "cluster_id")
        links = links.with_columns(left_id=pl.min_horizontal(PAIR), right_id=pl.max_horizontal(PAIR))
        links = links.filter(pl.col("left_id") != pl.col("right_id"))
    scored = _each_once(links).join(sides[0].select(left_id="id", ours="cluster_id"), on="left_id")
    scored = scored.join(sides[1].select(right_id="id", theirs="cluster_id"), on="right_id")
    return scored.with_columns(match=pl.col("ours") == pl.col("theirs")), matches


def _as_pairs(clusters: pl.DataFrame, truth: pl.DataFrame, label: str) -> pl.DataFrame:
    """The links that clusters make for the truth's left records."""
    if sides := _sides(clusters, truth):
        lefts, rights = sides
    else:
        _check_ids(clusters, label)
        lefts = rights = clusters
    lefts = lefts.select("cluster_id", left_id="id").join(truth, on="left_id", how="semi")
    pairs = lefts.join(rights.select("cluster_id", right_id="id"), on="cluster_id").select(PAIR)
    if sides:
        return pairs
    # In one file a pair has no direction: it counts once, and as the truth writes it if it does.
    pairs = pairs.filter(pl.col("left_id") != pl.col("right_id"))
    true = pairs.join(truth, on=PAIR, how="semi")
    others = pairs.join(truth, on=PAIR, how="anti").join(truth, left_on=PAIR, right_on=PAIR[::-1], how="anti")
    unordered = pl.struct(low=pl.min_horizontal(PAIR), high=pl.max_horizontal(PAIR))
    return pl.concat([true, others.filter(unordered.is_first_distinct())])


def _sides(clusters: pl.DataFrame, pairs: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame] | None:
    """The clusters' left and right records, if they come from two sources.

    Left is the source that holds more of the pairs' left ids; where both files number their rows, the first.
    """
    if "source" not in clusters.columns or clusters["source"].n_unique() != 2:
        return None
    first, second = clusters.partition_by("source", maintain_order=True)

    def fit(left: pl.DataFrame, right: pl.DataFrame) -> int:
        held = pl.col("left_id").is_in(left["id"].implode()), pl.col("right_id").is_in(right["id"].implode())
        return sum(pairs.filter(test).height for test in held)

    return (first, second) if fit(first, second) >= fit(second, first) else (second, first)


def _between_clusterings(found: pl.DataFrame, truth: pl.DataFrame, label: str) -> tuple[int, int, int]:
    """Linked, correct and true pairs, from the sizes of the clusters alone."""
    keys = ["id"]
    if found["id"].is_duplicated().any() or truth["id"].is_duplicated().any():
        if "source" not in found.columns or "source" not in truth.columns:
            raise BynameError(f"{label}: the files share ids. Give the links and the truth a source column.")
        keys.append("source")
    both = found.join(truth.select(*keys, person="cluster_id"), on=keys)
    if both.is_empty():
        raise BynameError(f"{label}: none of its records is in the clusters. Check the ids and the sources.")
    linked, correct = _pairs_within(both, "cluster_id"), _pairs_within(both, "cluster_id", "person")
    return linked, correct, _pairs_within(truth, "cluster_id")


def _pairs_within(records: pl.DataFrame, *groups: str) -> int:
    sizes = records.group_by(groups).len()["len"].cast(pl.Int64)
    return int((sizes * (sizes - 1) // 2).sum())


def _check_ids(clusters: pl.DataFrame, label: str) -> None:
    if len(shared := clusters.filter(pl.col("id").is_duplicated())["id"]):
        raise BynameError(
            f'{label}: the id "{shared[0]}" is in several sources, which pairs of ids cannot tell apart. '
            "Give both the links and the truth as clusters with a source column."
        )
