"""Linking two files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from byname.arrays import Flags, Floats, Ids, distinct, find, unpack
from byname.columns import library_of
from byname.cores import on_all_cores
from byname.evidence.collection import Collection, collect
from byname.evidence.pairs import Evidence
from byname.linkage import rivals
from byname.linkage.blocking import candidate_pairs
from byname.linkage.decisions import Verdicts, verdicts_on
from byname.linkage.fitting import Fitting, Labels, fit
from byname.linkage.link_types import TwoFiles
from byname.linkage.model import Model, Models
from byname.linkage.observing import Progress, least_weight, observe_all, quietly
from byname.linkage.outcome import Linkage, Outcomes
from byname.linkage.parts import Parts, Whole, only
from byname.linkage.pool import Pool, check_names, name_fields, read_side
from byname.linkage.priors import Prior, strata
from byname.linkage.resolver import Joins, Partition, Proposal, Status, cut, decided, resolve
from byname.linkage.scoring import Scorer, prepared_tokenizer
from byname.linkage.summary import Summary
from byname.linkage.tables import link_table
from byname.records.own_columns import Keep

# Equally good candidates are a tie worth showing when one of them is this likely to be right.
TIED_TOGETHER = 0.4


def _best_and_tied(a: Ids, b: Ids, probability: Floats, *, one_to_one: bool) -> tuple[Flags, Flags]:
    """Which edges are the best of their left record and, if `one_to_one`, of their right; and which have an equal."""
    best, tied = np.ones(len(a), bool), np.zeros(len(a), bool)
    for rows in (a, b) if one_to_one else (a,):
        top, equal = rivals.leading(rows, probability)
        best &= top
        tied |= equal & (np.bincount(rows, probability * equal).take(rows) >= TIED_TOGETHER)
    return best, best & tied


class Proposed(NamedTuple):
    """Fitted edges. Which are their records' best, which have an equal, and which are therefore proposed."""

    fitting: Fitting
    best: Flags
    tied: Flags
    chosen: Flags
    proposal: Proposal

    @classmethod
    def of(cls, fitting: Fitting) -> "Proposed":
        (a, b, _), labels, probability = fitting.edges, fitting.labels, fitting.fit.probability
        link_type = cast("TwoFiles", fitting.link_type)
        best, tied = _best_and_tied(a, b, probability, one_to_one=link_type.one_to_one)
        chosen = (best & ~tied & ~labels.different) | labels.same
        ours, theirs = map(len, link_type.strata)
        # The right file's records are numbered on from the left one's.
        joins, no_parents = Joins(a, b + ours, probability), np.zeros(0, np.int64)
        proposal = Proposal(
            ours + theirs, [joins.where(chosen)], joins.where(~chosen), tied[~chosen], no_parents
        )
        return cls(fitting, best, tied, chosen, proposal)

    def settled(self, least: float) -> "Settled":
        (a, b, _), fitted = self.fitting.edges, self.fitting.fit
        linked = self.chosen & (fitted.probability >= least)
        status = np.select(
            [linked, fitted.impossible, ~self.best, self.tied],
            [Status.LINKED, Status.IMPOSSIBLE, Status.HAS_A_BETTER_RIVAL, Status.TIED],
            Status.TOO_UNLIKELY,
        )
        probability, status = decided(fitted.probability, status, self.fitting.labels)
        prior = self.fitting.link_type.prior(a, b)
        outcomes = Outcomes(a, b, prior, fitted.weight, fitted.households, probability, status)
        return Settled(fitted.scorer, outcomes, resolve(self.proposal, least))


class Settled(NamedTuple):
    """What has become of the edges, after the cut."""

    scorer: Scorer
    outcomes: Outcomes
    partition: Partition

    def linkage(self, left: Pool, right: Pool, evidence: Evidence, weighed: int, notes: list[str]) -> Linkage:
        summary = Summary.of(Whole(self.partition), (len(left), len(right)), weighed, notes)
        return Linkage(left, right, evidence, self.scorer, self.outcomes, summary, turned=False)


def observed_links(
    evidence: Evidence,
    pairs: Ids,
    verdicts: Verdicts,
    *,
    one_to_one: bool,
    whole: Prior | None = None,
    progress: Progress = quietly,
) -> Fitting:
    """The candidate `pairs` that could be one person, and the decided ones. For `whole` see `TwoFiles`."""
    left, right = evidence.left.profiles, evidence.right.profiles
    housed = "household" in left.values and "household" in right.values
    homes = (left.first("household"), right.first("household")) if housed else None
    link_type = TwoFiles((strata(left), strata(right)), one_to_one, homes, whole)
    if len(kept := verdicts.decided()):
        pairs = distinct(np.r_[pairs, kept])
    floor = least_weight(int(max(counts.sum() for counts in link_type.counted.records)))
    edges = observe_all(evidence, *unpack(pairs), floor, find(kept, pairs) >= 0, progress)
    labels = Labels(edges.among(verdicts.same), edges.among(verdicts.different))
    return Fitting(edges, evidence.right.collection, link_type, labels)


