"""Folding one GEDCOM structure into another. A structure is the text of a line and of those beneath it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from types import MappingProxyType
from typing import NamedTuple

from byname.records.dates.words import meanings, months


def _tags(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The lines that tie people and families. Each appears once, whatever stands beneath it.
LINKS = _tags("FAMC FAMS CHIL HUSB WIFE")
# What happens to a person or a couple once: one tree's date and the other's place are of the same event.
ONCE = _tags("BIRT CHR BAPM DEAT BURI CREM MARR DIV SEX")
# Details of which a fact may have several, so that different ones do not make it another fact.
_REPEATED = _tags("NOTE SNOTE SOUR OBJE ASSO UID EXID REFN QUAY TRAN FONE ROMN PHON EMAIL FAX WWW MAP")
# GEDCOM allows one of each. A second is written in a form that may repeat: a reference, or else a note.
_BOOKKEEPING = _tags("RIN RFN AFN CHAN CREA")
_SINGLE = {
    **{tag: tag for tag in _BOOKKEEPING},
    **{"SEX": "Sex", "RESN": "Restriction"},
    **{"NCHI": "Number of children", "QUAY": "Quality", "MAP": "Coordinates", "FORM": "Form"},
}
# Details that tell one residence or citation from the next.
_TELLING = _tags("DATE PLAC ADDR PAGE FILE TYPE AGE")
_NAMES = _tags("NAME GIVN SURN NPFX SPFX NSFX NICK")
_CASELESS = _tags("SEX PEDI TYPE RESN STAT OCCU TITL RELI AGE _FREL _MREL _UID UID")
_NO_POINTERS: Mapping[str, str] = MappingProxyType({})


class Addition(NamedTuple):
    """A fact that one structure brought to another."""

    fact: str
    rivals: list[str]
    """The facts of its tag that were there and stay beside it. Empty if it only added details to one."""


@cache
def _splitter(level: str) -> re.Pattern[str]:
    return re.compile(rf"\n(?={int(level) + 1} (?!CONT\b))")


def parts_of(structure: str) -> tuple[str, list[str]]:
    """The first line with its CONT lines, and the structures directly beneath it."""
    line, *parts = _splitter(structure[:2]).split(structure)
    return line, parts


def tag_of(structure: str) -> str:
    return structure[:40].split(None, 2)[1]


def value_of(structure: str) -> str:
    """The value, with its lines joined by spaces."""
    line = parts_of(structure)[0]
    return " ".join(re.sub(r"^\d+ \w+|\n\d+ CONT", " ", line).split())


def detail(structure: str, tag: str) -> str | None:
    """The value of the first line of this tag beneath the structure's own."""
    return next((value_of(part) for part in parts_of(structure)[1] if tag_of(part) == tag), None)


@lru_cache(maxsize=100_000)
def meaning(line: str) -> tuple[str, str]:
    """A line's tag and value, without what only differs in how it is written."""
    tag, value = tag_of(line), value_of(line)
    if tag == "DATE":
        words = re.findall(r"\d+|[^\W\d]+|[^\w\s.,]", value.lower())
        return tag, " ".join(str(months().get(w) or meanings().get(w) or w.lstrip("0")) for w in words)
    if tag == "PLAC":
        return tag, ",".join(filter(None, map(str.strip, value.casefold().split(","))))
    if tag in _NAMES:
        return tag, re.sub(" ?/ ?", "/", " ".join(value.casefold().replace(",", " ").split())).removesuffix(
            "//"
        )
    if value == "Y" and tag in ONCE:
        return tag, ""
    return "HUSB" if tag == "WIFE" and value else tag, value.casefold() if tag in _CASELESS else value


def _key(structure: str, pointers: Mapping[str, str]) -> tuple[str, str]:
    tag, value = meaning(parts_of(structure)[0])
    return tag, pointers.get(value, value)


def _is_same(one: str, other: str, pointers: Mapping[str, str]) -> bool:
    """Whether two structures with equal first lines state one fact: no detail of one contradicts the other's."""
    if tag_of(one) in LINKS and value_of(one):
        return True
    ours, theirs = (
        {
            tag: part
            for part in reversed(parts_of(each)[1])
            if (tag := tag_of(part)) not in _REPEATED and tag[0] != "_"
        }
        for each in (one, other)
    )
    for tag in ours.keys() & theirs.keys():
        key = _key(ours[tag], pointers)
        if key != _key(theirs[tag], pointers):
            return False
        # A line with a value is told by it alone, but a date by its time too.
        if (tag == "DATE" or not key[1]) and not _is_same(ours[tag], theirs[tag], pointers):
            return False
    a, b = ours.keys() & _TELLING, theirs.keys() & _TELLING
    return a <= b or b <= a or tag_of(one) in ONCE


