"""Keys are stored by users, so these tests pin them. Each case runs compiled and uncompiled."""

import csv
import random
import string
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import jellyfish
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from byname.errors import BynameError
from byname.names.normalize import MAX_NAME_LENGTH, PLACEHOLDERS, fold
from byname.spelling import ENCODERS, encode
from byname.spelling.keys import _encoding


@pytest.fixture(params=["never", "always"], scope="module", autouse=True)
def _both_ways(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BYNAME_COMPILE", request.param)
        # Once compiled, an encoder does not look at the setting again.
        _encoding.cache_clear()
        yield


def cases(text):
    return dict(case.strip().split(" ", 1) for case in text.split(","))


WILSONS_PAPER = {
    "soundex": cases("Miller M460, Mueller M460"),
    "metaphone": cases("Bender BNTR"),
    "double_metaphone": cases("Schneider XNTR SNTR, Thomas TMS"),
}

# Model-written, each worked out from the rules.
OUR_OWN = {
    "soundex": cases("Weddell W340, Pfaff P100, Sachs S200, Sakas S220, Ng N200, Łukasz L220, Иванов I151"),
    "nysiis": cases(
        """MacLeod MCLAD, Knapp NAP, Kraus CR, Pfeiffer FAFAR, Schwab SWAB, Magee MAGY, Ritchie RATCY,
        Lambert LANBAD, Stevens STAFAN, Quiroz QAR, Faulkner FALNAR, Fischer FASAR, Stephan STAFAN,
        Mahon MAHAN, Rowley RALY, Murray MARY, As A, Ay AY, Vandenbroeckhuizen VANDANBRAC"""
    ),
    "metaphone": cases(
        """Aeneas ENS, Gnecco NKK, Wren RN, Whyte T, Whalen WLN, Xavier SFR, Webb WB, Lamb LM, Garcia KRX,
        Schell SKL, Chase XS, Hodge HJ, Leigh L, Gerard JRRT, Horatio HRX, Fitch FX, Ruth R0, Dix TKS, W W"""
    ),
    "double_metaphone": cases(
        """Wright RT, Psaltis SLTS, Xavier SF SFR, Eichmann AXMN AKMN, Laughlin LFLN, Wagner AKNR FKNR,
        Filipowicz FLPT FLPF, Gallegos KLKS KKS, Jose HS, Boudreaux PTR, Smith SM0 XMT, Plumb PLM,
        Schenk XNK SKNK, Bacci PX, Gilbert KLPR JLPR, Dubois TP TPS, Carlyle KRLL, McHugh MK, Hj J"""
    )
    | {"Van Giesen": "FNKS", "Vangiesen": "FNJS FNKS", " von \u00a0Thun ": "FNTN", "San Juan": "SNHN"},
    "daitch_mokotoff": cases(
        """Szczepanski 276450, Chaim 460000 560000, Kaufmann 576600, Lemnitz 866400, Weiss 740000,
        Dąb 370000 367000, Dab 370000, Wałęsa 784000 786400, Țiriac 394000 395000 494000 495000,
        Marx 695400, Maier 619000, Rosenzweig 946475"""
    ),
    "cologne": cases("Schröder 8727, Christoph 47823, Lutz 58, Axel 0485, Zacher 847, Nuscke 684, Otto 02"),
}


@pytest.mark.parametrize(("method", "expected"), [*WILSONS_PAPER.items(), *OUR_OWN.items()])
def test_keys_are_pinned_through_every_entry_point(method, expected):
    names, keys = list(expected), list(expected.values())
    assert {name: encode(name, method) for name in names} == expected
    assert encode(names, method) == keys
    assert encode(pl.Series(names), method).to_list() == keys
    assert encode(pd.Series(names), method).tolist() == keys
    assert encode(pa.chunked_array([names[:1], names[1:]]), method).to_pylist() == keys


@pytest.mark.parametrize(
    ("file", "method", "max_length"),
    [
        ("soundex", "soundex", None),
        ("nysiis_untruncated", "nysiis", 100),
        ("metaphone_max4", "metaphone", None),
        ("double_metaphone", "double_metaphone", None),
        ("daitch_mokotoff", "daitch_mokotoff", None),
        ("cologne", "cologne", None),
    ],
)
def test_keys_agree_with_the_vectors_of_commons_codec(shared_data, file, method, max_length):
    with (shared_data / "phonetic_vectors" / f"{file}.tsv").open(encoding="utf-8") as lines:
        _, *vectors = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    assert len(vectors) > 40
    found = encode([vector[0] for vector in vectors], method, max_length=max_length, keep_placeholders=True)
    for (name, *codes), cell in zip(vectors, found, strict=True):
        keys = (cell or "").split()
        if method == "daitch_mokotoff":
            keys, codes = keys[: 1 if codes[1] == "first_branch" else None], codes[0].split("|")
        assert keys == [code for code in dict.fromkeys(codes) if code], name


@given(st.text(string.ascii_letters, min_size=1, max_size=12))
def test_soundex_agrees_with_jellyfish(name):
    assert encode(name, "soundex", keep_placeholders=True) == jellyfish.soundex(name)


@pytest.mark.parametrize("method", ["soundex", "nysiis", "metaphone", "cologne"])
@given(names=st.lists(st.text(), max_size=8))
def test_any_text_has_the_key_of_its_folded_form(method, names):
    folded = [fold(name) for name in names]
    assert encode(names, method, max_length=99) == encode(folded, method, max_length=99)


@pytest.mark.parametrize("method", ENCODERS)
def test_missing_letterless_and_placeholder_cells_have_no_key(method):
    cells = [
        None,
        "",
        " ",
        "?",
        "1850",
        "[Unknown]",
        "Not  Known",
        "b" * (MAX_NAME_LENGTH + 1),
        *PLACEHOLDERS,
    ]
    assert encode(cells, method) == [None] * len(cells)
    assert [encode(cell, method) for cell in cells[:8]] == [None] * 8
    assert encode(float("nan"), method) is None
    assert encode([], method) == []
    assert all(encode(["Nan", "Null", "Unknowns", "ж" * MAX_NAME_LENGTH], method))


@pytest.mark.parametrize("method", ENCODERS)
def test_a_key_does_not_depend_on_the_neighbouring_rows(method):
    rng = random.Random(1)
    names = ["".join(rng.choices("aeiouycghsxjwrmn ", k=rng.randrange(16))) for _ in range(600)]
    column = pl.concat([pl.Series([*names, None]), pl.Series(names[::-1])], rechunk=False)[7:]
    assert encode(column, method, max_length=40).to_list() == [
        encode(name, method, max_length=40) for name in column
    ]


@pytest.mark.parametrize("method", ENCODERS)
def test_names_one_a_call_on_several_threads_have_the_keys_of_a_column(method):
    rng, letters = random.Random(1), "aeiouchsztxjwgnmrk -'ąţщЩψÆ"
    names = ["".join(rng.choices(letters, k=rng.choice([0, 1, 3, 8, 20, 64, 65]))) for _ in range(400)]
    names += [letter * 64 for letter in "xщЩψ"] + ["王", "Nguyễn", "Unknown", "a\ud800b"]
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda name: encode(name, method, max_length=500), names))
    assert found == encode([*names[:-1], "ab"], method, max_length=500)


