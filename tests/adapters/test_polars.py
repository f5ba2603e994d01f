import os
import subprocess
import sys

import polars as pl
import pytest

import byname
from byname.adapters.polars import Names

NAMES = ["Peggy", "Mary Ann", None, "Unknown", "Wm.", "Müller", "Иван", "Peggy", "", "O'Neil"]
OTHERS = ["Margaret", "Polly Ann", "Ann", "Ann", "William H", "Mueller", "Ivan", None, "Ann", "Neal"]


@pytest.fixture(scope="module")
def frame():
    return pl.DataFrame({"given": NAMES, "other": OTHERS})


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_lazy_queries_give_what_the_functions_do(frame, engine):
    names = pl.col("given").byname
    query = frame.lazy().select(
        names.encode("soundex", max_length=3),
        keys=names.keys(field="given"),
        variants=names.variants(field="given", top=3),
        weight=names.weight("other", field="given"),
        probability=names.probability(pl.col("other"), field="given"),
    )
    found, compared = query.collect(engine=engine), byname.compare(NAMES, OTHERS, field="given")
    assert found.schema == query.collect_schema()
    assert found["given"].to_list() == byname.encode(NAMES, "soundex", max_length=3)
    assert found["keys"].to_list() == byname.keys(NAMES, "regional", field="given")
    assert found["variants"][0].to_list() == list(byname.variants("Peggy", field="given", top=3)["variant"])
    assert found["variants"][2:4].to_list() == [None, []]
    for figure in ("weight", "probability"):
        assert found[figure].to_list() == pytest.approx(compared[figure].to_list(), abs=1e-4)


def test_expressions_that_occupy_every_thread_of_polars_still_finish():
    script = """
import polars as pl
from byname.adapters.polars import Names
names = Names(pl.col("given"))
weights = {other: names.weight(pl.lit(other), field="given") for other in ("Polly Ann", "Wm H", "Ole", "M A")}
print(pl.DataFrame({"given": ["Mary Ann", "William"]}).select(**weights).shape)
"""
    environment = os.environ | {"POLARS_MAX_THREADS": "2"}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment, timeout=60).strip()
        == b"(2, 4)"
    )


def test_a_cell_does_not_depend_on_its_batch(frame):
    names = pl.col("given").byname
    columns = {"variants": names.variants(field="given"), "weight": names.weight("other", field="given")}
    whole = frame.select(**columns)
    alone = pl.concat(one.select(**columns) for one in frame.iter_slices(1))
    assert alone["variants"].equals(whole["variants"])
    assert alone["weight"].to_list() == pytest.approx(whole["weight"].to_list(), abs=1e-4)


def test_a_rows_place_gives_its_region_unless_it_is_not_understood():
    frame = pl.DataFrame({"given": ["Johan"] * 4, "born": ["Dayton, Ohio", "Finland", "(ILLE", None]})
    keyed = frame.select(pl.col("given").byname.keys(field="given", place="born", region="finland"))["given"]
    ohio, finland = (byname.keys("Johan", "regional", field="given", region=at) for at in ("Ohio", "Finland"))
    assert list(keyed) == [f"{ohio} {finland}", finland, finland, finland]
    assert ohio != finland


def test_a_column_can_be_filtered_by_its_weight_against_one_name(frame):
    like_margaret = Names(pl.col("given")).weight(pl.lit("Margaret"), field="given") > 0
    assert frame.lazy().filter(like_margaret).collect()["given"].to_list() == ["Peggy", "Peggy"]


@pytest.mark.parametrize("cells", [pl.Series([], dtype=pl.String), pl.Series([None, None])])
def test_columns_without_names_give_missing_results(cells):
    names = pl.col("given").byname
    found = cells.to_frame("given").select(
        names.encode("nysiis"), keys=names.keys(field="given"), variants=names.variants(field="given")
    )
    assert found.rows() == [(None, None, None)] * len(cells)


def test_categorical_columns_are_names_too():
    frame = pl.DataFrame({"surname": ["Smith", "Smyth"]}, {"surname": pl.Categorical})
    assert list(frame.select(pl.col("surname").byname.encode("soundex"))["surname"]) == ["S530", "S530"]


def test_a_wrong_option_is_refused_where_it_is_written():
    names = pl.col("given").byname
    with pytest.raises(byname.BynameError, match="no phonetic encoder"):
        names.encode("sondex")
    with pytest.raises(byname.BynameError, match="no keys to store"):
        names.keys("learned", field="given")
    with pytest.raises(byname.BynameError, match="not a field"):
        names.weight("other", field="first")


def keys_of(names, places=None):
    frame = pl.DataFrame({"given": names, "place": places or [None] * len(names)})
    return frame.select(Names(pl.col("given")).keys(field="given", place="place"))["given"].to_list()


def test_remembered_keys_follow_a_change_of_the_catalog():
    assert keys_of(["Quibby"]) != keys_of(["Margaret"])
    byname.catalog.join("Quibby", "Margaret", field="given")
    assert keys_of(["Quibby"]) == keys_of(["Margaret"])


@pytest.mark.parametrize("remembered", [2, 1000])
def test_keys_are_the_same_when_they_are_remembered_or_forgotten(monkeypatch, remembered):
    monkeypatch.setattr("byname.adapters.polars.REMEMBERED", remembered)
    for names in (["Johan", "Johan", None], ["Johan", "Mary Ann", "Unknown"], ["Unknown", "Johan", " Wm"]):
        places = ["Finland", None, "Norway"]
        assert keys_of(names, places) == byname.keys(names, "regional", field="given", region=places)


def test_several_columns_are_each_answered(frame):
    both = pl.col("given", "other").byname
    assert frame.select(both.encode("soundex")).row(0) == ("P200", "M626")
    assert frame.select(both.keys(field="given")).row(0) == ("MARGARET", "MARGARET")
    with pytest.raises(byname.BynameError, match="one column of names at a time"):
        frame.select(both.weight("other", field="given"))
