import itertools
import random
import re

import polars as pl
import pytest

import byname

PERSON = "id,given,surname,sex,birth_year,birth_place"


def groups(clusters):
    """The ids of each cluster that has several."""
    ids = clusters.filter(pl.col("cluster_size") > 1).group_by("cluster_id").agg("id")["id"]
    return {frozenset(group) for group in ids.to_list()}


def tree(tmp_path, people, families=""):
    lines = [f"0 @{id_}@ INDI\n1 NAME {name}\n{more}" for id_, name, more in people]
    (tmp_path / "tree.ged").write_text("0 HEAD\n1 CHAR UTF-8\n" + "".join(lines) + families + "0 TRLR\n")
    return tmp_path / "tree.ged"


def test_a_couple_entered_twice(run, examples):
    rows = run("dedupe", examples / "tree.ged").rows
    assert list(rows[0])[:3] == ["id", "source", "cluster_id"]
    assert [row["id"] for row in rows] == [f"I{number}" for number in range(1, 11)]
    pairs = run("dedupe", examples / "tree.ged", "--pairs").rows
    assert {frozenset((row["left_id"], row["right_id"])) for row in pairs} == {
        frozenset(("I3", "I9")),
        frozenset(("I6", "I10")),
    }


def test_several_files_and_their_order(examples):
    files = [examples / name for name in ("tree.ged", "census.csv", "baptisms.csv")]
    clusters = byname.dedupe(files)
    assert {
        frozenset(("I3", "I9", "b1", "c3")),
        frozenset(("I4", "b2", "c4")),
        frozenset(("b5", "c7")),
    } <= groups(clusters)
    assert byname.dedupe(files[::-1]).sort("id").equals(clusters.sort("id"))


def test_an_archive_full_of_siblings(synthetic):
    records, truth = synthetic.archive(4000)
    clusters = byname.dedupe(records)
    assert byname.score_links(clusters.select("id", "cluster_id"), truth)["f1"][0] > 0.93
    assert byname.dedupe(records.reverse()).reverse().equals(clusters)


def test_a_vague_record_does_not_chain_two_people(table):
    rows = [
        "old,Hezekiah,Whitford,M,1790,Vermont",
        "vague,Hezekiah,Whitford,M,,",
        "young,Hezekiah,Whitford,M,1862,Texas",
    ]
    assert not any({"old", "young"} <= group for group in groups(byname.dedupe(table(PERSON, *rows))))


def test_spouses_alike_in_all_but_the_given_name_are_two(table):
    assert not groups(
        byname.dedupe(
            table(
                "id,name,birth_year,birth_place", "a,Amos Whitford,1840,Xenia", "b,Ruth Whitford,1840,Xenia"
            )
        )
    )


def test_two_wives_of_one_man_are_two(table):
    rows = ["a,Ruth,F,Hezekiah Quincy Zollicoffer", "b,Lydia,F,Hezekiah Quincy Zollicoffer"]
    assert not groups(byname.dedupe(table("id,given,sex,spouse_name", *rows)))


def test_a_placeholder_is_no_evidence(table):
    assert not groups(byname.dedupe(table("id,given,surname", "a,Unknown,Whitford", "b,Unknown,Whitford")))


@pytest.mark.parametrize("family", ["1 HUSB @A@\n1 CHIL @B@\n", "1 HUSB @A@\n1 WIFE @B@\n"])
def test_a_parent_and_child_or_two_spouses_are_never_merged(tmp_path, family):
    people = [(id_, "Hezekiah /Whitford/", "1 DEAT\n2 DATE 3 MAY 1862\n") for id_ in "ABC"]
    assert groups(byname.dedupe(tree(tmp_path, people))) == {frozenset("ABC")}
    related = byname.find_duplicates(tree(tmp_path, people, f"0 @F@ FAM\n{family}"))
    assert not any({"A", "B"} <= group for group in groups(related.clusters()))