def test_a_column_longer_than_a_batch_keeps_its_order():
    names = [f"{name}{number}" for number in range(9_000) for name in ("Lee", "Moss")]
    assert encode(names, "soundex") == ["L000", "M200"] * 9_000


def test_a_pandas_column_keeps_its_index_and_name():
    keys = encode(pd.Series(["Lee", None], index=[5, 3], name="surname"), "soundex")
    assert (keys.name, keys[5], pd.isna(keys[3])) == ("surname", "L000", True)


def test_max_length_cuts_and_extends_keys():
    assert encode("Christopherson", "soundex", max_length=2) == "C6"
    assert encode("Christopherson", "soundex", max_length=9) == "C6231625"
    assert encode("Christopherson", "double_metaphone", max_length=9) == "KRSTFRSN"
    assert encode("Christopherson", "daitch_mokotoff", max_length=2) == "49 59"
    assert encode("Smith", "double_metaphone", max_length=1) == "S X"


def test_marks_count_for_daitch_mokotoff_however_they_are_composed():
    apart = unicodedata.normalize("NFD", "DĄB")
    assert encode([apart], "daitch_mokotoff") == [encode(apart, "daitch_mokotoff")] == ["370000 367000"]


def test_branching_is_bounded():
    assert len(encode("cackarsa" * 100, "daitch_mokotoff", max_length=11).split()) == 32


def test_a_bad_request_says_what_to_do():
    with pytest.raises(BynameError, match="Choose from: soundex, nysiis"):
        encode("Lee", "sondex")
    with pytest.raises(BynameError, match="whole number from 1"):
        encode("Lee", "soundex", max_length=0)


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
def test_an_arrow_column_may_be_sliced_chunked_or_all_missing(kind):
    names = ["Hale", None, "Müller", "", "Unknown", "Шварц", "Lee"]
    keys = [encode(name, "soundex") if name else None for name in names]
    array = pa.array(names, kind)
    assert encode(array[2:6], "soundex").to_pylist() == keys[2:6]
    assert encode(pa.chunked_array([array[3:], array[:3]]), "soundex").to_pylist() == keys[3:] + keys[:3]
    assert encode(pa.nulls(2, kind), "soundex").to_pylist() == [None, None]
