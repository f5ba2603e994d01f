import numpy as np
import pandas as pd
import polars as pl
import pytest

import byname
from byname import catalog
from byname.searching import postings


def index_of(*names, **columns):
    return byname.Index.build(pl.DataFrame({"name": names, **columns}))


def names(index, query, **options):
    return index.search(query, **options)["name"].to_list()


@pytest.fixture(scope="module")
def family(examples):
    return byname.Index.build([examples / "tree.ged", examples / "census.csv", examples / "baptisms.csv"])


def test_every_way_of_writing_her_comes_before_her_family(family):
    found = family.search("Peggy Barns")
    assert found.columns[:4] == ["query_id", "id", "source", "weight"]
    assert set(found["id"][:4]) == {"c3", "I9", "I3", "b1"}
    assert found["weight"].is_sorted(descending=True)


def test_the_terms_add_up_to_the_weight_and_say_why(family):
    found = family.search("Peggy Barns", born=1840, place="Dayton, Ohio", father="Thomas", explain=True)
    for weight, terms in found.select("weight", "terms").iter_rows():
        assert sum(term["weight"] for term in terms) == pytest.approx(weight, abs=1e-3)
    assert "peggy/margaret: nickname" in found.filter(id="I3")["why"][0]


def test_a_wife_is_found_under_her_husbands_surname(family):
    assert family.search("Margaret Smith")["id"][0] == "I3"
    assert family.search("Mrs. John Smith")["id"][0] in ("I3", "I9")


def test_the_birth_surname_leads_except_for_a_death():
    wives = {"birth_surname": ["Hale", "Roe"], "married_surname": ["Roe", "Hale"]}
    index = byname.Index.build(
        pl.DataFrame({"given": "Ann", "birth_year": 1840, "death_year": 1911, **wives})
    )
    assert index.search("Ann Hale", born=1840)["id"].to_list() == ["1", "2"]
    assert index.search("Ann Hale", died=1911)["id"].to_list() == ["2", "1"]


@pytest.mark.parametrize(
    ("query", "record"),
    [("Joao Silva", "João Silva"), ("Ann Barnes", "Ann BAR*"), ("Ann Hale", "Ann _ALE"), ("Ann Turner", "Ann T__NER"),
     ("Ann Tur*", "Ann Turner"), ("Ann T?rner", "Ann Turner"), ("Ann Furner", "Ann Turner"),
     ("Richard Roe", "Rich:d Roe"), ("Agnes Roe", "Agneta Roe"), ("Ivan Kuznetsov", "Иван Кузнецов")],
)  # fmt: skip
def test_a_record_is_found_however_it_was_written(query, record):
    index = index_of("Ann Whitford", "Peter Roe", record, "Luis Silva")
    assert index.search(query)["id"][0] == "3"


def test_an_abbreviation_is_no_rarer_than_the_name_that_it_stands_for():
    index = index_of(*["Thomas Hale"] * 8, "Thos. Hale", *["John Roe", "Ann Todd"] * 8)
    weights = dict(index.search("Tho. Hale").select("name", "weight").rows())
    assert weights["Thos. Hale"] == pytest.approx(weights["Thomas Hale"], abs=1)


def test_a_rare_name_counts_for_more_than_a_common_one():
    index = index_of("John Smith", "John Zollicofer", "Hezekiah Smith")
    assert index.search("John Zollicoffer")["weight"][0] > index.search("John Smith")["weight"][0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"born": 1871}, "2"), ({"born": "abt 1802"}, "1"), ({"place": "Ireland"}, "3"), ({"sex": "f"}, "3"),
     ({"father": "Wm."}, "2"), ({"mother": "Polly"}, "1"), ({"spouse": "Hezekiah Roe"}, "3"), ({"died": 1950}, "2")],
)  # fmt: skip
def test_each_piece_of_evidence_picks_its_namesake(options, expected):
    index = index_of(
        *["Francis Hale"] * 3,
        sex=["M", "M", "F"],
        birth_year=[1800, 1870, 1835],
        death_year=[1880, 1950, 1900],
        birth_place=["Ohio", "Texas", "Cork, Ireland"],
        father_given=["John", "William", "Denis"],
        mother_given=["Mary", "Ann", "Bridget"],
        spouse_name=["Ann Todd", "Jane Bell", "Hezekiah Roe"],
    )
    assert index.search("Francis Hale", **options)["id"][0] == expected


