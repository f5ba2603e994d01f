"""Fitting the shipped linkage model: the m of each level, how groups grow, and the networks of `reconstitute`."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from byname.arrays import Floats, Ids, numbered, pack, unpack
from byname.evidence.collection import collect
from byname.evidence.levels import Comparison
from byname.evidence.pairs import Evidence
from byname.linkage.duplicates import settle_duplicates, single_records
from byname.linkage.group_scoring import Growth
from byname.linkage.model import Model
from byname.linkage.parts import Whole, only
from byname.linkage.pool import Pool
from byname.linkage.pooled import fitted_share, pairs_within, pooled_run, sampled
from byname.nets.model import FIELDS
from byname.records import Records
from byname.training import labelled
from byname.training.labelled import Labelled
from byname.training.linkage_networks import fit_networks

# A set has a say on the m's of a case when it has this many true pairs in it.
LEAST_PAIRS = 300
# The training sets have made-up slips, so a contradiction gets at most this many times its first guess.
MOST_TIMES = 1.5
# The values tried for each number of `Growth`, one number after another.
GROWTH_GRID = {"repetition": (0.2, 0.35, 0.5), "smaller": (-1.0, -0.5, 0.0), "larger": (0.0, 0.25, 0.5, 0.75)}
# The order in which equal pairs are taken alone moves the F1 by nearly this much.
CLEARLY_BETTER = 0.004
SIMULATED_PARISHES = 56


def fit_m(sets: Sequence[Labelled]) -> dict[str, dict[str, float]]:
    """Halfway, in bits, from each level's first guess to its median rate in the sets, so that no one set decides."""
    found: dict[Comparison, list[Floats]] = defaultdict(list)
    for one in sets:
        collection, (profiles,) = collect([records := Records.concat(one.files)])
        pool = Pool.of(records, profiles)
        listed = np.flatnonzero((people := one.people(pool)) >= 0)
        pairs = pack(*map(listed.take, unpack(pairs_within(people[listed]))))
        evidence = Evidence.within(collection, pool.profiles, pool.profiles)
        for seen in evidence.observe(*unpack(sampled(pairs, fitted_share(len(pairs))))).values():
            comparison = seen.comparison
            of_names = comparison.key.endswith((*FIELDS, "name"))
            if not comparison.fixed and (one.names_as_written or not of_names):
                counts = (
                    np.bincount(seen.level, minlength=len(comparison.m)) + LEAST_PAIRS / 10 * comparison.m
                )
                totals = np.bincount(comparison.cases, counts)[comparison.cases]
                found[comparison].append(np.where(totals > LEAST_PAIRS, counts / totals, np.nan))
    fitted = {}
    for comparison, each in found.items():
        rates = np.array(each)
        m = np.sqrt(comparison.m * np.nanmedian(np.where(np.isnan(rates).all(0), comparison.m, rates), 0))
        m = np.where(comparison.contradicts, np.minimum(m, MOST_TIMES * comparison.m), m)
        m /= np.bincount(comparison.cases, m)[comparison.cases]
        fitted[comparison.key] = {
            key: float(f"{own:.3g}") for key, own in zip(comparison.keys, m[1:], strict=True)
        }
    return fitted


def pair_f1(found: Ids, people: Ids) -> float:
    def pairs(groups: Ids) -> int:
        sizes = np.bincount(numbered(groups)[1])
        return int(sizes @ (sizes - 1))

    return 2 * pairs(pack(found, people)) / (pairs(found) + pairs(people))


def _scoring(one: Labelled, start: Model) -> Callable[[Mapping[str, float]], float]:
    """The pair F1 of `dedupe` for any numbers of `Growth`, on a set whose truth lists everyone."""
    pooled = pooled_run(one.files, start=start)
    single, people = single_records(pooled), one.people(pooled.pool)

    def score(growth: Mapping[str, float]) -> float:
        scorer = replace(pooled.scorer, model=replace(pooled.scorer.model, growth=growth))
        growing = replace(single, group_scorer=replace(single.group_scorer, scorer=scorer))
        return pair_f1(only(settle_duplicates(Whole(growing), None)).person, people)

    return score


def duplicates_f1(one: Labelled, start: Model) -> float:
    """What `dedupe` would score if this were the shipped model."""
    return _scoring(one, start)(start.growth)


def fit_growth(one: Labelled, start: Model) -> dict[str, float]:
    """The numbers with the best pair F1. Each keeps its first guess unless another is clearly better."""
    score, growth = _scoring(one, start), Growth()._asdict()
    for name, values in GROWTH_GRID.items():
        scores = {value: score(growth | {name: value}) for value in values}
        scores[growth[name]] += CLEARLY_BETTER
        growth[name] = max(scores, key=scores.__getitem__)
    return growth


def fit_linkage(
    figures: Labelled, registers: Sequence[Labelled], parishes: int = SIMULATED_PARISHES
) -> Model:
    """From a list with duplicates, real registers, and so many simulated `parishes` (none: no networks)."""
    model = Model(m=fit_m([figures, *registers]))
    model = replace(model, growth=fit_growth(figures, model))
    return (
        replace(model, networks=fit_networks(registers, list(labelled.simulated(parishes)), model))
        if parishes
        else model
    )


def rebuild_linkage_model(data: Path, target: Path) -> None:
    registers = [labelled.registers(data, name) for name in labelled.REGISTERS]
    fit_linkage(labelled.historical_figures(data), registers).save(
        target / "linkage" / "model.json", force=True
    )
