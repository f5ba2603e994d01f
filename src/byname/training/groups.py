"""Which of a collection's names are spellings of commoner ones: as entries to review, or as fitted groups."""

from collections.abc import Collection as Names
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from byname import catalog
from byname.arrays import Floats, Ids, numbered, pack, unpack
from byname.catalog import fitted, shipped
from byname.catalog.review import as_written
from byname.catalog.shipped import check_field
from byname.columns import frame_like
from byname.errors import BynameError
from byname.evidence.chance import NO_COUNTS, add_tallies
from byname.evidence.collection import Collection, collect
from byname.evidence.comparisons import names
from byname.evidence.pairs import Evidence
from byname.evidence.profiles import Profiles
from byname.evidence.view import SEXES
from byname.files import PathLike
from byname.linkage.decisions import verdicts_on
from byname.linkage.pool import read_sides
from byname.nets import Lexicon, candidates
from byname.nets.grouping import FOLLOWED, OTHER_SEX, is_derived, spelling_groups
from byname.nets.kinds import KIND_NAMES, Kind
from byname.nets.model import FIELDS
from byname.nets.probability import probability
from byname.nets.spellings import MAX_TEXT
from byname.nets.weights import refine, weigh
from byname.records import Records, read
from byname.records.reading import each_source

# A name joins a standard when the two are variants with this probability, and when another record of its
# bearer holds the standard at least this often.
LEAST_PROBABILITY, LEAST_SHARE = 0.97, 0.03
# Each link that pairs two names multiplies the odds that they are variants by this much, where chance would
# not pair them. A link may be wrong, and a name may have been changed.
ODDS_PER_LINK = 30.0


def _proposals(lexicon: Lexicon, rank: Ids, linked: Ids) -> tuple[Ids, Ids, Floats, Floats, Ids]:
    """Each name with the names before it in `rank` that it may stand for: its probability, share and links."""
    terms = lexicon.terms
    whole = ~(terms.initial | terms.wild)

    def wanted(a: Ids, b: Ids) -> Any:
        return (rank[b] < rank[a]) & whole[a] & whole[b]

    found = lexicon.thinned(FOLLOWED).neighbours(
        terms, within=candidates.NARROW, initials=False, wanted=wanted
    )
    found = found.where(terms.share[found.name] * 2**found.weight >= LEAST_SHARE)
    x, y = unpack(linked)
    x, y = np.where(rank[x] > rank[y], [x, y], [y, x])
    pairs, place = numbered(np.r_[pack(found.query, found.name), pack(x, y)[wanted(x, y)]])
    a, b = unpack(pairs)
    links = np.bincount(place[len(found.query) :], minlength=len(pairs))
    weight, kind = weigh(terms, a, terms, b, lexicon.field, lexicon.model)
    chance = np.clip(
        probability(terms, a, terms, b, weight, kind, lexicon.field, lexicon.model), 0.005, 1 - 1e-9
    )
    surplus = np.clip(links - 10 * len(linked) * terms.share[a] * terms.share[b], 0, 20)
    shown = surplus / (np.bincount(np.r_[x, y], minlength=len(rank))[a] + 2)
    odds = chance / (1 - chance) * ODDS_PER_LINK**surplus
    return a, b, odds / (1 + odds), np.maximum(terms.share[b] * 2**weight, shown), links


def _surest_standards(lexicon: Lexicon, standards: Names[str], linked: Ids | None = None) -> pl.DataFrame:
    """`text, head, score, links, kind`: each name under the commoner one that it most likely stands for.

    The `standards` join no other name. Nor does a name that others have joined, so groups never chain.
    `linked` are the packed pairs of names that links have put side by side, once for each link.
    """
    terms, listed = lexicon.terms, np.zeros(len(lexicon) + 1, bool)
    listed[lexicon.find(list(standards))] = True
    rank = np.argsort(np.lexsort((~listed[:-1], -terms.share)))
    a, b, score, share, links = _proposals(lexicon, rank, np.zeros(0, np.int64) if linked is None else linked)
    own = listed[a] | (is_derived(terms, a, terms, b, lexicon.field) & (links == 0))
    likely = np.flatnonzero((score >= LEAST_PROBABILITY) & (share >= LEAST_SHARE) & ~own)
    joined: dict[int, int] = {}
    for pair in likely[np.lexsort((-share[likely], rank[a[likely]]))].tolist():
        if a[pair] not in joined and b[pair] not in joined:
            joined[a[pair]] = pair
    chosen = np.array(list(joined.values()), np.intp)
    a, b = a[chosen], b[chosen]
    kind = refine(weigh(terms, a, terms, b, lexicon.field, lexicon.model)[1], terms, a, terms, b)
    groups = pl.DataFrame({"text": terms.text[a].astype(str), "head": terms.text[b].astype(str)}).cast(
        pl.String
    )
    kinds = pl.Series(KIND_NAMES).gather(np.where(kind == Kind.DIFFERENT, Kind.SPELLING, kind))
    return groups.with_columns(score=score[chosen], links=links[chosen], kind=kinds)


