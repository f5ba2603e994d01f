"""Names: a person's own, a wife's married name, and those of parents, spouses and children."""

from collections import ChainMap
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, Ids
from byname.evidence import alignment
from byname.evidence.alignment import FITS, MAIN, MISFITS, NET_M, SECOND, THIRD, Aligned, agreements, align
from byname.evidence.chance import Counts, Tally, add_tallies
from byname.evidence.customs import by_custom
from byname.evidence.forms import LONE, ROLES, SEX_COUNT, UNKNOWN_SEX, Pieces, forms_of
from byname.evidence.levels import Observed
from byname.evidence.name_levels import IN_LAW, NAMELESS, NAMES, comparison_of, order_comparison
from byname.evidence.pairs import Both, Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.surnames import AS_MARRIED, WOMANS, own_and_married, surname_tags
from byname.evidence.values import MOST_VALUES, Values
from byname.evidence.view import MAN, WOMAN, View
from byname.nets.kinds import Kind
from byname.nets.model import FIELDS
from byname.nets.spellings import MAX_TEXT
from byname.records.inference import inferred

ORDER = 10
# Of one person's forms of a name, only this many of the best supported are compared.
MOST_FORMS = 6
# About one relative in four bears a name again that the family has: a son his father's, or a clan's name.
HANDED_DOWN_BITS = np.float32(2)
_NET_BITS = np.log2(NET_M)
MARRIED = "married surname"
# The names that are compared, of the left and of the right profile.
_MEETINGS = (*((key, key) for key in NAMES), (MARRIED, "surname"), ("surname", MARRIED))

# For each name: its main piece and, where some have several, its second piece and their order.
Names = dict[str, list[Observed]]


def name_fields(pieces: dict[tuple[str, str], Pieces], size: int, record_tags: Ids) -> Fields:
    """From the pieces of each owner and field, and each record's `surnames.surname_tags`."""
    fields: Fields = {}
    for (owner, field), own in pieces.items():
        if owner != "self" and field == "surname":
            # A relative's married name only repeats the surname of another.
            kept = own.role != ROLES["married"]
            own = Pieces(*(array[kept] for array in own))
        forms = forms_of(own, size, field, people=owner in ("spouse", "child"))
        if (owner, field) == ("self", "surname"):
            fields |= own_and_married(forms, record_tags)
        elif (key := field if owner == "self" else f"{owner} {field}") in NAMES:
            fields[key] = forms
    return fields


def read(view: View) -> Fields:
    every = by_custom(view)
    if (every["text"].str.len_bytes() > MAX_TEXT).any():
        every = every.with_columns(pl.col("text").str.head(MAX_TEXT))
    rows, own_name = every["row"].to_numpy(), (every["owner"] == "self").to_numpy()
    # A record's only name may belong to either field.
    lone = every["text"].filter(own_name & (np.bincount(rows, own_name).take(rows) == 1))
    pieces = {}
    for (field,), of_field in every.partition_by("field", as_dict=True).items():
        terms = view.numbered(str(field), pl.concat([of_field["text"], lone]))[: of_field.height]
        of_field = of_field.drop("text").with_columns(term=pl.Series(terms))
        for (owner,), part in of_field.partition_by("owner", as_dict=True).items():
            own = Pieces(*(part[name].to_physical().to_numpy() for name in Pieces._fields))
            order = own.row.astype(np.int64) << 24 | own.name.astype(np.int64) << 8 | own.position
            if (np.diff(order) < 0).any():
                own = Pieces(*(array[np.argsort(order, kind="stable")] for array in own))
            pieces[str(owner), str(field)] = own
    fields = name_fields(pieces, view.size, surname_tags(view))
    # A person of a tree or a census has their relatives' names only as copies, which must not make those names common.
    # So it is with everyone where the relatives are records themselves.
    in_view = inferred("relatives are in view", view.size > view.records.mentions["principal"].sum())
    copied = view.column("event").is_in(["tree", "census"]).fill_null(False).to_numpy() | in_view
    return fields | {"names are copies": Values.of(view.size, copied.nonzero()[0], [np.zeros(copied.sum())])}


