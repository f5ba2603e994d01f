"""The learned net for single pieces as people write them: a name's variants, and two names compared."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, Ids, find, pack, ranks, sums
from byname.catalog import shipped
from byname.catalog.shipped import LATIN
from byname.columns import as_series, frame_like
from byname.cores import on_all_cores
from byname.distinct import numbered
from byname.errors import BynameError
from byname.files import PathLike
from byname.nets import candidates
from byname.nets.anchors import anchors
from byname.nets.kinds import KIND_NAMES, Kind
from byname.nets.known import known_names
from byname.nets.lexicon import Lexicon, Neighbours
from byname.nets.population import shipped_shares
from byname.nets.prefixes import like
from byname.nets.probability import PROBABLE, are_variants, probability
from byname.nets.spellings import TEXT
from byname.nets.terms import Terms
from byname.nets.weights import ACROSS_SEXES, PLAUSIBLE, levelled, refine, weigh
from byname.nets.written import Written, meeting, transliterations
from byname.places import REGIONS, check_region

# Files of these kinds hold one name a line.
_LISTS = ("", ".txt", ".lst")
# `--all` lists the names down to this weight: those that a second record of one person holds at least a
# quarter as often as chance would have it.
FLOOR = -2.0
TOP = 20
# Names are shared among the cores in batches of this many.
BATCH = 500
# In a region, the forms of other regions' languages are this much rarer: few English Anns are an Anička.
ABROAD = 0.05
# A pair is of the kind `script` unless another way to join it weighs this many bits more.
SCRIPT_FIRST = 1.0
# At the first of these bits a Latin spelling is as likely a transliteration as not, and at the second it surely is.
EVEN_ODDS, TRANSLITERATED = 4.0, 7.0


def likelier_field(written: pl.Series) -> str:
    """Whether the names, taken together, are given names or surnames."""
    names = Written.of(written.drop_nulls().head(1000)).reading.drop_nulls()

    def likelihood(field: str) -> float:
        listed = find(anchors(field, None, None).text, np.array(names.to_list(), TEXT)) >= 0
        return float(np.log(np.maximum(shipped_shares(names, field)[0], 1e-5 * listed)).sum())

    return max(("given", "surname"), key=likelihood)


def check_sex(sex: str | None) -> str | None:
    if sex and sex.upper() not in ("M", "F", "MALE", "FEMALE"):
        raise BynameError(f'"{sex}" is not a sex that records use. Give M or F.')
    return sex[0].upper() if sex else None


def _names_in(among: Any, field: str) -> pl.Series:
    if not (isinstance(among, str | os.PathLike) or hasattr(among, "columns")):
        return as_series(among)
    from byname.records import read
    from byname.records.text import read_text

    if isinstance(among, str | os.PathLike) and Path(among).suffix.lower() in _LISTS:
        if isinstance(among, str) and re.fullmatch(r"[^./\\]+", among) and not Path(among).is_file():
            return as_series(among)
        if not (lines := [line for line in read_text(among).splitlines() if line.strip()]):
            raise BynameError(f"{among}: the file is empty. Put one name on each line.")
        return as_series(lines)
    cells = read(among).people[field]
    return cells.str.split(" ").explode() if field == "given" else cells


def _collection(among: pl.Series) -> tuple[Written, pl.DataFrame]:
    """Each spelling among the names, and its terms, with their `count` unless the names are a plain list."""
    written = among.str.strip_chars().alias("written").value_counts().drop_nulls().sort("written")
    names = Written.of(written["written"])
    terms = names.terms()
    # A list that gives each name once says nothing about how common they are.
    counted = (written["count"] > 1).any()
    return names, terms.with_columns(written["count"].gather(terms["row"])) if counted else terms


def _across_scripts(
    pairs: pl.DataFrame, spelled: pl.DataFrame, commoner: Callable[[Ids, Ids], Floats]
) -> pl.DataFrame:
    """Each pair `a, b` of rows once, with its best `weight`, be that of its terms or of its `transliterations`.

    `commoner` gives the share of the commoner name of each pair.
    """
    if not spelled.is_empty():
        ratio = 2 ** spelled["bits"].to_numpy()
        spelled = spelled.with_columns(
            spelled=levelled(ratio, commoner(spelled["a"].to_numpy(), spelled["b"].to_numpy()))
        )
        is_script = (pl.col("spelled") + SCRIPT_FIRST >= pl.col("weight")).fill_null(
            pl.col("weight").is_null()
        )
        is_script &= pl.col("spelled") > 0
        is_script |= pl.col("bits") > TRANSLITERATED
        # The catalog knows better: Catherine is a translation of Екатерина.
        is_script &= ~pl.col("kind").is_between(Kind.INFLECTION.value, Kind.LATIN.value).fill_null(False)
        pairs = pairs.join(spelled, on=["a", "b"], how="full", coalesce=True).with_columns(
            weight=pl.max_horizontal("weight", "spelled"),
            kind=pl.when(is_script)
            .then(Kind.SCRIPT.value)
            .otherwise(pl.col("kind").fill_null(Kind.SPELLING.value)),
            probability=pl.max_horizontal("probability", 1 / (1 + 2 ** (EVEN_ODDS - pl.col("bits")))),
        )
    if (pairs["script"] != "latin").any() or (pairs["script_right"] != "latin").any():
        pairs = pairs.sort("weight", "kind", descending=[True, False]).unique(["a", "b"], keep="first")
    return pairs.select("a", "b", "weight", "kind", "probability")


def _kind_names(kind: pl.Series, a: Written, x: pl.Series, b: Written, y: pl.Series) -> pl.Series:
    """The kinds of the rows `x, y` as words. One name in two alphabets, or with other accents, is a `script`."""
    exact = (kind == Kind.EXACT.value).arg_true()
    one, other = (side.name.gather(rows.gather(exact)) for side, rows in ((a, x), (b, y)))
    marked = r"[\p{L}\p{M}--A-Za-z]"
    differ = one.str.contains(marked) | other.str.contains(marked)
    differ &= one.str.to_lowercase().str.normalize() != other.str.to_lowercase().str.normalize()
    return pl.Series(KIND_NAMES).gather(kind.scatter(exact.filter(differ), Kind.SCRIPT.value))


class _Side(NamedTuple):
    """Names as written, the rows of their `Written.terms`, and each such row's `place` among the `terms`."""

    names: Written
    rows: pl.DataFrame
    terms: Terms
    # The place of each name's usual Latin form.
    usual: Ids

    @classmethod
    def of(cls, names: Written, rows: pl.DataFrame, terms: Terms) -> "_Side":
        usual = np.zeros(len(names.name), np.intp)
        # Of a name's terms, the last stays.
        usual[rows["row"].to_numpy()] = rows["place"].to_numpy()
        return cls(names, rows, terms, usual)

    def batch(self, first: int) -> "_Side":
        """Some of the names, with their terms in alphabetical order: neighbours then share what is in the cache."""
        names = Written._make(column.slice(first, BATCH) for column in self.names)
        rows = self.rows.filter(pl.col("row").is_between(first, first + BATCH, closed="left")).sort("text")
        places = rows["place"].to_numpy()
        moved = np.zeros(len(self.terms.text) + 1, np.intp)
        moved[places] = np.arange(len(places))
        rows = rows.drop("place").with_row_index("place").with_columns(pl.col("row") - first)
        return _Side(names, rows, self.terms.take(places), moved[self.usual[first : first + BATCH]])


