"""The days between which a register's entries put each birth and death. No join may leave a person none.

`evidence.lifetimes` allows for slips in the dates, as comparing two records must. A reconstituted life is published
with the dates as written, so here they hold to the day.
"""

import numpy as np
import polars as pl

from byname.arrays import Flags, Ids
from byname.evidence.lifetimes import ATTENDING_ROLES
from byname.evidence.profiles import Profiles, Trait
from byname.evidence.values import Values, picks
from byname.evidence.years import DAYS_A_YEAR
from byname.linkage.pool import Pool

# In days. Canon law let girls marry at twelve, and births past fifty are all but unknown.
YOUNGEST_ADULT, OLDEST_MOTHER, LONGEST_LIFE = (years * DAYS_A_YEAR for years in (12, 52, 110))
LONGEST_PREGNANCY = 300
# A mother's children are twins, or born over seven months apart.
TWINS, SHORTEST_INTERVAL = 7, 230
# A child at no stated age whose parent has died is taken to be baptized within two months.
LATE_BAPTISM = 60
# Of one mother's births, this many are compared.
MOST_BIRTHS = 30

_event, _principal, _role = pl.col("event"), pl.col("principal"), pl.col("role")
_at_birth, _at_death = _event.is_in(["birth", "baptism"]), _event.is_in(["death", "burial"])
_child, _mother, _father = (_at_birth & who for who in (_principal, _role == "mother", _role == "father"))
_attends = _role.str.contains(ATTENDING_ROLES)
_present = (_principal & ~_at_death) | _attends
# Of the entry's own event, and of the birth that it records.
_first, _last, _born_from, _born_to = map(pl.col, ("start", "end", "start_born", "end_born"))

# For a mention's birth and death: the first day on which it can have been, and the last.
_BOUNDS = {
    "birth": (
        pl.when(_child).then(_born_from).when(_mother).then(_born_from - OLDEST_MOTHER)
        .when(_present | _principal).then(_first - LONGEST_LIFE),
        pl.when(_mother | _father).then(_born_to - YOUNGEST_ADULT)
        .when(_principal & (_event == "marriage")).then(_last - YOUNGEST_ADULT)
        .when(_child).then(_born_to).otherwise(_last),
    ),
    "death": (
        pl.when(_present).then(_first).when(_mother).then(_born_from - pl.col("unsure"))
        .when(_father).then(_born_from - pl.col("unsure") - LONGEST_PREGNANCY),
        pl.when(_principal & _at_death).then(pl.min_horizontal(_last, "end_died")),
    ),
}  # fmt: skip


def _dated(pool: Pool) -> pl.DataFrame:
    """Each place's role, and the days of its entry's event and of the birth or death that this is for."""
    records = pool.records
    mentions = records.mentions.select("entry", "principal", pl.col("event", "role").cast(pl.String))
    # "31 November 1814" is no date, but its entry is of that year.
    year = (
        pl.when(pl.coalesce("start", "end").is_null())
        .then("date")
        .str.extract(r"\b(1\d{3})\b")
        .cast(pl.Int32)
    )
    facts = records.facts.select(
        pl.col("kind").cast(pl.String),
        pl.col("start").fill_null(pl.date(year, 1, 1).cast(pl.Int32)),
        pl.col("end").fill_null(pl.date(year, 12, 31).cast(pl.Int32)),
    )
    facts = facts.hstack(mentions[records.facts["mention"]]).filter(_principal).drop_nulls(["start", "end"])
    kind = pl.col("kind")

    def best(*tests: pl.Expr) -> pl.DataFrame:
        """Each entry's earliest fact that passes the first of these `tests` that any of its facts passes."""
        ranked = facts.with_columns(rank=pl.coalesce(pl.when(test).then(at) for at, test in enumerate(tests)))
        found = ranked.drop_nulls("rank").sort("rank", "start").unique("entry", keep="first")
        return found.select("entry", "start", "end", "kind")

    table = mentions[pool.mentions]
    for suffix, dates in (
        ("", best(kind == _event)),
        ("_born", best(*(_at_birth & (kind == source) for source in ("birth", "age", "baptism")))),
        ("_died", best(_at_death & (kind == "death"))),
    ):
        table = table.join(dates, on="entry", how="left", suffix=suffix, maintain_order="left")
    return table.with_columns(unsure=(pl.col("kind_born") == "baptism") * LATE_BAPTISM)


def bounds_of(pool: Pool) -> tuple[dict[str, Trait], Values]:
    """The bounds of each mention's birth and death, and for a mother those of her child's birth and its entry."""
    table, size = _dated(pool), len(pool)
    traits = {}
    for event, (after, before) in _BOUNDS.items():
        for name, days, merging in ((f"{event} from", after, "most"), (f"{event} until", before, "least")):
            found = table.select(days.cast(pl.Float32)).to_series().to_numpy()
            rows = np.flatnonzero(~np.isnan(found))
            traits[name] = Trait.of(size, rows, found[rows], merging)
    births = table.with_row_index().filter(_mother, _born_to - _born_from < SHORTEST_INTERVAL)
    entered = births.select(
        "index", _born_from, _born_to, *(pl.coalesce(day, _born_to) for day in (_first, _last))
    )
    rows, *spans = (column.to_numpy() for column in entered)
    return traits, Values.of(size, rows, spans)


def out_of_bounds(profiles: Profiles, a: Ids, b: Ids) -> Flags:
    """Which pairs leave no day for the birth or the death, or make a mother's births too close."""
    found = np.zeros(len(a), bool)
    for event in _BOUNDS:
        after, before = (profiles.traits[f"{event} {end}"].numbers for end in ("from", "until"))
        found |= (after.take(a) > before.take(b)) | (after.take(b) > before.take(a))
    births = profiles.values["gave birth"]
    pair, x, y = picks(births, a, births, b, most=MOST_BIRTHS)
    born_from, born_to, entered_from, entered_to = births.parts
    nearest, furthest = _gaps(born_from, born_to, x, y)
    between_entries, _ = _gaps(entered_from, entered_to, x, y)
    # Twins are baptized together, unless the clerk says that they were born on one day.
    twins = (furthest == 0) | (np.maximum(nearest, between_entries) <= TWINS)
    found[pair[~twins & (furthest < SHORTEST_INTERVAL)]] = True
    return found


def _gaps(first: Ids, last: Ids, x: Ids, y: Ids) -> tuple[Ids, Ids]:
    """The fewest and the most days between the spans x and y."""
    gaps = first.take(x) - last.take(y), first.take(y) - last.take(x)
    return np.maximum(*gaps), -np.minimum(*gaps)
