"""The methods by name, and their unions. Each is one relation between terms, whatever made it."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from byname.errors import BynameError
from byname.nets.keyed import KEYED, KeyedNet
from byname.nets.model import FIELDS
from byname.nets.neighbouring import EditNet, LearnedNet

METHODS = (*KEYED, "edit", "learned")
SWAP = "swap"
# As Wilson's tables spell them.
_PAPER_NAMES = {"odm": "regional", "culture_relative": "culture_relatives"}

Net = KeyedNet | EditNet | LearnedNet


@dataclass(frozen=True)
class Method:
    """A union of nets. With `swap`, a given name also meets surnames, and a surname given names.

    >>> Method.parse("Regional + Orig").name
    'regional+orig'
    """

    name: str
    nets: tuple[Net, ...]
    swap: bool = False

    @classmethod
    def parse(cls, text: "str | Method") -> "Method":
        """The method that `text` names, such as "soundex", "regional+orig", "edit:0.9" or "learned:4"."""
        if isinstance(text, Method):
            return text
        names = list(dict.fromkeys(part.strip().lower() for part in str(text).split("+")))
        if names == [SWAP]:
            raise BynameError('"swap" only widens another method. Write it like orig+swap.')
        return cls("+".join(names), tuple(_net(name) for name in names if name != SWAP), SWAP in names)

    @classmethod
    def parse_all(cls, texts: "str | Iterable[str | Method]") -> list["Method"]:
        """The distinct methods in a list, or in text with commas between them."""
        listed = [texts] if isinstance(texts, str) else texts
        names = (name for text in listed for name in (text.split(",") if isinstance(text, str) else [text]))
        methods = list(dict.fromkeys(map(cls.parse, names)))
        if not methods:
            raise BynameError(f"No method was given. Choose from: {', '.join(METHODS)}.")
        return methods

    @property
    def keyed(self) -> bool:
        """Whether the method gives keys, which can be stored in a column."""
        return all(isinstance(net, KeyedNet) for net in self.nets)

    @property
    def region_columns(self) -> tuple[str, ...]:
        """The columns of `Records.people` that say in which regions a person's name is standardized."""
        return tuple(sorted({net.regions for net in self.nets if net.regions}))

    @property
    def needs_region(self) -> bool:
        return bool(self.region_columns)

    @property
    def weighted(self) -> LearnedNet | None:
        """The net whose weights can rank the hits, if the method is nothing but that."""
        net, *others = self.nets
        return net if isinstance(net, LearnedNet) and not others and not self.swap else None

    def pairs(self, queries: pl.DataFrame, terms: pl.DataFrame, *, fallback: bool = True) -> pl.DataFrame:
        """`query, term`: the row numbers of the terms that meet, each pair once, in order.

        Both frames have `field, text, region`. Where either of two terms has no region, they are compared
        in the default culture; without `fallback` such a term gets no key, as in Wilson's study. A net
        prefers its own column of `region_columns` to `region`. The terms may have a `count`.
        """
        found = [pl.DataFrame(schema={"query": pl.UInt32, "term": pl.UInt32})]
        for field in FIELDS:
            asked, listed = numbered(queries, None if self.swap else field), numbered(terms, field)
            if asked.height and listed.height:
                found += [
                    net.pairs(placed(asked, net), placed(listed, net), field, fallback) for net in self.nets
                ]
        packed = pl.concat(found).select(pl.col("query").cast(pl.UInt64) * 2**32 + pl.col("term"))
        pairs = packed.to_series().sort().unique(maintain_order=True)
        return pl.DataFrame({"query": pairs // 2**32, "term": pairs % 2**32}).cast(pl.UInt32)


def numbered(terms: pl.DataFrame, field: str | None) -> pl.DataFrame:
    """The terms of one field, or of any, that have a text, each with its `row` number."""
    terms = terms.with_columns(pl.col("text").cast(pl.String), row=pl.int_range(pl.len(), dtype=pl.UInt32))
    return terms.filter(pl.col("text") != "", pl.col("field").cast(pl.String) == field if field else True)


def placed(terms: pl.DataFrame, net: Net) -> pl.DataFrame:
    """The terms with the `region` that this net goes by."""
    column = next((name for name in (net.regions, "region") if name in terms.columns), None)
    return terms.with_columns(region=(pl.col(column) if column else pl.lit(None)).cast(pl.String))


def terms_of(pieces: pl.DataFrame, people: pl.DataFrame, columns: Iterable[str]) -> pl.DataFrame:
    """`row, field, text` and the region `columns`: a term for each piece and each region of its person."""
    terms = pieces.select("row", "field", "text")
    terms = terms.with_columns(people[column].gather(terms["row"]) for column in columns)
    if "regions" not in terms.columns:
        return terms
    # Exploding drops an empty list but keeps a null.
    return terms.with_columns(pl.when(pl.col("regions").list.len() > 0).then("regions")).explode("regions")


def _net(text: str) -> Net:
    name, *settings = (part.strip() for part in text.split(":"))
    name = name.replace("-", "_").replace(" ", "_")
    name = _PAPER_NAMES.get(name, name)
    if name == "edit":
        return EditNet.parse([setting.replace("-", "_") for setting in settings])
    if name == "learned":
        return LearnedNet.parse(settings)
    if name not in KEYED or settings:
        raise BynameError(
            f'"{text}" is no method. Choose from: {", ".join(METHODS)}. '
            "Join several with +, as in regional+orig or orig+swap."
        )
    return KEYED[name]