def _sides(
    asked: Written, among: Any, field: str, region: str | None, sex: str | None, model: PathLike | None
) -> tuple[_Side, _Side, Lexicon]:
    """The names that are asked about, and those among which their variants are sought."""
    ours = asked.terms().with_row_index("place")
    if among is None:
        queries = Terms.of(ours["text"].to_list(), field, region=region, sex=sex)
        listed, terms = known_names(asked, queries, field, region)
        lexicon, theirs = Lexicon(field, terms, model=model), listed.terms().with_columns(place="row")
    else:
        listed, theirs = _collection(_names_in(among, field))
        vocabulary = theirs.group_by("text").agg(pl.col("^count$").sum()).sort("text")
        texts = vocabulary["text"]
        counts = vocabulary["count"].to_numpy().astype(float) if "count" in theirs.columns else None
        lexicon = Lexicon.build(texts.to_list(), field, counts=counts, region=region, model=model)
        queries = lexicon.terms_of(ours["text"].to_list(), region=region, sex=sex)
        theirs = theirs.with_columns(place=texts.search_sorted(theirs["text"]))
    return _Side.of(asked, ours, queries), _Side.of(listed, theirs, lexicon.terms), lexicon


def _weighed(ours: _Side, theirs: _Side, found: Neighbours, chance: Floats) -> pl.DataFrame:
    """`a, b, weight, kind, probability` for the written names, from the neighbours among their terms."""
    pairs = ours.rows[found.query].with_columns(
        place=found.name.astype(np.uint32),
        weight=found.weight.astype(float),
        kind=refine(found.kind, ours.terms, found.query, theirs.terms, found.name),
        probability=chance,
    )
    return _across_scripts(
        meeting(pairs.join(theirs.rows, on="place")).rename({"row": "a", "row_right": "b"}),
        transliterations(ours.names, theirs.names),
        lambda a, b: np.maximum(ours.terms.share[ours.usual[a]], theirs.terms.share[theirs.usual[b]]),
    )


