import logging

import pandas as pd
import polars as pl
import pytest
from splink import DuckDBAPI, Linker, SettingsCreator

import byname
from byname.adapters.splink import blocking_rules, comparison, prepare

LEFT = {
    "id": ["same", "nickname", "misread", "initial", "nameless", "stranger"],
    "given": ["Rev. JOHN H", "Peggy", "Thomas", "E.", None, "Ole"],
    "surname": ["Müller", "Barnes", "Whitfard", "Hale", "Turner", "Halvorsen"],
}
RIGHT = {
    "id": ["same", "nickname", "misread", "initial", "nameless", "stranger"],
    "name": ["John Muller", "Margaret Barnes", "Thomas Whitford", "Edith Hale", "Ann Turner", "Ole Speake"],
}


def predicted(rules):
    """The pairs that Splink compares, with the labels of their levels."""
    api, comparisons = DuckDBAPI(), [comparison("given"), comparison("surname")]
    tables = prepare(pl.DataFrame(LEFT), pl.DataFrame(RIGHT))
    tables = [
        api.register(table.drop("given", "surname", "name", strict=False).to_arrow()) for table in tables
    ]
    settings = SettingsCreator("link_only", comparisons, rules, unique_id_column_name="id")
    pairs = Linker(tables, settings, log_level=logging.ERROR).inference.predict().as_duckdbpyrelation()
    # Splink numbers the levels from the last, and the missing one is -1.
    given, surname = (
        [level["label_for_charts"] for level in one["comparison_levels"]][::-1] for one in comparisons
    )
    rows = pairs.select("id_l, id_r, gamma_given_name, gamma_surname_name").fetchall()
    return {(left, right): (given[first], surname[last]) for left, right, first, last in rows}


def test_splink_puts_each_pair_at_its_level():
    levels = {left: labels for (left, right), labels in predicted(["1 = 1"]).items() if left == right}
    assert levels["same"] == ("Same", "Same")
    assert levels["nickname"][0].endswith("variant")
    assert levels["misread"][1].endswith("variant")
    assert levels["initial"] == ("Initial", "Same")
    assert levels["nameless"] == ("Missing", "Same")
    assert levels["stranger"] == ("Same", "Different")


def test_the_rules_block_variants_together_and_no_others():
    assert set(predicted(blocking_rules())) == {(case, case) for case in LEFT["id"][:4]}


def test_only_the_rarer_name_lists_the_other():
    (table,) = prepare({"given": ["Ann"] * 4, "surname": ["Smith"] * 3 + ["Smiht"]})
    assert table["surname_remote"].to_list() == [[], [], [], ["smith"]]
    assert table["surname_keys"].to_list() == [["smith"]] * 3 + [["smiht", "smith"]]


def test_pandas_is_answered_in_kind_with_its_rows_in_order():
    (table,) = prepare(pd.DataFrame(LEFT))
    assert list(table["id"]) == LEFT["id"]
    assert list(table["given_piece"].fillna("")) == ["john", "peggy", "thomas", "e", "", "ole"]


def test_a_table_without_one_field_has_it_missing():
    (table,) = prepare({"surname": ["Hale", "Hail"]})
    assert table["given_piece"].to_list() == [None, None]


def test_no_column_is_overwritten():
    with pytest.raises(byname.BynameError, match='column "given_piece" already'):
        prepare(*prepare(LEFT), columns={"given": "given", "surname": "surname"})


def test_a_pandas_frame_keeps_its_own_columns_and_index():
    frame = pd.DataFrame(LEFT, index=range(10, 16)).assign(
        year=pd.array([1850, None] * 3, "Int64"), note=[1, "a"] * 3
    )
    (prepared,) = prepare(frame)
    pd.testing.assert_frame_equal(prepared[frame.columns], frame)
    assert prepared.loc[11, "given_piece"] == "peggy"