def _bearers(profiles: Profiles, weights: Floats, field: str) -> Iterator[tuple[Values, Ids, Floats]]:
    """The names that count in a field, and for each profile their bearer's sex and how much they count."""
    sex = np.select([profiles.total("women") > 0, profiles.total("men") > 0], [WOMAN, MAN], UNKNOWN_SEX)
    men, women = np.full_like(sex, MAN), np.full_like(sex, WOMAN)
    of_relatives = weights * (profiles.first("names are copies") < 0)
    for key, sexes, shares in (
        (field, sex, weights),
        (f"father {field}", men, of_relatives),
        (f"mother {field}", women, of_relatives),
        (f"spouse {field}", np.where(sex == UNKNOWN_SEX, sex, 1 - sex), of_relatives),
    ):
        if key in profiles.values:
            yield profiles.values[key], sexes, shares
    if field == "surname" and MARRIED in profiles.values:
        # A wife who has no other surname.
        only = np.flatnonzero((profiles.first(MARRIED) >= 0) & (profiles.first("surname") < 0))
        yield Values.of(profiles.size, only, [profiles.first(MARRIED)[only]]), women, weights


def tally(profiles: Profiles, weights: Floats) -> Tally:
    """How many people bear each name, by sex, and how many bear any."""
    surnames = profiles.first("surname")
    tallies = [{"own surname": Counts.of(surnames[surnames >= 0], np.ones(np.count_nonzero(surnames >= 0)))}]
    for field in FIELDS:
        for forms, sexes, shares in _bearers(profiles, weights, field):
            piece, form = np.nonzero(forms.parts >= 0)
            rows, named = forms.rows().take(form), np.diff(forms.start) > 0
            by_sex = Counts.of(SEX_COUNT * forms.parts[piece, form] + sexes.take(rows), shares.take(rows))
            tallies.append(
                {f"{field} by sex": by_sex, f"{field} bearers": Counts.of(sexes[named], shares[named])}
            )
    return add_tallies(tallies)


def _says_little(pairs: Pairs, aligned: Aligned, field: str) -> Flags:
    """Where a first given name or a second surname agrees and says little, as the whole name is another.

    Johann Georg and Johann Peter share what all their brothers share. López García is a cousin of García López.
    """
    if field == "surname":
        return np.asarray(aligned.order == alignment.EXCHANGED)
    ours, theirs = (side.terms[field].initial for side in (pairs.evidence.left, pairs.evidence.right))
    return np.asarray(
        (aligned.weight[SECOND] < 0) & ~ours.take(aligned.left[SECOND]) & ~theirs.take(aligned.right[SECOND])
    )


def _observed_piece(pairs: Pairs, key: str, aligned: Aligned, piece: int, special: Flags | None) -> Observed:
    """The `MAIN` or the `SECOND` pair of pieces. A third that agrees adds to the second.

    The `special` pairs are of the comparison's last case: `TWO_NAMES` for given names, and `UNSURE` for surnames.
    """
    comparison, field = comparison_of(key, piece == SECOND), key.split()[-1]
    compared = (aligned.left[piece] >= 0) & (aligned.right[piece] >= 0)
    if piece == SECOND and key != field:
        # A relative whose first name differs is another person, whatever their second is.
        compared &= aligned.weight[MAIN] > 0
    both = np.flatnonzero(compared)
    arrays = aligned.left, aligned.right, aligned.weight, aligned.kind
    a, b, weight, kind = (array[piece].take(both) for array in arrays)
    agreement = agreements(
        weight, kind, pairs.evidence.left.terms[field], a, pairs.evidence.right.terms[field], b
    )
    more = np.maximum(aligned.weight[THIRD], 0) if piece == SECOND else aligned.discount
    # The net's weight includes an m of its own, which is taken out so that the fitted one can take its place.
    rarity = weight - _NET_BITS.take(agreement) + more.take(both)
    level = agreement + np.uint8(1)
    if (key, piece) in (("given", MAIN), ("surname", SECOND)):
        weak = _says_little(pairs, aligned, key).take(both)
        rarity[weak] = np.minimum(rarity[weak], HANDED_DOWN_BITS)
    if special is not None:
        # The last case has the levels of the first again, after all the `AGREEMENTS`.
        level[special.take(both) & (agreement < FITS)] += np.uint8(MISFITS + 1)
    support = pairs.support(aligned.both).take(both)
    return Observed.of(
        comparison, len(pairs), aligned.both.picks.pair.take(both), level, rarity, support, a, b, kind
    )