def _abroad(texts: pl.Series, field: str, region: str) -> Flags:
    """Which folded names the catalog lists, but in none of the region's languages, nor in English or Latin."""
    forms = shipped.forms(field)
    local = forms.filter(pl.col("language").is_in([*REGIONS[region], shipped.ENGLISH, LATIN]))
    return (texts.is_in(forms["text"].implode()) & ~texts.is_in(local["text"].implode())).to_numpy()


def _with_shares(pairs: pl.DataFrame, theirs: _Side, sex: str | None, abroad: Flags | None) -> pl.DataFrame:
    """With the `share` of a name's bearers who are recorded under each variant, in the order of the pairs `a, b`."""
    pairs = pairs[pack(pairs["a"].to_numpy(), pairs["b"].to_numpy()).argsort(kind="stable")]
    terms, a, written = theirs.terms, pairs["a"].to_numpy(), pairs["b"].to_numpy()
    b = theirs.usual.take(written)
    of_other_sex = np.fmax(abs(terms.readings.female[b] - (sex == "F")), 0) if sex else 0
    weight = pairs["weight"].to_numpy() + np.log2(1 - (1 - ACROSS_SEXES) * of_other_sex)
    # A partial name's share is that of all it could stand for, not its own.
    share = np.where(terms.initial | terms.wild, terms.readings.share, terms.share).take(b) * np.exp2(weight)
    if abroad is not None:
        share[abroad[written]] *= ABROAD
    # Müller and MÜLLER are one name, and count once in the sum.
    once, repeated = np.ones(len(a), bool), np.flatnonzero(np.bincount(theirs.usual).take(b) > 1)
    once[repeated] = pl.Series(pack(a[repeated], b[repeated])).is_first_distinct().to_numpy()
    return pairs.with_columns(share=share / np.maximum(sums(a, share * once), 1).take(a), weight=weight)


def _ranked(
    pairs: pl.DataFrame, ours: Written, theirs: Written, top: int | None, *, prefixed: bool
) -> pl.DataFrame:
    """The `top` variants of each name as the user sees them, without the name itself."""
    names, others = ours.name.gather(pairs["a"]), theirs.name.gather(pairs["b"])
    pairs = pairs.with_columns(name=names, variant=like(others, names) if prefixed else others)
    plain = ours.name.str.to_lowercase().str.strip_chars(" .").gather(pairs["a"])
    pairs = pairs.filter(pairs["variant"].str.to_lowercase() != plain)
    order = pairs.select(pl.arg_sort_by("a", -pl.col("share"), "variant")).to_series().to_numpy()
    pairs = pairs[order[ranks(pairs["a"].to_numpy()) < top] if top else order]
    kinds = _kind_names(pairs["kind"], ours, pairs["a"], theirs, pairs["b"])
    return pairs.select("name", "variant", "share", "weight", kind=kinds)


