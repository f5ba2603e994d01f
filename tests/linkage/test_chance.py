"""An agreement is worth what it is rare in these files, however they were cut."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import byname
from byname.evidence.collection import LASTING, collect


@pytest.fixture(scope="module")
def strangers(synthetic):
    """Nobody is here twice. The brothers and sisters who could not be told apart are left out."""
    people = synthetic.population(30_000).unique(["given", "surname"], keep="none", maintain_order=True)
    return synthetic.recorded(people, "r", seed=1).drop("person")


@settings(max_examples=25)
@given(cut=st.integers(0, 7), size=st.sampled_from([10, 30, 100, 300, 1000]), first=st.integers(0, 10_000))
def test_no_cut_of_a_file_makes_strangers_one(synthetic, strangers, cut, size, first):
    records = list(synthetic.CUTS.values())[cut](strangers[first:], size)
    assert byname.find_duplicates(records).summary.linked <= size / 100


def test_the_cuts_of_a_real_census(synthetic, shared_data):
    census = pl.read_csv(shared_data / "union_army" / "census.csv", infer_schema=False)
    for records in (
        census.filter(surname="JOHNSON"),
        *(cut(census, 1000) for cut in synthetic.CUTS.values()),
    ):
        assert byname.find_duplicates(records).summary.linked <= len(records) / 100


@pytest.mark.parametrize("cut", ["the commonest surnames", "all dead on one day, in one place"])
def test_true_duplicates_in_a_cut_are_still_found(synthetic, strangers, cut):
    records = synthetic.CUTS[cut](strangers.drop_nulls(), 300)
    again = records.gather_every(10).with_columns(id="again " + pl.col("id"))
    pairs = byname.find_duplicates(pl.concat([records, again])).links()
    same = pairs["left_id"].str.strip_prefix("again ") == pairs["right_id"].str.strip_prefix("again ")
    assert same.sum() >= 27 and (~same).sum() <= 3


@pytest.mark.parametrize(
    ("column", "value", "comparison"),
    [
        ("surname", "Zollicoffer", "surname"),
        ("given", "Hezekiah", "given name"),
        ("birth_place", "Xenia, Ohio", "birth place"),
        ("death_date", "1 Jul 1916", "death date"),
        ("occupation", "Cordwainer", "occupation"),
        ("regiment", "23rd Foot", "column regiment"),
    ],
)
def test_a_value_that_all_share_says_nothing(strangers, column, value, comparison):
    records = strangers.drop_nulls().head(200).with_columns(pl.col("birth_year").clip(1840))
    others = (
        pl.col(column)
        if column in records.columns
        else pl.format("{} Jan 19{}", pl.row_index() % 28 + 1, pl.row_index() % 20 + 10)
        if column == "death_date"
        else "surname"
    )

    def weight(shared):
        own = records.with_columns(
            pl.when(pl.row_index() < shared).then(pl.lit(value)).otherwise(others).alias(column)
        )
        found = byname.find_duplicates(own, also=["regiment"] * (column == "regiment"))
        return found.explain(*own["id"][:2]).filter(comparison=comparison)["weight"].sum()

    assert weight(200) < 1 < 3 < weight(2)


def test_row_numbers_under_uid_link_nobody(strangers):
    left, right = (
        part.drop("id").with_row_index("uid", 1) for part in (strangers.head(200), strangers.tail(200))
    )
    assert len(byname.link(left, right)) <= 2


@pytest.mark.parametrize("how", ["whole names exchanged", "given names exchanged", "years exchanged"])
def test_the_stated_errors_hold_among_decoys(synthetic, how):
    left, right, truth = synthetic.two_files(4000, one_surname=0.2)
    decoys = (
        synthetic.decoys_of(left, how).sample(fraction=0.4, seed=0).with_columns(id="decoy " + pl.col("id"))
    )
    found = byname.find_links(pl.concat([left, decoys]), right)
    wrong = len(found.links().join(truth, on=["left_id", "right_id"], how="anti"))
    assert wrong / 1.5 < found.summary.expected_wrong < wrong * 1.5


def test_thousands_of_copies_are_one_person_at_linear_cost():
    def found(size):
        return byname.find_duplicates(pl.DataFrame({"name": ["Ann Hale"] * size, "birth_year": 1840}))

    few, many = found(2000), found(5000)
    assert few.clusters()["cluster_id"].n_unique() == many.clusters()["cluster_id"].n_unique() == 1
    assert many.summary.candidates < 3 * 5000


def test_a_surname_says_little_more_in_its_own_village(strangers):
    records = strangers.drop_nulls().head(400)
    of_the_clan = pl.row_index() < 40
    records = records.with_columns(
        surname=pl.when(of_the_clan).then(pl.lit("Zollicoffer")).otherwise("surname"),
        birth_place=pl.when(of_the_clan).then(pl.lit("Xenia, Ohio")).otherwise("birth_place"),
    )
    terms = dict(byname.find_duplicates(records).explain(*records["id"][:2])["comparison", "weight"].rows())
    assert terms["birth place"] > 2
    assert terms["birth place"] + terms.get("this surname and birthplace", 0) < 1


def test_records_that_give_one_value_in_different_fields_are_no_copies():
    rows = [
        {"birth_year": "1840"},
        {"death_year": "1840"},
        {"father_given": "Jean"},
        {"mother_given": "Jean"},
    ]
    table = pl.DataFrame([{"given": "Ann", "surname": "Hale"} | row for row in rows])
    _, (profiles,) = collect([byname.read(table)])
    assert len(set(profiles.fingerprints(LASTING))) == len(rows)
