"""All the evidence on pairs of records, with nothing counted twice."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from byname.evidence import names
from byname.evidence.collection import COMPARED_EVENTS, Collection
from byname.evidence.dates import DAYS_A_YEAR, Years, observe_dates
from byname.evidence.forms import ROLES
from byname.evidence.levels import Comparison, Level, Observed, scattered
from byname.evidence.names import Weigher, align, name_comparison, observe_piece
from byname.evidence.places import SAME, Places, observe_places
from byname.evidence.profiles import SEXES, Profiles
from byname.nets import Lexicon
from byname.nets.ranges import Flags, Floats, Ids, numbered, pack, unpack
from byname.nets.terms import Terms
from byname.nets.weights import DIFFERENT_RATE, Kinds, weigh

# For each name of a record: its main comparison, and how often two records of one person give wholly different
# names there. People remarry, and records name different children.
NAMES = {
    "self given": ("given name", DIFFERENT_RATE),
    "self surname": ("surname", DIFFERENT_RATE),
    "father given": ("father's given name", 0.03),
    "father surname": ("father's surname", 0.05),
    "mother given": ("mother's given name", 0.05),
    "mother surname": ("mother's surname", 0.15),
    "spouse given": ("spouse's given name", 0.15),
    "spouse surname": ("spouse's surname", 0.2),
    "child given": ("child's given name", 0.3),
}
# About one relative in four bears a name again that the family has: a son his father's, or a clan's name.
HANDED_DOWN_BITS = np.float32(2)
SEX = Comparison("sex", (Level("same", 0.995, 0, 0.5), Level("different", 0.005, 0, 0.5)))
# Mrs. Wren is not Thomas Wren, though his record gives no sex and hers no given name.
IMPLIED_SEX = Comparison("sex by given name", (Level("different", 0.003),), fixed=True)
# A given name implies a sex when all but this share of its bearers have it.
OTHER_SEX_SHARE = 0.02
SUFFIX = Comparison("generation", (Level("same", 0.9), Level("different", 0.1)))
UID = Comparison("unique id", (Level("same", 1.0),), fixed=True)
UID_BITS = 40.0
# A burial or a probate record is dated soon after the death. Later than this, one of the two dates is wrong.
AFTER_DEATH_DAYS = int(DAYS_A_YEAR)
# No one lives longer, or marries sooner, than this many years after their birth; ages in records are rough.
LONGEST_LIFE, ROUGH_YEARS = 115, 8
LIFETIME = Comparison("lifetime", (Level("dated outside the other's life", 0.0005),), fixed=True)


class Side(NamedTuple):
    """One side's records, with the vocabularies that their numbers refer to."""

    profiles: Profiles
    terms: Mapping[str, Terms]
    places: Mapping[str, Places]


def on_demand(lexicon: Lexicon) -> Weigher:
    """Weighs pairs of the lexicon's own names, each distinct pair once."""

    def weigher(a: Ids, b: Ids) -> tuple[Floats, Kinds]:
        pairs, place = numbered(pack(np.minimum(a, b), np.maximum(a, b)))
        x, y = unpack(pairs)
        weight, kind = weigh(lexicon.terms, x, lexicon.terms, y, lexicon.field, lexicon.model)
        return weight.take(place), kind.take(place)

    return weigher


def _handed_down(piece: Observed, earlier: list[Observed]) -> Observed:
    """A relative's given name, with little surprise where both records have already shown it in the family."""
    if not earlier:
        return piece
    again = np.zeros(len(piece.level), bool)
    for other in earlier:
        again |= (piece.left == other.left) & (piece.right == other.right)
    return piece._replace(
        surprise=np.where(again, np.minimum(piece.surprise, HANDED_DOWN_BITS), piece.surprise)
    )


def _named_as_other_sex(nameless: Side, a: Ids, named: Side, b: Ids) -> Flags:
    """Which pairs have a sex but no given name on one side, and only a name of the other sex on the other."""
    sexes, forms = nameless.profiles.codes.get("sex"), named.profiles.forms.get("self given")
    if sexes is None or forms is None:
        return np.zeros(len(a), bool)
    found: Flags = (sexes.take(a) >= 0) & (forms.counts(b) > 0)
    if own := nameless.profiles.forms.get("self given"):
        found &= own.counts(a) == 0
    if "sex" in named.profiles.codes:
        found &= named.profiles.codes["sex"].take(b) < 0
    female = named.terms["given"].readings.female[forms.terms[0, forms.start[b[found]]]]
    found[found] = np.abs(female - (sexes[a[found]] == SEXES.index("F"))) > 1 - OTHER_SEX_SHARE
    return found