def _linked_names(sides: Sequence[Records], evidence: Evidence, links: Any) -> dict[str, Ids]:
    """For each field, the pairs of names that the links put side by side."""
    observed = evidence.observe(*unpack(verdicts_on(sides[0], sides[-1], known=links).same))
    return {
        field: pack(seen.left, seen.right)[seen.left >= 0]
        for field in FIELDS
        if (seen := observed.get(field)) and seen.left is not None and seen.right is not None
    }


def _name_counts(collection: Collection, profiles: Sequence[Profiles]) -> pl.DataFrame:
    """`what, value, group, count`: how many records bear each name of each field, by sex."""
    tally, parts = add_tallies([names.tally(own, np.ones(own.size)) for own in profiles]), []
    for field in FIELDS:
        keys, counts = tally.get(f"{field} by sex", NO_COUNTS)
        name, sex = np.divmod(keys, len(SEXES) + 1)
        columns = {
            "value": collection.vocabularies[field].gather(name),
            "group": pl.Series([*SEXES, None]).gather(sex),
        }
        parts.append(
            pl.DataFrame(columns).with_columns(what=pl.lit(field), count=pl.Series(counts).cast(pl.Int64))
        )
    return pl.concat(parts)


def _of_one_sex(groups: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """Without the names that the records give to the other sex than their standard."""
    women = (
        counts.drop_nulls("group")
        .group_by("value")
        .agg(((pl.col("group") == "F") * pl.col("count")).sum() / pl.sum("count"))
    )
    ours, theirs = (
        pl.col(side).replace_strict(*women, default=None, return_dtype=pl.Float64)
        for side in ("text", "head")
    )
    return groups.filter(((ours - theirs).abs() < OTHER_SEX).fill_null(True))


def learn_catalog(
    sources: Any, *, links: Any = None, field: str | None = None, model: PathLike | None = None
) -> Any:
    """`name, field, count, standard, score, links, kind, accept`: catalog entries for review, commonest first.

    Each name that the catalog lacks is put under the commoner name of which it is most likely a spelling.
    `links`, a table `left_id, right_id` for two `sources` or within one, shows the collection's own variants too.
    Mark rows in `accept`, and hand the table to `catalog.accept`.
    """
    files = read_sides(sources)
    sides, own = files if len(files) == 2 else [Records.concat(files)], catalog.load()
    collection, profiles = collect(sides, model=model, swaps=False)
    counts = _name_counts(collection, profiles)
    evidence = Evidence.within(collection, profiles[0], profiles[-1])
    linked = {} if links is None else _linked_names(sides, evidence, links)
    parts = []
    for name in [check_field(field)] if field else FIELDS:
        written = as_written(pl.concat([file.people[name] for file in files]))
        seen = (
            counts.filter(what=name).group_by(text="value").agg(pl.sum("count")).filter(pl.col("count") > 0)
        )
        groups = _surest_standards(
            collection.lexicons[name], own.forms(name)["text"].to_list(), linked.get(name)
        )
        groups = groups.join(own.vetoed(name), left_on=["text", "head"], right_on=["a", "b"], how="anti")
        groups = _of_one_sex(groups, counts.filter(what=name)) if name == "given" else groups
        groups = groups.join(seen, on="text").join(written, on="text", how="left")
        parts.append(
            groups.join(written.select(head="text", standard="name"), on="head", how="left").select(
                pl.coalesce("name", pl.col("text").str.to_titlecase()),
                pl.lit(name).alias("field"),
                "count",
                pl.coalesce("standard", pl.col("head").str.to_titlecase()),
                "score",
                "links",
                "kind",
                accept=pl.lit(None, pl.String),
            )
        )
    return frame_like(pl.concat(parts).sort(-pl.col("count"), "field", "name"), each_source(sources)[0])


def _fitted_groups(pieces: pl.DataFrame, field: str, model: PathLike | None) -> pl.DataFrame:
    names = pieces.filter(pl.col("field") == field, pl.col("text").str.len_bytes() <= MAX_TEXT)
    counts = names.group_by("text").len().sort("text")
    if counts.is_empty():
        return pl.DataFrame(schema=fitted.SCHEMA)
    lexicon = Lexicon.build(
        counts["text"].to_list(), field, counts=counts["len"].to_numpy().astype(np.float64), model=model
    )
    listed = counts["text"].is_in(shipped.forms(field)["text"].implode()).to_numpy()
    return spelling_groups(lexicon, listed).select(pl.lit(field).alias("field"), "text", "head")


def fit_catalog(sources: Any, *, model: PathLike | None = None, path: PathLike | None = None) -> pl.DataFrame:
    """Group the spellings in these files or frames, and keep the groups beside the user's catalog at `path`.

    From then on the catalog's methods give these groups' keys, in place of any fitted before. The weights of the
    learned net do not change. Returns `field, names, standards`: how many of each there are.
    """
    pieces = pl.concat(read(source).pieces.select("field", "text") for source in each_source(sources))
    groups = pl.concat(_fitted_groups(pieces, field, model) for field in shipped.FIELDS)
    if groups.is_empty():
        raise BynameError("The records hold no whole names, so there is nothing to fit.")
    fitted.write(groups, path)
    return groups.group_by("field", maintain_order=True).agg(
        names=pl.n_unique("text"), standards=pl.coalesce("head", "text").n_unique()
    )