def test_a_tolerance_leaves_out_the_wrongly_dated_but_not_the_undated():
    index = index_of(*["Ann Hale"] * 3, birth_year=[1840, 1850, None])
    assert index.search("Ann Hale", born=1842, tolerance=3)["id"].to_list() == ["1", "3"]


def test_the_best_of_many_namesakes_is_found():
    index = index_of(*["John Smith"] * 3000, "John H Smith", birth_year=[1800] * 2999 + [1850, 1800])
    assert index.search("John Smith", born=1850, top=1)["id"].to_list() == ["3000"]
    assert index.search("John Henry Smith", top=1)["id"].to_list() == ["3001"]


def test_asking_for_one_result_gives_the_first_of_many():
    index = index_of(*["Isaac Whalen"] * 5, "James E Whalen", *["Ann Roe"] * 2000)
    assert names(index, "Edward Whalen", top=1) == names(index, "Edward Whalen")[:1] == ["James E Whalen"]


def test_each_breadth_reaches_further():
    records = ["Margaret Zollicoffer", "Peggy Zollicofer", "Hezekiah Zollicoffer"]
    index = index_of(*records, "Lewis /Morgan/")
    for breadth, ids in {"exact": "1", "close": "12", "normal": "123", "broad": "123"}.items():
        assert set(index.search("Margaret Zollicoffer", breadth=breadth)["id"]) == set(ids)
        assert len(index.search("Morgan /Lewis/", breadth=breadth)) == (breadth == "broad")


def test_a_person_is_found_in_any_role_and_the_role_is_shown(run, tmp_path):
    (tmp_path / "marriages.csv").write_text(
        "id,marriage_date,groom,bride,father of the bride,witness 1,witness 2\n"
        "m1,1850-06-01,Tom Hale,Sue Roe,Josiah Roe,Ann Bell,Ezra Quill\n"
        "m2,1852-06-01,Ezra Quill,Jane Todd,Amos Todd,Josiah Roe,\n"
    )

    def found(name, *options):
        rows = run("search", name, tmp_path / "marriages.csv", "--breadth", "close", *options).rows
        return {(row["id"], row["role"], row["event_date"][:4]) for row in rows if row["name"] == name}

    assert found("Josiah Roe") == {("m1", "bride_father", "1850"), ("m2", "witness", "1852")}
    assert found("Ezra Quill", "--roles", "witness") == {("m1", "witness2", "1850")}
    assert {role for _, role, _ in found("Ezra Quill", "--roles", "principals")} == {"groom"}
    run("index", tmp_path / "marriages.csv", "-o", tmp_path / "all.idx")
    assert "cannot narrow" in run("search", "Ezra", tmp_path / "all.idx", "--roles", "groom", ok=False).stderr


@pytest.mark.parametrize(
    ("file", "name", "role"),
    [
        ("registers/sondondo/bautismos.csv", "Lucas Ayquipa", "father"),
        ("tables/philadelphia_indentures.csv", "David Deshler", "master"),
    ],
)
def test_real_people_in_other_roles(shared_data, file, name, role):
    assert byname.search(name, shared_data / file)["name", "role"].row(0) == (name, role)


@pytest.mark.parametrize(
    ("also", "expected"), [("occupation=Agricultural labourer", "2"), ("address=Mill Road", "3")]
)
def test_any_other_field_picks_its_namesake(run, tmp_path, also, expected):
    (tmp_path / "census.csv").write_text(
        "name,occupation,address\nTom Hale,Baker,High St\nTom Hale,Ag Lab,Church Lane\nTom Hale,Tailor,Mill Rd\n"
    )
    first, second, _ = run("search", "Tom Hale", tmp_path / "census.csv", "--also", also).rows
    assert first["id"] == expected
    assert float(first["weight"]) > float(second["weight"])