@dataclass(frozen=True)
class Evidence:
    left: Side
    right: Side
    weighers: Mapping[str, Weigher]
    years: Mapping[str, Years]

    @classmethod
    def within(cls, collection: Collection, left: Profiles, right: Profiles) -> "Evidence":
        """For records that are all of one collection."""
        terms = {field: lexicon.terms for field, lexicon in collection.lexicons.items()}
        weighers = {field: on_demand(lexicon) for field, lexicon in collection.lexicons.items()}
        return cls(
            Side(left, terms, collection.places),
            Side(right, terms, collection.places),
            weighers,
            collection.years,
        )

    def observe(self, a: Ids, b: Ids) -> list[Observed]:
        """Every comparison that both sides give the data for, on the pairs of rows (a, b)."""
        return [*self.of_names(a, b), *self.of_circumstances(a, b)]

    def of_circumstances(self, a: Ids, b: Ids) -> list[Observed]:
        return [*self._codes(a, b), *self._dates(a, b), *self._places(a, b)]

    def _women(self, a: Ids, b: Ids) -> Flags:
        women = np.zeros(len(a), bool)
        for side, rows in ((self.left, a), (self.right, b)):
            if "sex" in side.profiles.codes:
                women |= side.profiles.codes["sex"].take(rows) == SEXES.index("F")
        return women

    def _wedded(self, a: Ids, b: Ids) -> Flags | None:
        ours, theirs = (side.profiles.forms.get("spouse surname") for side in (self.left, self.right))
        return (ours.counts(a) > 0) & (theirs.counts(b) > 0) if ours and theirs else None

    def of_names(self, a: Ids, b: Ids) -> Iterator[Observed]:
        counted: list[Observed] = []
        called: list[Observed] = []
        patronymic = np.zeros(len(a), bool)
        for key, (name, different) in NAMES.items():
            left, right = self.left.profiles.forms.get(key), self.right.profiles.forms.get(key)
            if left is None or right is None:
                continue
            field = key.split()[1]
            wedded = self._wedded(a, b) if key == "self surname" else None
            aligned = align(left, a, right, b, self.weighers[field], field, wedded)
            terms = self.left.terms[field], self.right.terms[field]
            changeable = self._women(a, b) if key == "self surname" else None
            main = observe_piece(name_comparison(name, different), aligned, 0, len(a), terms, changeable)
            second = "middle name" if key == "self given" else name.replace(field, f"second {field}")
            comparison = name_comparison(second, max(different, names.MIDDLE_DIFFERENT_RATE))
            pieces = [main, observe_piece(comparison, aligned, 1, len(a), terms)]
            if key == "self surname":
                patronymic[aligned.pair] = left.role[aligned.left_form] == ROLES["patronymic"]
            elif key == "father given":
                # Olsen has already said that the father is Ole.
                pieces[0] = main.without(patronymic & (main.weights() > 0))
            if field == "surname":
                # A family's shared surname counts once.
                for earlier in counted:
                    pieces = [
                        p.without(np.asarray((p.left == earlier.left) | (p.right == earlier.right)))
                        for p in pieces
                    ]
                counted += pieces
            pieces = pieces if left.terms[1].max(initial=-1) >= 0 else pieces[:1]
            if field == "given":
                pieces = [_handed_down(piece, called) for piece in pieces]
                called += pieces
            yield from pieces

    def _codes(self, a: Ids, b: Ids) -> Iterator[Observed]:
        for key, comparison in (("sex", SEX), ("suffix", SUFFIX), ("uid", UID)):
            left, right = self.left.profiles.codes.get(key), self.right.profiles.codes.get(key)
            if left is not None and right is not None:
                x, y = left.take(a), right.take(b)
                # Programs give one person different ids, so only agreement counts.
                pairs = np.flatnonzero((x >= 0) & (x == y if comparison is UID else y >= 0))
                surprise = np.full(len(pairs), UID_BITS if comparison is UID else 1.0)
                yield scattered(comparison, len(a), pairs, 1 + (x[pairs] != y[pairs]), surprise)
        if "sex" in self.left.profiles.codes or "sex" in self.right.profiles.codes:
            unlike = _named_as_other_sex(self.left, a, self.right, b) | _named_as_other_sex(
                self.right, b, self.left, a
            )
            yield Observed(IMPLIED_SEX, unlike.astype(np.uint8), np.zeros(len(a), np.float32))

    def _dates(self, a: Ids, b: Ids) -> Iterator[Observed]:
        left = {event: dates.take(a) for event, dates in self.left.profiles.dates.items()}
        right = {event: dates.take(b) for event, dates in self.right.profiles.dates.items()}
        for event in COMPARED_EVENTS:
            if event in left and event in right and event in self.years:
                yield observe_dates(event, left[event], right[event], self.years[event])
        conflicts = []
        for one, other in ((left, right), (right, left)):
            for event, dates in other.items():
                if "death" in one and event != "death":
                    conflicts.append(
                        dates.start > one["death"].end + (0 if event == "birth" else AFTER_DEATH_DAYS)
                    )
                if "birth" in one and event != "birth":
                    conflicts.append(dates.end < one["birth"].start - ROUGH_YEARS * DAYS_A_YEAR)
                    conflicts.append(dates.start > one["birth"].end + LONGEST_LIFE * DAYS_A_YEAR)
        if conflicts:
            yield Observed(LIFETIME, np.any(conflicts, 0).astype(np.uint8), np.zeros(len(a), np.float32))

    def _places(self, a: Ids, b: Ids) -> Iterator[Observed]:
        agreed: list[Ids] = []
        for name, ours in self.left.profiles.places.items():
            if (theirs := self.right.profiles.places.get(name)) is None:
                continue
            places, x = self.left.places[name], ours.take(a)
            observed = observe_places(name, places, x, self.right.places[name], theirs.take(b))
            # Born, married and buried in one village is one agreement.
            place = np.where(observed.level == SAME, places.nodes.sum(1).take(x), 0)
            for earlier in agreed:
                observed = observed.without((place == earlier) & (place > 0))
            agreed.append(place)
            yield observed
