"""The join is exact: on both of its routes, it gives what scoring every pair gives."""

import itertools
import random

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Jaro, JaroWinkler, Levenshtein

from byname.errors import BynameError
from byname.spelling import deletions, letter_sets, measures, similar_pairs

CRITERIA = [
    *({"max_edits": edits} for edits in (0, 1, 2, 3, 5)),
    *({"min_similarity": limit} for limit in (0, 0.6, 0.8, 0.9, 0.95, 1)),
    *({"min_similarity": limit, "measure": "levenshtein"} for limit in (0, 0.5, 0.8, 0.95)),
]
ALPHABETS = ["abc", "aeinrstlmk", "абвгдеж", "".join(map(chr, range(0x4E00, 0x4F00))) + "𠮷é \0"]


@pytest.fixture(params=["never", "always"], scope="module", autouse=True)
def _both_ways(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BYNAME_COMPILE", request.param)
        yield


def jaro_winkler(a, b):
    return 0.7 if round(Jaro.similarity(a, b), 12) == 0.7 else JaroWinkler.similarity(a, b)


def brute_force(left, right=None, *, max_edits=None, min_similarity=None, measure=None):
    left = sorted(set(left))
    pairs = itertools.combinations(left, 2) if right is None else itertools.product(left, sorted(set(right)))
    if max_edits is not None:
        return [(a, b, edits) for a, b in pairs if (edits := Levenshtein.distance(a, b)) <= max_edits]
    similarity = Levenshtein.normalized_similarity if measure else jaro_winkler
    return [(a, b, score) for a, b in pairs if (score := round(similarity(a, b), 12)) >= min_similarity]


def misspelled_names(seed):
    """Families of near names in several scripts, at lengths on both sides of every bound."""
    rng, names = random.Random(seed), []
    for letters, length in itertools.product(ALPHABETS, (1, 4, 7, 10, 18, 62, 130)):
        name = rng.choices(letters, k=length)
        for _ in range(8):
            names.append("".join(name))
            at = rng.choice([0, rng.randint(0, len(name))])
            name[at : at + rng.randrange(2)] = rng.choices(letters, k=rng.randrange(2))
    rng.shuffle(names)
    return names


@pytest.mark.parametrize("criterion", CRITERIA, ids=str)
def test_pairs_are_those_of_brute_force(criterion):
    names = misspelled_names(1)
    assert similar_pairs(names, **criterion).rows() == brute_force(names, **criterion)
    left, right = names[:90], names[70:]
    expected = brute_force(left, right, **criterion)
    assert similar_pairs(left, right, **criterion).rows() == expected != []


@given(
    left=st.lists(st.text("abcж", max_size=9), max_size=20),
    right=st.none() | st.lists(st.text("abcd", max_size=9), max_size=20),
    criterion=st.sampled_from(CRITERIA),
)
def test_small_and_empty_columns_are_exact_too(left, right, criterion):
    assert similar_pairs(left, right, **criterion).rows() == brute_force(left, right, **criterion)


@pytest.mark.parametrize("criterion", [{"max_edits": 2}, {"min_similarity": 0.85}], ids=str)
def test_working_in_parts_loses_no_pair(criterion, monkeypatch):
    monkeypatch.setattr(measures, "ROWS_A_TASK", 50)
    monkeypatch.setattr(measures, "PAIRS_A_BUFFER", 3)
    monkeypatch.setattr(deletions, "SIGNATURES_A_PART", 5000)
    monkeypatch.setattr(letter_sets, "NAMES_A_SPLIT", 2)
    monkeypatch.setattr("byname.spelling.pairs.BLOCK", 5000)
    names = misspelled_names(2)
    for columns in ([names], [names[:120], names[100:]]):
        assert similar_pairs(*columns, **criterion).rows() == brute_force(*columns, **criterion)


def test_a_crowd_of_names_one_edit_apart_loses_no_pair():
    names = ["王", "王王", *("王" + chr(0x4E00 + code) for code in range(200))]
    assert similar_pairs(names, max_edits=1).rows() == brute_force(names, max_edits=1)


def test_repeats_and_missing_values_give_no_pairs():
    found = similar_pairs(pl.Series(["meyer", None, "meier", "meyer", "Meyer"]), max_edits=1)
    assert found.columns == ["a", "b", "distance"]
    assert found.rows() == [("Meyer", "meyer", 1), ("meier", "meyer", 1)]


def test_pandas_gets_a_pandas_frame():
    found = similar_pairs(pd.Series(["martha", "marhta", None]), min_similarity=0.95)
    assert found.to_dict("records") == [
        {"a": "marhta", "b": "martha", "similarity": pytest.approx(173 / 180)}
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give max_edits or min_similarity"),
        ({"max_edits": 1, "min_similarity": 0.9}, "not both"),
        ({"max_edits": -1}, "whole number from 0"),
        ({"max_edits": 1.5}, "whole number from 0"),
        ({"min_similarity": 95}, "from 0 to 1"),
        ({"min_similarity": float("nan")}, "from 0 to 1"),
        ({"min_similarity": 0.9, "measure": "cosine"}, "Choose from: jaro_winkler, levenshtein"),
        ({"max_edits": 1, "measure": "jaro_winkler"}, "counts no edits"),
    ],
)
def test_a_bad_request_says_what_to_do(options, message):
    with pytest.raises(BynameError, match=message):
        similar_pairs(["lee"], **options)


def test_a_pair_exactly_at_the_limit_is_kept():
    # In floating point, 1 - 4 / 5 is less than 0.2.
    assert len(similar_pairs(["smith", "speak"], min_similarity=0.2, measure="levenshtein")) == 1


def test_a_jaro_of_exactly_seven_tenths_gets_no_bonus():
    # (3/5 + 3/6 + 1) / 3, which floating point makes a little more.
    assert similar_pairs(["aaron", "allard"], min_similarity=0.7).rows() == [("aaron", "allard", 0.7)]
    assert similar_pairs(["aaron", "allard"], min_similarity=0.71).is_empty()