def test_a_lone_word_may_be_either_field():
    assert names(index_of("Lincoln Reed", "Abraham Lincoln", "Ann Hale"), "Lincoln") == [
        "Abraham Lincoln",
        "Lincoln Reed",
    ]


@pytest.mark.parametrize("word", ["Thomas", "Lewis"])
def test_a_lone_word_counts_once_and_may_be_a_married_name(word):
    index = byname.Index.build(
        pl.DataFrame(
            {
                "given": [word, word, "Ann"],
                "surname": [word, "Roe", None],
                "married_surname": [None, None, word],
            }
        )
    )
    found = index.search(word, explain=True)
    assert set(found["id"]) == {"1", "2", "3"}
    assert [sum(term["left"] is not None for term in terms) for terms in found["terms"]] == [1, 1, 1]


def test_a_table_of_queries_has_the_names_that_linking_would_give_it():
    baptisms = pl.DataFrame(
        {
            "given": ["Nils", "Kari"],
            "father": "Ole Hansen",
            "mother": "Anne Persdatter",
            "baptism_date": "1780",
        }
    )
    found = index_of("Nils Hansen", "Nils Olsen").search(baptisms, top=1)
    assert found["name"][0] == "Nils Olsen"


def test_more_queries_than_one_batch_holds(family, monkeypatch):
    queries = ["Peggy Barns", "Speaks", "Mrs. John Smith", None, "Thomas //"]
    whole = family.search(queries, born=1840, place="Ohio")
    monkeypatch.setattr("byname.searching.index.BATCH", 2)
    assert family.search(queries, born=1840, place="Ohio").equals(whole)


def test_wilsons_methods_replace_the_net():
    index = index_of("Robert Smith", "Rupert Smyth", "Bob Smith", "Robert Jones")
    assert set(names(index, "Robert Smith", method="soundex")) == {"Robert Smith", "Rupert Smyth"}
    assert names(index, "Robert Smith", method="orig") == ["Robert Smith"]
    assert "Bob Smith" in names(index, "Robert Smith", method="regional")
    assert names(index, "Jones /Robert/", method="orig+swap") == ["Robert Jones"]


def test_a_variant_can_be_switched_off(family):
    assert {"peggy", "margt"} <= set(family.variants("Margaret Barnes")["variant"])
    assert "c3" not in family.search("Margaret Barnes", without=["Peggy"])["id"]


def test_the_users_catalog_applies_at_once():
    index = index_of("Ann Quill", "Ann Brunty")
    assert names(index, "/Brunty/") == ["Ann Brunty"]
    catalog.join("Quill", "Brunty", field="surname")
    assert names(index, "/Brunty/") == ["Ann Brunty", "Ann Quill"]


def test_many_queries_give_what_each_gives_alone(family):
    queries = [
        "Peggy Barns",
        None,
        "Speaks",
        "Jno Smith",
        *(f"Ann Bar{letter}s" for letter in "abcdefghijklmnopqrstuvw"),
    ]
    together = family.search(queries, top=3)
    for number in (1, 3, 4, 18):
        alone = family.search(queries[number - 1], top=3)
        assert together.filter(query_id=str(number))["id"].equals(alone["id"])
    assert "2" not in together["query_id"]


def test_a_table_of_queries_brings_its_own_evidence(run, examples):
    rows = run("search", "--queries", examples / "baptisms.csv", examples / "census.csv", "--top", 1).rows
    truth = pl.read_csv(examples / "truth.csv").drop_nulls()
    assert set(truth.rows()) <= {(row["query_id"], row["id"]) for row in rows}