def settle_links(parts: Parts[Fitting], precision: float | None) -> Parts[Settled]:
    """Accept each record's best edge where it is probable enough. The parts have been fitted."""
    proposed = parts.map(Proposed.of)
    least = cut(proposed.map(lambda part: part.proposal), precision)
    return proposed.map(lambda part: part.settled(least))


def _between(
    left: Pool,
    right: Pool,
    collection: Collection,
    verdicts: Verdicts,
    *,
    one_to_one: bool,
    precision: float | None,
    given: Model | None,
    progress: Progress,
) -> Linkage:
    progress("Finding candidates")
    sizes = len(left), len(right)
    tokenizer = prepared_tokenizer(collection)
    tokens = on_all_cores(tokenizer.tokens, [left.profiles, right.profiles])
    # The tokens are taken out of the list, so that their memory is freed after blocking.
    pairs = candidate_pairs(tokens.pop(0), tokens.pop(), sizes, within=False)
    evidence = Evidence.within(collection, left.profiles, right.profiles)
    whole = Whole(observed_links(evidence, pairs, verdicts, one_to_one=one_to_one, progress=progress))
    fit(whole, collection, given=given, progress=progress)
    return only(settle_links(whole, precision)).linkage(left, right, evidence, len(pairs), verdicts.notes)


def find_links(
    left: Any,
    right: Any,
    *,
    precision: float | None = None,
    many_to_one: bool = False,
    also: Sequence[str] = (),
    roles: Any = None,
    known: Any = None,
    decisions: Any = None,
    model: Any = None,
    progress: Progress = quietly,
) -> Linkage:
    """`link`, with its near misses, its explanations, its summary and its model."""
    rivals.check_precision(precision)
    also, models = [also] if isinstance(also, str) else also, Models.of(model)
    files = [read_side(left, "left", roles), read_side(right, "right", roles)]
    # The same records on both sides are still two files.
    files[1] = replace(files[1]) if files[0] is files[1] else files[1]
    check_names([name_fields(file) for file in files], pooled=False)
    progress("Counting names and places")
    collection, profiles = collect(files, also=also, model=models.spelling)
    ours, theirs = on_all_cores(lambda side: Pool.of(files[side], profiles[side]), (0, 1))
    verdicts = verdicts_on(*files, known=known, decisions=decisions, one_to_one=not many_to_one)
    verdicts = Verdicts(
        ours.placed(verdicts.same, theirs), ours.placed(verdicts.different, theirs), verdicts.notes
    )
    between = partial(
        _between, one_to_one=not many_to_one, precision=precision, given=models.linkage, progress=progress
    )
    if many_to_one or (len(ours), ours.fingerprint) <= (len(theirs), theirs.fingerprint):
        found = between(ours, theirs, collection, verdicts)
    else:
        # The same file goes first whichever was named first, so that both orders give the very same numbers.
        found = between(theirs, ours, collection, verdicts.mirrored()).mirrored()
    return replace(found, library=library_of(left))


def link(
    left: Any,
    right: Any,
    *,
    precision: float | None = None,
    many_to_one: bool = False,
    also: Sequence[str] = (),
    roles: Any = None,
    known: Any = None,
    decisions: Any = None,
    model: Any = None,
    explain: bool = False,
    keep: Keep = None,
    unlinked: bool = False,
    ipw: bool = False,
    by: Keep = None,
) -> Any:
    """The records of two files, frames or `Records` that are one person, best first.

    The columns are `left_id, right_id, probability, weight, left_name, right_name`; `explain` adds `why`.
    Then come the roles, if there are any. `find_links(...).table()` adds dates and places.

    - `precision` asks for the most links at that expected precision, instead of the best expected F1.
    - `many_to_one` lets several left records link to one right record.
    - `also` names further columns to compare, such as "email".
    - `roles` says who of each entry is linked, instead of its principals: "all", or such as "father,groom".
    - `known` is a table `left_id, right_id` of true pairs, and `decisions` one that also says "different".
    - `model` is a saved linkage `Model`, a model of spelling from `byname train variants`, or a list of both.
    - `keep` adds the records' own columns as `left_HEADER` and `right_HEADER`: "all", or those named.
    - `unlinked` adds a row for each record without a link.
    - `ipw` adds weights under which the linked left records are like them all, in the columns `by`.
    """
    found = find_links(
        left,
        right,
        precision=precision,
        many_to_one=many_to_one,
        also=also,
        roles=roles,
        known=known,
        decisions=decisions,
        model=model,
    )
    table = link_table(found, explain=explain, keep=keep, unlinked=unlinked, ipw=ipw, by=by, lives=None)
    return found.answer(table, typed_ids=True)