def test_someone_who_is_their_own_ancestor(tmp_path):
    people = [("A", "Amos /Whitford/", ""), ("B", "Enos /Whitford/", "")]
    families = "0 @F@ FAM\n1 HUSB @A@\n1 CHIL @B@\n1 CHIL @A@\n0 @G@ FAM\n1 HUSB @B@\n1 CHIL @A@\n"
    assert byname.dedupe(tree(tmp_path, people, families))["cluster_size"].to_list() == [1, 1]


def test_a_shared_unique_id_counts_strongly_and_all_candidates_are_shown(tmp_path):
    uid = "1 _UID 82473ABB2A2B430EAEFE694466F5E547\n"
    people = [("A", "John /Smith/", uid), ("B", "J. /Smyth/", uid), ("C", "John /Smith/", "")]
    found = byname.find_duplicates(tree(tmp_path, people)).pairs(0)
    assert {found["left_id"][0], found["right_id"][0]} == {"A", "B"}
    assert len(found) == 3


def test_many_copies_of_one_record(table):
    clusters = byname.dedupe(
        table(PERSON, *(f"{n},Hezekiah,Whitford,M,1840,Ohio" for n in range(150)), "x,Ann,Roe,F,1800,Iowa")
    )
    assert clusters["cluster_size"].to_list() == [150] * 150 + [1]


def test_one_record_and_a_file_given_twice(table, examples):
    assert byname.dedupe(table("name", "Ann Hale"))["cluster_id"].to_list() == [1]
    with pytest.raises(byname.BynameError, match="given twice"):
        byname.dedupe([examples / "tree.ged"] * 2)


@pytest.mark.parametrize(
    "twins",
    [
        ("Francis,M", "Frances,F"),
        ("Valeriano,M", "Valeriana,F"),
        ("Amos,M", "Jacob,M"),
        ("Edward,M", "Edwin,M"),
        ("Herbert,M", "Hubert,M"),
    ],
)
def test_twins_in_a_register_are_two_and_an_entry_made_twice_is_one(table, twins):
    children = itertools.product(
        ["Hale,Thomas,Mary", "Roe,James,Jane", "Wren,Henry,Sarah", "Pike,George,Eliza"],
        ["Ann,F", "John,M", "Ruth,F", "Seth,M"],
    )
    rows = [f"{n},{child},{family},{1 + n} June {1820 + n}" for n, (family, child) in enumerate(children)]
    rows += [f"twin{n},{twin},Whitford,Hezekiah,Keziah,3 May 1840" for n, twin in enumerate(twins)]
    rows += [f"{given},{given},M,Tilney,Abel,Dorcas,1 July 1841" for given in ("William", "Wm")]
    register = table("id,given,sex,surname,father_given,mother_given,birth_date", *rows)
    assert groups(byname.dedupe(register)) == {frozenset(("William", "Wm"))}


@pytest.mark.parametrize(
    ("names", "merged"),
    [("Edward Edwin", False), ("Herbert Hubert", False), ("Ida Ada", False), ("William Willaim", True)],
)
def test_in_two_rows_like_names_are_twins_and_a_slip_is_not(table, names, merged):
    rows = [f"{given},{given},Hale,Thomas,Mary,3 May 1840" for given in names.split()]
    register = table("id,given,surname,father_given,mother_given,birth_date", *rows)
    assert bool(groups(byname.dedupe(register))) == merged


def why(tmp_path, people, families):
    found = byname.find_duplicates(tree(tmp_path, people, families))
    return {row["comparison"]: row for row in found.explain("A", "B").iter_rows(named=True)}


def test_wives_of_two_kinsmen_are_compared_by_their_birth_names(tmp_path):
    people = [("A", "Isabel /Cheriton/", "1 SEX F\n"), ("B", "Isabel /Patrick/", "1 SEX F\n")]
    people += [("C", "John /de Sutton/", ""), ("D", "Richard /de Sutton/", "")]
    terms = why(tmp_path, people, "0 @F@ FAM\n1 HUSB @C@\n1 WIFE @A@\n0 @G@ FAM\n1 HUSB @D@\n1 WIFE @B@\n")
    assert terms["surname"]["weight"] < 0 < terms["married name"]["weight"]