@pytest.mark.parametrize("known", [{}, {"birth_year": 1840}, {"sex": "F", "birth_date": "3 May 1840"}])
def test_a_list_of_people_finds_a_wife_under_her_married_name(family, known):
    found = family.search(pl.DataFrame({"name": ["Margaret Smith", "Speaks", None], **known}))
    assert "married name smith: exact" in found.filter(query_id="1", id="I3")["why"][0]


def test_pandas_queries_give_pandas_results(family):
    assert isinstance(family.search(pd.DataFrame({"given": ["Peggy"], "surname": ["Barns"]})), pd.DataFrame)


def test_finding_nothing_is_no_error(run, examples):
    result = run("search", "Xqzzy Vvkkpt", examples / "census.csv")
    assert result.stdout.startswith("query_id,id,source,weight")
    assert not result.rows
    assert "Nothing was found" in result.stderr


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [("Unknown", {}, "no name"), ("Ann", {"born": "soon"}, "not a date"), ("Ann", {"breadth": "wide"}, "no breadth"),
     ("Ann", {"top": 0}, "1 or more"), ("Ann", {"method": "magic"}, "no method"), ("a" * 10**6, {}, "characters")],
    ids=range(6),
)  # fmt: skip
def test_a_bad_query_says_what_is_wrong(family, query, options, message):
    with pytest.raises(byname.BynameError, match=message):
        family.search(query, **options)


def test_real_records(run, shared_data):
    rows = run("search", "Wm Weddel", shared_data / "union_army" / "army.csv").rows
    assert {row["name"] for row in rows[:2]} == {"WILLIAM WEDDELL", "WILLIAM WEDDLE"}
    rows = run("search", "Abe Lincon", shared_data / "gedcom" / "trees" / "pres2020.ged").rows
    assert ("Abraham Lincoln", "1809") in [(row["name"], row["birth_year"]) for row in rows[:3]]


def test_the_verb_takes_what_pandas_hands_over(examples):
    found = byname.search("Peggy Barns", examples / "census.csv", born=1840.0, died=float("nan"), top=None)
    assert found["id"][0] == "c3"
    assert byname.search("Peg Hale", pd.Series(["Ann Roe", "Margaret Hale"]))["id"][0] == "2"


def test_variants_are_shown_as_the_records_write_them():
    index = index_of("Pat O'Neill", "Jan van der Berg", "ANNA MÜLLER")
    assert [index.variants(f"/{name}/")["written"][0] for name in ("Oneill", "Vanderberg", "Muller")] == [
        "O'Neill",
        "van der Berg",
        "Müller",
    ]


@pytest.mark.parametrize(("one", "other"), [("Vallarta", "Ballarta"), ("Yrigoyen", "Irigoyen")])
def test_two_spellings_that_are_both_common_in_one_parish_still_meet(one, other):
    surnames = [one] * 50 + [other] * 36 + ["Sanchez", "Flores", "Rojas", "Torres"] * 300
    index = index_of(*(f"Juan {surname}" for surname in surnames))
    assert f"Juan {other}" in names(index, f"/{one}/", top=100)


def test_the_generation_asked_for_comes_first_and_is_shown():
    index = index_of("John Hale, junior", "John Hale III", "John Hale")
    assert names(index, "John Hale III") == ["John Hale III", "John Hale", "John Hale, junior"]


def test_a_relatives_lone_word_counts_once_in_the_field_where_it_agrees():
    spouses = ["Dabney Carr", "Thomas Randolph", "Randolph Eppes", None]
    index = index_of(*["Martha Jefferson"] * 4, spouse=spouses)
    found = index.search("Martha Jefferson", spouse="Randolph", explain=True).filter(role="self")
    assert set(found["id"][:2]) == {"2", "3"}
    assert found["id"][2:].to_list() == ["4", "1"]
    for weight, terms in found.select("weight", "terms").iter_rows():
        assert sum(term["weight"] for term in terms) == pytest.approx(weight, abs=1e-3)
        assert sum(term["comparison"].startswith("spouse") for term in terms) <= 1
    assert "spouse's surname randolph: exact" in found.filter(id="2")["why"][0]


