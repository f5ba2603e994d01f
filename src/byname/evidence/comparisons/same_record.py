"""What a file itself says of two of its lines: they are of one family or household, or have one spouse."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from byname.arrays import Floats
from byname.evidence.chance import Tally
from byname.evidence.levels import Comparison, Level, Observed
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.values import Values
from byname.evidence.view import View

ORDER = 80
LINKAGE_ONLY = True
# It weighs nothing itself. It tells `linkage.relatives` that the two are relatives if they are not one.
LISTED_TOGETHER = Comparison(
    "listed together",
    "listed together",
    (
        Level("family", "as two children of one family, who share surname, parents and places anyway", 1.0),
        Level("household", "as two members of one household, who share surname and places anyway", 1.0),
        Level("spouses", "as two spouses of one person, who share that spouse anyway", 1.0),
    ),
    fixed=True,
)
# These fields say where a record stands in its file, not what it says.
POSITIONAL = ("spouses", "family", "household")
_TIES = {"family": ["father", "mother", "parent"], "spouses": ["spouse"]}


def read(view: View) -> Fields:
    fields: Fields = {}
    if view.column("household").count():
        homes = pl.select(
            pl.concat_str(*(pl.lit(view.column(name)) for name in ("source", "household")), separator="\t")
        )
        # One file may hold several censuses.
        homes = homes.select(pl.first() + pl.lit(view.column("year").cast(pl.String).fill_null("")))
        words = view.numbered("household", homes.to_series())
        fields["household"] = Values.of(
            view.size, np.flatnonzero(words >= 0), [words[words >= 0]], vocabulary="household"
        )
    in_tree = (view.column("event") == "tree").fill_null(False)
    for field, relations in _TIES.items() if in_tree.any() else ():
        ties = view.by_row(view.records.ties.filter(pl.col("relation").is_in(relations)))
        if (ties := ties.filter(in_tree.gather(ties["row"]))).height:
            names = view.records.mentions.select("source", "id")[ties["other"]]
            words = view.numbered(field, names.select(pl.concat_str(pl.all(), separator="\t")).to_series())
            fields[field] = Values.of(view.size, ties["row"].to_numpy(), [words], vocabulary=field)
    return fields


def tally(profiles: Profiles, weights: Floats) -> Tally:
    return {}


def observe(pairs: Pairs) -> Iterator[Observed]:
    if pairs.evidence.left.profiles is not pairs.evidence.right.profiles:
        return
    level = np.zeros(len(pairs), np.uint8)
    for field in POSITIONAL:
        if both := pairs.both(field):
            level[both.picks.pair[np.equal(*both.parts(0))]] = LISTED_TOGETHER.level(field)
    if level.any():
        yield Observed.without_rarity(LISTED_TOGETHER, level)