def _observed_name(pairs: Pairs, key: str, aligned: Aligned) -> list[Observed]:
    """The main piece; then, where some have several, the second piece and the order."""
    special = None
    if key == "given":
        # Each has a name that the other lacks.
        both_have_another = (aligned.weight[SECOND] < 0) | (aligned.order == alignment.SHIFTED)
        special = both_have_another & (aligned.kind[MAIN] != Kind.INITIAL)
    elif key == "surname":
        special = np.logical_or(*(tag == WOMANS for tag in aligned.both.tags()))
    seen = [_observed_piece(pairs, key, aligned, MAIN, special)]
    if (aligned.order >= 0).any():
        # That one record leaves off a later piece says nothing.
        both_have_two = (aligned.left[SECOND] >= 0) & (aligned.right[SECOND] >= 0)
        compound = np.flatnonzero(((aligned.order > 0) | both_have_two) & (aligned.weight[MAIN] > 0))
        rows = aligned.both.picks.pair.take(compound)
        seen.append(_observed_piece(pairs, key, aligned, SECOND, special if key != "given" else None))
        seen.append(Observed.of(order_comparison(key), len(pairs), rows, aligned.order.take(compound) + 1, 0))
    return seen


def _aligned_names(pairs: Pairs) -> tuple[dict[tuple[str, str], Aligned], Flags]:
    """Each of the `_MEETINGS` that both sides give.

    Also which pairs have one name as a married name here and as a maiden name there.
    """
    asked: dict[str, dict[tuple[str, str], tuple[Both, Floats]]] = {}
    in_law = np.zeros(len(pairs), bool)
    for keys in _MEETINGS:
        most = MOST_VALUES if MARRIED in keys or keys[0].startswith(("spouse", "child")) else MOST_FORMS
        if (both := pairs.both(*keys, most=most)) is None:
            continue
        # Few records give a married name, and a search's often include none.
        if MARRIED in keys and not len(both.picks.pair):
            continue
        costs = pairs.costs(both)
        if keys[0] != keys[1]:
            costs = costs + AS_MARRIED.take(both.tags()[keys.index("surname")])
            in_law[both.picks.pair[np.isinf(costs) & np.equal(*both.parts(0))]] = True
            possible = np.flatnonzero(np.isfinite(costs))
            both, costs = both.take(possible), costs.take(possible)
        asked.setdefault(both.left.vocabulary, {})[keys] = both, costs
    each = [align(names, field, pairs.evidence.weighers[field]) for field, names in asked.items()]
    return dict(ChainMap(*each)), in_law


def _married_name(pairs: Pairs, aligned: Mapping[tuple[str, str], Aligned]) -> Observed | None:
    """The best agreement of a married name with another, or with a surname that may be one."""
    best = None
    for keys in (keys for keys in _MEETINGS if MARRIED in keys and keys in aligned):
        unsure = np.full(len(aligned[keys].order), "surname" in keys)
        seen = _observed_piece(pairs, MARRIED, aligned[keys], MAIN, unsure)
        if best is not None:
            # Two married names that differ stand, unless a surname agrees with one of them.
            better = seen.known & (~best.known | (seen.plain_weights() > np.maximum(best.plain_weights(), 0)))
            seen = seen.or_else(better, best)
        best = seen
    return best