def test_a_match_on_another_name_says_so():
    index = index_of("Pierre Roy", "Jean Hudon", alias=["Desjardins", None], nickname=[None, "Bijou"])
    assert "alias desjardins: exact" in index.search("Pierre Desjardins")["why"][0]
    assert "nickname bijou: exact" in index.search("Bijou Hudon")["why"][0]
    assert "; surname roy: exact" in index.search("Pierre Roy")["why"][0]


def test_a_place_may_be_that_of_any_event(tmp_path):
    events = "1 RESI\n2 PLAC Boston\n1 BURI\n2 PLAC Salem\n1 EMIG\n2 PLAC Liverpool\n"
    (tmp_path / "tree.ged").write_text(f"0 HEAD\n0 @I1@ INDI\n1 NAME Ann /Hale/\n{events}0 TRLR\n")
    index = byname.Index.build(tmp_path / "tree.ged")
    for place in ("Boston", "Salem", "Liverpool"):
        assert "place: same" in index.search("Ann Hale", place=place)["why"][0]


def test_bearers_have_the_name_as_it_is_written():
    index = index_of("Ann O'Brien", "Pat Brien", "Brien Hale", "Tom Obrien", "Tim O'Br?en")
    assert index.bearers(["obrien", "brien", "zzz"], "surname").rows() == [
        ("brien", 1),
        ("obrien", 0),
        ("obrien", 3),
    ]


@pytest.mark.parametrize(
    ("native", "latin"), [("麦克唐纳", ["MacDonald"]), ("Горовиц", ["Horowitz"]), ("박", ["Park", "Pak"])]
)
def test_a_name_in_another_script_finds_its_several_latin_spellings(native, latin):
    index = index_of(*(f"/{name}/" for name in ("MacDonald", "Horowitz", "Pak", "Park", "Smith")))
    assert index.search(f"/{native}/")["name"].str.strip_chars("/").to_list() == latin


def test_a_latin_query_gains_nothing_from_another_in_its_own_script():
    index = index_of("Ann Horowitz", "Ann Gorovits")
    together = index.search(["/Горовиц/", "/Gorovits/"]).filter(query_id="2")
    assert together["id", "weight"].equals(index.search("/Gorovits/")["id", "weight"])


@pytest.mark.parametrize("setting", ["never", "always"])
def test_the_postings_propose_the_records_whose_names_weigh_most(monkeypatch, setting):
    random, words = np.random.default_rng(0), [f"{a}o{b}an" for a in "bdklmrst" for b in "bdklmrst"]
    # No word is in both fields, so no record is also listed with its names swapped.
    named = {"given": [*words[:32], ""], "surname": [*words[32:], ""]}
    named = {field: random.choice(own, 3000).tolist() for field, own in named.items()}
    contents = byname.Index.build({"id": range(3000), **named}).contents
    monkeypatch.setenv("BYNAME_COMPILE", setting)
    monkeypatch.setattr(postings, "USUAL_ROOM", 4)
    for wanted, slack in [(1, 0), (20, 0), (20, 6), (5000, 0)]:
        asked, total = [], np.zeros(3000)
        for field, lexicon in contents.lexicons.items():
            some = np.sort(random.choice(len(lexicon), 10, replace=False))
            asked.append(postings.Variants(some, random.uniform(0.1, 12, 10).astype(np.float32)))
            weights = np.append(np.full(len(lexicon), -5.0), 0)
            weights[some] = asked[-1].weights
            total += weights[contents.profiles.first(field)]
        proposed = contents.postings.best(*asked, wanted, slack=slack, different=-5.0)
        least = min(np.sort(total)[-min(wanted, 3000)], total.max() - slack)
        assert set(np.flatnonzero(total > max(least, 0) + 1e-4)) <= set(proposed)
        assert total.max() in total[proposed]
        assert total[proposed].min() >= max(least, 0) - 1e-4