def variants(
    data: Any,
    *,
    field: str | None = None,
    region: str | None = None,
    sex: str | None = None,
    among: Any = None,
    top: int | None = TOP,
    model: PathLike | None = None,
) -> Any:
    """The other ways in which each name is written: `name, variant, share, weight, kind`, by falling share.

    `share` is the probability that another record of the same person holds the variant. `among` limits the
    variants to those names or records, in a list, a frame or a file, and their repeats make them common. Without
    it, other names that only look alike are left out. `top=None` lists all that weigh `FLOOR` or more.
    """
    asked = Written.of(as_series(data).unique(maintain_order=True))
    field = shipped.check_field(field or likelier_field(asked.name))
    region, sex = check_region(region) if region else None, check_sex(sex)
    ours, theirs, lexicon = _sides(asked, among, field, region, sex, model)
    within = candidates.HOPELESS if top is None and among is not None else candidates.BROAD
    floor, is_for_reading = FLOOR if top is None else PLAUSIBLE, among is None and top is not None
    abroad = _abroad(theirs.names.text, field, region) if region and among is None else None

    def listed_for(ours: _Side) -> pl.DataFrame:
        found = lexicon.neighbours(ours.terms, floor=floor, within=within)
        chance = np.ones(len(found.query))
        if is_for_reading:
            chance *= are_variants(
                ours.terms, found.query, theirs.terms, found.name, found.weight, found.kind, field, model
            )
        pairs = _weighed(ours, theirs, found, chance)
        pairs = pairs.filter((pl.col("weight") >= floor) | (pl.col("kind") == Kind.EXACT.value))
        pairs = _with_shares(pairs, theirs, sex, abroad)
        pairs = pairs.filter(pl.col("probability") >= PROBABLE) if is_for_reading else pairs
        return _ranked(pairs, ours.names, theirs.names, top, prefixed=among is None and field == "surname")

    if (count := len(asked.name)) <= BATCH:
        return frame_like(listed_for(ours), data)
    lexicon.arrays()
    lists = on_all_cores(lambda first: listed_for(ours.batch(first)), range(0, count, BATCH))
    return frame_like(pl.concat(lists), data)


def compare_pieces(
    a: pl.Series, b: pl.Series, field: str, *, region: str | None = None, model: PathLike | None = None
) -> pl.DataFrame:
    """`a, b, probability, weight, kind` for each pair of pieces; the last three are null where one is missing."""
    distinct, numbers = numbered(pl.concat([a, b]).cast(pl.String).fill_null(""))
    names = Written.of(distinct)
    rows = pl.DataFrame({"a": numbers[: len(a)], "b": numbers[len(a) :]}).cast(pl.UInt32)
    forms, asked = names.terms(), rows.unique()
    texts = forms["text"].unique().sort()
    terms = Terms.of(
        texts.to_list(), shipped.check_field(field), region=check_region(region) if region else None
    )
    forms = forms.with_columns(text=texts.search_sorted(forms["text"]))
    pairs = meeting(asked.join(forms, left_on="a", right_on="row").join(forms, left_on="b", right_on="row"))
    pairs = pairs.sort("text", "text_right")
    x, y = (pairs[side].to_numpy().astype(np.intp) for side in ("text", "text_right"))
    weight, kind = weigh(terms, x, terms, y, field, model)
    chance = probability(terms, x, terms, y, weight, kind, field, model)
    kind[(weight < 0) & (chance < 0.5)] = Kind.DIFFERENT
    pairs = pairs.with_columns(
        probability=chance, weight=weight.astype(float), kind=refine(kind, terms, x, terms, y)
    )
    share = np.zeros(len(distinct))
    share[forms["row"]] = terms.share[forms["text"]]
    pairs = _across_scripts(
        pairs, transliterations(names, names, asked), lambda x, y: np.maximum(share[x], share[y])
    )
    pairs = pairs.with_columns(kind=_kind_names(pairs["kind"], names, pairs["a"], names, pairs["b"]))
    result = rows.join(pairs, on=["a", "b"], how="left", maintain_order="left")
    return result.select(pl.lit(a).alias("a"), pl.lit(b).alias("b"), "probability", "weight", "kind")