def _handed_down(piece: Observed, earlier: list[Observed]) -> Observed:
    """A relative's given name counts for little where both records have already shown it in the family."""
    again = np.zeros(len(piece.level), bool)
    for other in earlier:
        again |= (piece.left == other.left) & (piece.right == other.right)
    return piece._replace(rarity=np.where(again, np.minimum(piece.rarity, HANDED_DOWN_BITS), piece.rarity))


def _counted_once(piece: Observed, earlier: list[Observed]) -> Observed:
    """A family's shared surname counts once."""
    again = np.zeros(len(piece.level), bool)
    for other in earlier:
        again |= ((piece.left == other.left) | (piece.right == other.right)) & other.known
    return piece.without(again)


def _by_marriage(own: list[Observed], married: Observed) -> list[Observed]:
    """The surname, without its disagreements where one side is the very name that agrees as a married one."""
    main = own[MAIN]
    same_name = (main.left == married.left) | (main.right == married.right)
    explained = same_name & (married.plain_weights() > 0) & (main.plain_weights() < 0)
    return [seen.without(explained) for seen in own]


def _tagged(pairs: Pairs, aligned: Aligned, tag: int) -> Flags:
    """Which pairs are aligned through a form with this tag."""
    found = np.zeros(len(pairs), bool)
    found[aligned.both.picks.pair] = np.logical_or(*(own == tag for own in aligned.both.tags()))
    return found


def _lone_in_one_field(pairs: Pairs, aligned: Mapping[str, Aligned], seen: Names) -> None:
    """A record's only name stands in one field or in the other."""
    for key, other in zip(FIELDS, FIELDS[::-1], strict=True):
        if (lone := _tagged(pairs, aligned[key], LONE)).any():
            agrees, elsewhere = seen[key][MAIN].plain_weights() > 0, seen[other][MAIN].plain_weights()
            seen[key] = [piece.without(lone & (~agrees | (elsewhere > 0))) for piece in seen[key]]
            misplaced = lone & agrees & (elsewhere < 0)
            seen[other] = [piece.without(misplaced) for piece in seen[other]]


def _without_repeats(seen: Names) -> Iterator[Observed]:
    """Each name, for what the names before it have not already shown."""
    earlier: Names = {field: [] for field in FIELDS}
    for key, observed in seen.items():
        field = key.split()[-1]
        # The order, if there is any, comes after the two pieces.
        pieces, orders = observed[:2], observed[2:]
        if earlier[field]:
            once = _handed_down if field == "given" else _counted_once
            pieces = [once(piece, earlier[field]) for piece in pieces]
        earlier[field] += pieces
        yield from pieces
        yield from (order.without(~pieces[MAIN].known) for order in orders)


def observe(pairs: Pairs) -> Iterator[Observed]:
    met, in_law = _aligned_names(pairs)
    aligned = {key: met[key, key] for key in NAMES if (key, key) in met}
    married = _married_name(pairs, met)
    seen: Names = {}
    for key in NAMES:
        if key == MARRIED:
            if married is not None:
                seen[key] = [married]
        elif key in aligned:
            seen[key] = _observed_name(pairs, key, aligned[key])
    if "surname" in seen and married is not None:
        seen["surname"] = _by_marriage(seen["surname"], married)
    if aligned.keys() >= set(FIELDS):
        _lone_in_one_field(pairs, aligned, seen)
    if "surname" in seen and "father given" in seen:
        # Olsen has already said that the father is Ole.
        patronymic = _tagged(pairs, aligned["surname"], ROLES["patronymic"])
        father = seen["father given"][MAIN]
        seen["father given"][MAIN] = father.without(patronymic & (father.plain_weights() > 0))
    yield from _without_repeats(seen)
    unknown = {key: ~main.known for key, (main, *_) in seen.items()}
    if (in_law := in_law & unknown.get("surname", True) & unknown.get(MARRIED, True)).any():
        yield Observed.without_rarity(IN_LAW, in_law)
    if (nameless := np.all([np.ones(len(pairs), bool), *unknown.values()], 0)).any():
        yield Observed.without_rarity(NAMELESS, nameless)
