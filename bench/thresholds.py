"""Chooses the thresholds of the spelling groups (nets/thresholds.py) on the training sets alone.

Each setting is judged by the regional keys that it gives. Its loss is its misses plus its wrong joins, each as a
part of Soundex's and averaged over the sets. The search starts in the middle of every ladder, and moves one threshold
a step for as long as that lowers the loss. It takes about half an hour.
"""

from functools import cache
from statistics import mean
from unittest import mock

import polars as pl
from catalog import folded, share_joined, soundex_keys, view
from harness import heading, options_parser, row
from numpy import log2, minimum
from numpy.random import default_rng

from byname.catalog import shipped
from byname.names.frequencies import frequencies
from byname.names.normalize import fold_column
from byname.nets import grouping, guessing
from byname.nets.thresholds import THRESHOLDS, Thresholds
from byname.training.rebuild import names_to_group

PARTS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
BITS = (1, 2, 3, 4, 5, 6, 7)
LADDERS = {
    "cut": BITS,
    "probable": (0.05, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9),
    "sure": (0.3, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99),
    "further": PARTS,
    "rare": (1e-7, 3e-7, 1e-6, 3e-6, 1e-5),
    "further_if_rare": PARTS,
    "guess_floor": BITS,
    "further_if_guessed": PARTS,
    "established": (1e-6, 3e-6, 1e-5, 3e-5, 1e-4),
    "common": (3e-6, 1e-5, 3e-5, 1e-4, 3e-4),
}
FOR_SURNAMES_ONLY = ("established", "common")
# A step must lower the loss by this much, so that noise moves nothing.
LEAST_GAIN = 0.002
STRANGERS = 1_000_000


def respelled(records, field):
    """The pairs of spellings that one `person` has, where each is a single word."""
    names = records.filter(~pl.col(field).str.contains(" ")).select("person", field).unique()
    names = names.with_columns(fold_column(names[field]))
    pairs = names.join(names, on="person").filter(pl.col(field) < pl.col(f"{field}_right"))
    return folded(pairs, field, f"{field}_right")


def by_frequency(pairs, field):
    """A sample in which each pair is as common as its rarer name, so that Rodgers counts for more than Rogerz."""
    names = frequencies(field)
    a, b = (pairs[side].replace_strict(names["text"], names["p"], default=names["p"].min()) for side in "ab")
    shares = minimum(a.to_numpy(), b.to_numpy()).astype(float)
    return pairs[default_rng(0).choice(len(pairs), len(pairs), p=shares / shares.sum())]


def true_pairs(data, field):
    """Each set's region, and its pairs that should meet."""
    ancestry = pl.read_csv(data / "ancestry_pairs" / f"{field}.csv").drop_nulls()
    figures = data / "historical_figures"
    people = pl.read_csv(figures / "people.csv").join(pl.read_csv(figures / "truth.csv"), on="id")
    variants = folded(ancestry.filter(match=1), "a", "b").sort("a", "b")
    return {
        "Ancestry's variants": ("default", variants),
        "the same by frequency": ("default", by_frequency(variants, field)),
        "historical_figures": ("british_isles", respelled(people, field)),
    }


def false_pairs(data, field):
    """The same for pairs that should not. Strangers are drawn by frequency, as a search would hit them.

    Ancestry's negatives are left out: some are true variants, and the model behind `probable` is fitted to them.
    """
    unlike = pl.read_csv(
        data / "unlike_pairs" / f"{field}.tsv", separator="\t", has_header=False, quote_char=None
    )
    names = frequencies(field).sort("text")
    shares = names["p"].to_numpy().astype(float)
    a, b = default_rng(0).choice(len(names), (2, STRANGERS), p=shares / shares.sum())
    strangers = pl.DataFrame({"a": names["text"].gather(a), "b": names["text"].gather(b)})
    return {
        "unlike pairs": ("default", folded(unlike, *unlike.columns[:2])),
        "strangers": ("default", strangers.filter(pl.col("a") != pl.col("b"))),
    }


class Trial:
    """The errors that one field's keys make, under any thresholds."""

    def __init__(self, data, field):
        self.field, self.true, self.false = field, true_pairs(data, field), false_pairs(data, field)
        self.soundex = self.errors_of(lambda _: soundex_keys)
        self.lexicon, self.listed, self.well_known = names_to_group(data, field)
        self.neighbours = grouping.commoner_neighbours(self.lexicon, self.listed)
        self.groups, self.errors = cache(self._groups), cache(self._errors)

    def errors_of(self, keys_in):
        misses = [
            1 - share_joined(pairs, self.field, keys_in(region)) for region, pairs in self.true.values()
        ]
        wrong = [share_joined(pairs, self.field, keys_in(region)) for region, pairs in self.false.values()]
        return misses, wrong

    def _groups(self, thresholds):
        with (
            mock.patch.dict(THRESHOLDS, {self.field: thresholds}),
            mock.patch.object(grouping, "commoner_neighbours", return_value=self.neighbours),
        ):
            return grouping.spelling_groups(self.lexicon, self.listed, well_known=self.well_known)

    def _errors(self, thresholds):
        groups = self.groups(thresholds._replace(guess_floor=None, further_if_guessed=None))
        shipped._groups_by_hash.cache_clear()
        guessing._remembered.cache_clear()
        with (
            mock.patch.dict(THRESHOLDS, {self.field: thresholds}),
            mock.patch.object(shipped, "groups", return_value=groups),
        ):
            return self.errors_of(lambda region: view("regional", region))

    def loss(self, thresholds):
        return sum(
            mean(error / peer for error, peer in zip(ours, theirs, strict=True))
            for ours, theirs in zip(self.errors(thresholds), self.soundex, strict=True)
        )

    def show(self, title, errors, loss):
        row(title, *(f"{share:.3%}" for kind in errors for share in kind), f"{loss:.4f}")


def ladders_for(field):
    """Cuts stay over one bit below the commonest name's weight. A higher one parts Smyth from Smith."""
    bits = tuple(step for step in BITS if step < -log2(frequencies(field)["p"].max()) - 1)
    ladders = LADDERS | {"cut": bits, "guess_floor": bits}
    return {
        name: steps for name, steps in ladders.items() if field == "surname" or name not in FOR_SURNAMES_ONLY
    }


def search(trial, ladders):
    best = Thresholds(**{name: ladder[len(ladder) // 2] for name, ladder in ladders.items()})
    trial.show("start", trial.errors(best), trial.loss(best))
    before = None
    while best != before:
        before = best
        for name, ladder in ladders.items():
            here = ladder.index(getattr(best, name))
            for steps in (ladder[here + 1 :], ladder[:here][::-1]):
                for value in steps:
                    tried = best._replace(**{name: value})
                    if trial.loss(tried) > trial.loss(best) - LEAST_GAIN:
                        break
                    best = tried
                    trial.show(f"{name} {value}", trial.errors(best), trial.loss(best))
                if getattr(best, name) != ladder[here]:
                    break
    return best


def main():
    parser = options_parser(__doc__)
    parser.add_argument("--only", choices=THRESHOLDS, help="one field")
    options = parser.parse_args()
    for field in [options.only] if options.only else THRESHOLDS:
        trial = Trial(options.data, field)
        heading(field, *(f"Missed: {s}" for s in trial.true), *(f"Joined: {s}" for s in trial.false), "Loss")
        trial.show("Soundex", trial.soundex, 2)
        trial.show("shipped", trial.errors(THRESHOLDS[field]), trial.loss(THRESHOLDS[field]))
        if not options.quick:
            print(f"\n{search(trial, ladders_for(field))}")


if __name__ == "__main__":
    main()