def folded(kept: str, other: str, pointers: Mapping[str, str] = _NO_POINTERS) -> tuple[str, list[Addition]]:
    """`kept` with all that only `other` says, each new part after the last of its tag.

    `pointers` gives, for a pointer to a source or a note, that to the first record which says the same.
    """
    line, parts = parts_of(kept)
    other_line, others = parts_of(other)
    written = set(parts)
    if not (others := [part for part in others if part not in written]) and parts:
        return kept, []
    alike = defaultdict(list)
    for at, part in enumerate(parts):
        alike[_key(part, pointers)].append(at)
    new: dict[str, list[str]] = defaultdict(list)
    additions = []
    for part in others:
        places = alike[_key(part, pointers)]
        joined = {
            at: folded(parts[at], part, pointers)[0] for at in places if _is_same(parts[at], part, pointers)
        }
        if not joined:
            new[tag_of(part)].append(part)
        elif all(text != parts[at] for at, text in joined.items()):
            at = min(joined)
            parts[at] = joined[at]
            additions.append(Addition(part, []))
    if "SEX" in new:
        parts = _without_unknown_sex(parts, new["SEX"])
    tags, restated = list(map(tag_of, parts)), list[str]()
    for tag, facts in new.items():
        rivals = [part for part, own in zip(parts, tags, strict=True) if own == tag]
        additions += [Addition(fact, rivals) for fact in facts]
        if rivals and tag in _SINGLE:
            restated += [_restated(fact, rivals[0], line) for fact in facts]
            continue
        after = len(tags) - tags[::-1].index(tag) if rivals else len(tags)
        parts[after:after], tags[after:after] = facts, [tag] * len(facts)
    # "DEAT Y" says more than a bare "DEAT".
    whole = "\n".join([other_line if not parts and not value_of(line) else line, *parts])
    for fact in restated:
        whole = folded(whole, f"{line}\n{fact}", pointers)[0]
    return whole, additions


def _restated(fact: str, first: str, owner: str) -> str:
    """A fact that may not stand beside the `first` of its tag, in a form that its `owner` may have several of."""
    tag, level = tag_of(fact), int(fact.split()[0])
    line, parts = parts_of(fact)
    # Notes and citations stay lines of their own, as they may be pointers.
    cited = [part for part in parts if tag_of(part) in ("NOTE", "SNOTE", "SOUR")]
    lines = [line, *(one for part in parts if part not in cited for one in part.split("\n"))]
    value = " ".join(filter(None, map(value_of, lines)))
    if tag == "SEX" and cited:
        return "\n".join([f"{level} FACT {value}", f"{level + 1} TYPE Sex", *cited])
    # Every person has these, and a note on each would be in the user's way.
    if tag in _BOOKKEEPING and tag_of(owner) != "SUBM":
        other = f"{level} REFN {value}\n{level + 1} TYPE {tag}"
    else:
        other = f"{level} NOTE {_SINGLE[tag]} also given as: {value}"
    return "\n".join([other, parts_of(first)[0], *cited]) if cited else other


def _without_unknown_sex(parts: list[str], new: list[str]) -> list[str]:
    """A known sex replaces "unknown", which states nothing. `new` is emptied if it has only that."""
    unknown = ("1 SEX U", "1 SEX")
    if all(fact in unknown for fact in new) and any(tag_of(part) == "SEX" for part in parts):
        new.clear()
        return parts
    return [part for part in parts if part not in unknown]


def with_names_last(record: str, names: list[str]) -> str:
    """The record with these NAME lines after its others, since programs show the first."""
    line, parts = parts_of(record)
    places = [at for at, part in enumerate(parts) if tag_of(part) == "NAME"]
    in_order = sorted((parts[at] for at in places), key=lambda name: parts_of(name)[0] in names)
    for at, name in zip(places, in_order, strict=True):
        parts[at] = name
    return "\n".join([line, *parts])


def with_links_once(record: str, pointers: Mapping[str, str]) -> str:
    """The record with one line for each of the people or families that it points to."""
    line, parts = parts_of(record)
    kept: dict[object, str] = {}
    for at, part in enumerate(parts):
        key = _key(part, pointers) if tag_of(part) in LINKS and value_of(part) != "@VOID@" else at
        kept[key] = folded(kept[key], part, pointers)[0] if key in kept else part
    return "\n".join([line, *kept.values()])
