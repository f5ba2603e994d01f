"""Any further column that the user names, compared by equality and rarity."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import polars as pl

from byname.arrays import Floats, best_of_runs
from byname.errors import BynameError
from byname.evidence.chance import Tally, evident_share
from byname.evidence.collection import Collection
from byname.evidence.hierarchy import tally_keys
from byname.evidence.levels import COUSIN, FELLOW_SPOUSE, SIBLING, TWIN, Comparison, Level, Observed
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.values import Values
from byname.evidence.view import View
from byname.names.normalize import PLACEHOLDERS
from byname.records.cells import as_text
from byname.records.layout import column_key

ORDER = 60
PREFIX = "column "
# A telephone number is known by its last digits: what comes before them depends on where it is dialled from.
_PHONE = r"^\+?[\d\s().\-/]*\d[\s().\-][\d\s().\-/]*$|^\+?\d{10,11}$"
_PHONE_DIGITS = 9
# Before a collection shows otherwise, a word is one of twenty, a belief that counts as 50 records. A longer code with
# digits in it, or an e-mail address, is nearly unique.
_WORD_SHARE, _WORD_RECORDS = 0.05, 50
_CODE_SHARE, _CODE_RECORDS, _SHORTEST_CODE = 1e-5, 5000, 7


@cache
def _comparison(field: str) -> Comparison:
    levels = Level("same", "same", 0.75), Level("different", "different", 0.25)
    return Comparison(
        field, field, levels, dict.fromkeys((SIBLING, TWIN, COUSIN, FELLOW_SPOUSE), 0.05), vocabulary=field
    )


def _plain(cells: pl.Series) -> pl.Series:
    """Without case, spacing and punctuation."""
    cell = pl.first().str.strip_chars().str.to_lowercase()
    bare = cell.str.replace_all(r"[^\w@]|_", "")
    is_phone = cell.str.contains(_PHONE) & (bare.str.len_chars() > _PHONE_DIGITS)
    bare = pl.when(is_phone).then(bare.str.tail(_PHONE_DIGITS)).otherwise(bare)
    return cells.to_frame().select(pl.when(~bare.is_in(["", *PLACEHOLDERS])).then(bare)).to_series()


def read(view: View) -> Fields:
    fields: Fields = {}
    table = view.records.table
    for name in view.also:
        # Files that are put together may spell one header in several ways.
        headers = [header for header in table.columns if column_key(header) == column_key(name)]
        if not headers:
            source, found = view.column("source").first(), ", ".join(table.columns)
            raise BynameError(f'{source!s}: there is no column "{name}" to compare. Choose among: {found}.')
        cells = _plain(pl.select(pl.coalesce(as_text(table[header]) for header in headers)).to_series())
        # A row's columns are about its principal.
        field, cells = PREFIX + name, cells.gather(view.column("entry")).set(~view.column("principal"), None)
        words = view.numbered(field, cells)
        fields[field] = Values.of(
            view.size, np.flatnonzero(words >= 0), [words[words >= 0]], vocabulary=field
        )
    return fields


def tally(profiles: Profiles, weights: Floats) -> Tally:
    return tally_keys(profiles, weights, *(field for field in profiles.values if field.startswith(PREFIX)))


def _rarities(collection: Collection, field: str) -> Floats:
    words = collection.vocabularies[field]
    counts = collection.counts(field).dense(len(words))
    is_code = (words.str.contains(r"[\d@]") & (words.str.len_chars() >= _SHORTEST_CODE)).to_numpy()
    prior, records = (
        np.where(is_code, _CODE_SHARE, _WORD_SHARE),
        np.where(is_code, _CODE_RECORDS, _WORD_RECORDS),
    )
    believed = (np.maximum(counts - 1, 1) + prior * records) / (counts.sum() + records)
    return np.asarray(-np.log2(np.maximum(believed, evident_share(counts, counts.sum()))))


def observe(pairs: Pairs) -> Iterator[Observed]:
    for field in pairs.evidence.left.profiles.values:
        if not field.startswith(PREFIX) or (both := pairs.both(field)) is None:
            continue
        ours, theirs = both.parts(0)
        rarity = np.where(ours == theirs, pairs.collection.derived(_rarities, field).take(theirs), 0)
        best = best_of_runs(both.picks.pair, rarity + (ours == theirs))
        arrays = both.picks.pair, 1 + (ours != theirs), rarity, pairs.support(both), ours, theirs
        seen = Observed.of(_comparison(field), len(pairs), *(array.take(best) for array in arrays))
        # A column that has a comparison of its own is not counted again.
        own = pairs.seen.get(column_key(field.removeprefix(PREFIX)).replace("_", " "))
        yield seen if own is None else seen.without(own.known)