def test_a_given_name_that_runs_in_the_family_counts_in_full_once(tmp_path):
    people = [(id_, "Hezekiah /Whitford/", "") for id_ in "ABCD"]
    terms = why(tmp_path, people, "0 @F@ FAM\n1 HUSB @C@\n1 CHIL @A@\n0 @G@ FAM\n1 HUSB @D@\n1 CHIL @B@\n")
    assert 0 < terms["father's given name"]["weight"] < 3 < terms["given name"]["weight"]


def test_two_children_of_one_family_are_one_only_on_more_than_a_name(tmp_path):
    def found(more):
        people = [(id_, "Hezekiah /Whitford/", more) for id_ in "AB"] + [("C", "Amos /Whitford/", "")]
        return groups(
            byname.dedupe(tree(tmp_path, people, "0 @F@ FAM\n1 HUSB @C@\n1 CHIL @A@\n1 CHIL @B@\n"))
        )

    assert not found("")
    assert found("1 BIRT\n2 DATE 3 MAY 1840\n1 DEAT\n2 DATE 9 JUN 1901\n") == {frozenset("AB")}


def test_a_trees_own_word_that_two_are_one_is_offered(tmp_path):
    people = [("A", "Amos /Whitford/", "1 ALIA @B@\n"), ("B", "A. /White/", ""), ("C", "Ruth /Bell/", "")]
    assert groups(byname.dedupe(tree(tmp_path, people))) == {frozenset("AB")}


def test_the_order_of_a_trees_records_changes_nothing(shared_data, tmp_path):
    source = shared_data / "gedcom" / "trees" / "washington.ged"
    head, *records, end = re.split(rb"(?m)^(?=0 )", source.read_bytes().removeprefix(b"\xef\xbb\xbf"))[1:]
    random.Random(0).shuffle(records)
    (tmp_path / source.name).write_bytes(b"".join([head, *records, end]))
    one, other = (
        {
            frozenset(ids): chance
            for *ids, chance in byname.find_duplicates(path)
            .pairs()
            .select("left_id", "right_id", "probability")
            .rows()
        }
        for path in (source, tmp_path / source.name)
    )
    assert len(one) > 10
    assert other == pytest.approx(one, abs=1e-4)


def test_stillborn_twins_are_two(tmp_path):
    days = "1 BIRT\n2 DATE 23 APR 1822\n1 DEAT\n2 DATE 23 APR 1822\n"
    people = [(id_, "/Whitford/", days) for id_ in "AB"] + [("C", "Amos /Whitford/", "")]
    assert not groups(
        byname.dedupe(tree(tmp_path, people, "0 @F@ FAM\n1 HUSB @C@\n1 CHIL @A@\n1 CHIL @B@\n"))
    )


def test_a_pair_is_explained_with_its_weight_whichever_record_is_named_first(tmp_path):
    born = "1 BIRT\n2 DATE 3 MAY 1840\n"
    people = [("A", "Hezekiah /Whitford/", born), ("B", "Hezekiah /Whitfort/", born)]
    people += [("C", "Amos /Whitford/", "")]
    found = byname.find_duplicates(tree(tmp_path, people, "0 @F@ FAM\n1 HUSB @C@\n1 CHIL @A@\n1 CHIL @B@\n"))
    (weight,) = found.pairs(0.0).filter(pl.col("left_id") != "C", pl.col("right_id") != "C")["weight"]
    for ids, surnames in (("AB", ("whitford", "whitfort")), ("BA", ("whitfort", "whitford"))):
        terms = found.explain(*ids)
        assert terms["weight"].sum() == pytest.approx(weight, abs=0.01)
        assert terms.filter(comparison="surname").select("left", "right").row(0) == surnames
