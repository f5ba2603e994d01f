"""Whole names with their right answers. Both tables are model-written."""

from pathlib import Path

import pytest

from byname.names import parse_name

# A two-word surname with nothing to mark it as one.
KNOWN_MISSES = {"Heinrich Große Kamp gen. Brinkmann"}


def table(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()[1:]
    rows = [line.split("\t") for line in lines]
    miss = pytest.mark.xfail(strict=True)
    return [pytest.param(*row, id=row[0], marks=[miss] if row[0] in KNOWN_MISSES else []) for row in rows]


def written(name, role):
    return [piece.written for piece in name.pieces if piece.role == role]


def stated_facts(name):
    """The name in the words of the `other` column of cases.tsv."""
    facts = {f"title={', '.join(name.titles)}", *(f"status={title}" for title in name.titles)}
    facts |= {f"{label}={suffix}" for suffix in name.suffixes for label in ("suffix", "ordinal")}
    labels = {
        "nickname": ["nickname="],
        "birth": ["birth surname="],
        "married": ["married surname="],
        "alias": ["alias=", "dit name=", "farm alias="],
        "patronymic": ["patronymic="],
        "farm": ["farm="],
        "byname": ["byname=of "],
    }
    facts |= {label + piece.written for piece in name.pieces for label in labels.get(piece.role, [])}
    for relation, other in name.relatives:
        if relation == "father":
            facts |= {f"father={other.given}", f"father={other.given} (genitive)"}
        else:
            facts |= {f"husband={other.given}", f"wife of {other.given} {other.surname}"}
    conditions = {
        "male": name.sex == "M",
        "female": name.sex == "F",
        "placeholder": name.given is None,
        "given unknown": name.given is None,
        "surname unknown": name.surname is None,
        "alternative readings": written(name, "reading"),
        "note=sic": "sic" not in [piece.text for piece in name.pieces],
        "one unread letter": sum(piece.text.count("_") for piece in name.pieces) == 1,
    }
    return facts | {fact for fact, holds in conditions.items() if holds}


@pytest.mark.parametrize(("text", "given", "surnames", "other"), table("cases.tsv"))
def test_reads_the_forms_of_genealogical_records(text, given, surnames, other):
    name = parse_name(text)
    assert (name.given or "", name.surname or "") == (given, surnames.replace(";", ""))
    assert set(filter(None, other.split("; "))) <= stated_facts(name)


@pytest.mark.parametrize(("text", "given", "surname", "holds"), table("more_cases.tsv"))
def test_reads_other_names_of_the_same_kinds(text, given, surname, holds):
    name = parse_name(text)
    assert (name.given or "", name.surname or "") == (given, surname)
    facts = {f"{piece.role}={piece.text}" for piece in name.pieces}
    facts |= {f"{relation}={piece.text}" for relation, other in name.relatives for piece in other.pieces}
    assert not holds or holds in facts
