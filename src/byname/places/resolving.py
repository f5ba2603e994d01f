"""Choosing, among the readings of a place's parts, the one in which most of them hold each other."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass

from byname.errors import BynameError
from byname.places.gazetteer import REGIONS, Known, Path
from byname.places.parts import Part, parts_of


@dataclass(frozen=True)
class Place:
    """A place as its folded parts, the largest first. A missing place has no parts."""

    parts: tuple[str, ...] = ()
    region: str | None = None

    @property
    def key(self) -> str | None:
        return "/".join(self.parts) or None


def resolve(text: str | None) -> Place:
    """The hierarchy and region of a place: "Dayton, O." is usa, ohio, dayton, in north_america."""
    parts = parts_of(text or "")[::-1]
    best, most = None, -1
    for start, rest in _starts(parts):
        place, confirmed = _descend(start, rest)
        if confirmed > most:
            best, most = place, confirmed
    return best or Place(tuple(part.text for part in parts))


def _starts(parts: list[Part]) -> Iterator[tuple[Known, list[Part]]]:
    """Each place that may be the largest, with the parts inside it; the likeliest first."""
    for index, part in enumerate(parts):
        # Behind an unknown part, a town could be any of its namesakes; a country or province hardly.
        starts = [place for place in part.places if not index or place.table in ("countries", "provinces")]
        for place in starts:
            yield place, parts[index + 1 :] + parts[:index][::-1]
        if starts:
            break
    if len(parts) > 1:  # written largest first
        for place in parts[-1].places:
            if place.table != "towns" and any(_held(part, place) for part in parts[:-1]):
                yield place, parts[-2::-1]


def _held(part: Part, holder: Known) -> Known | None:
    return next((place for place in part.places if holder.path in place.holders), None)


def _descend(known: Known, parts: list[Part]) -> tuple[Place, int]:
    """The place reached from `known` through ever smaller parts, and how many are known to lie in it."""
    path: Path = known.path
    confirmed = 0
    for part in parts:
        if not part.places:
            path += (part.text,)
        elif inner := _held(part, known):
            path = inner.path if path == known.path else (*path, inner.path[-1])
            known, confirmed = inner, confirmed + 1
        elif path == known.path and any(_repeats(place, known) for place in part.places):
            continue
        else:
            nearby = (place.path[-1] for place in part.places if _is_town_near(place, known))
            path += (next(nearby, part.text),)
    return Place(path, known.region), confirmed


def _repeats(place: Known, known: Known) -> bool:
    """Whether `place` adds nothing to `known`: "Cork, Cork" or "Holland, Netherlands"."""
    return place.path == known.path[: len(place.path)]


def _is_town_near(place: Known, known: Known) -> bool:
    return place.table == "towns" and place.path[0] == known.path[0]


def check_region(name: str) -> str:
    """The region called `name`, or the one in which the place of that name lies."""
    spelled = "_".join(name.lower().replace("-", " ").split())
    region = spelled if spelled in REGIONS else resolve(name).region
    if region:
        return region
    close = difflib.get_close_matches(spelled, REGIONS, n=1)
    hint = f"Did you mean {close[0]}? " if close else ""
    raise BynameError(
        f'"{name}" is not a region or a known place. {hint}Give a country, or one of: {", ".join(REGIONS)}.'
    )
