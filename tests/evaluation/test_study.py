import random
import re

import numpy as np
import polars as pl
import pytest

from byname.errors import BynameError
from byname.evaluation import hits_at, recall_at, run_study
from byname.nets.neighbouring import weighted_pairs
from byname.nets.standardize import standardize
from byname.nets.weights import DIFFERENT
from byname.records import read

GIVEN = "John Jno Jon William Wm Bill Mary Polly Marie Hans Johann Thomas Henry H Qwxyz Unknown"
SURNAMES = "Smith Smyth Schmidt Barns Barnes Thomas Henry Miller Mueller Kowalska Kowalski Qwxyz"
KEYED = ["orig", "soundex", "daitch_mokotoff", "regional", "regional+orig", "universal", "culture_person"]
PAIRS = 40


def population(seed):
    choose = random.Random(seed)

    def name(names):
        return " ".join(choose.sample(names.split(), choose.choice([0, 1, 1, 1, 2, 3]))) or None

    places = ["Ohio, USA", "Germany", "Poland"]
    return pl.DataFrame(
        {
            "id": f"{seed}-{n}",
            "given": name(GIVEN),
            "surname": name(SURNAMES),
            "birth_place": choose.choice(places),
            "death_place": choose.choice([None, *places]),
        }
        for n in range(60)
    )


LEFT, RIGHT = population(1), population(2)
TRUTH = pl.DataFrame({"left_id": LEFT["id"][:PAIRS], "right_id": RIGHT["id"][:PAIRS]})


@pytest.fixture(scope="module")
def study():
    return run_study(LEFT, RIGHT, truth=TRUTH)


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / name for name in ("left.csv", "right.csv", "truth.csv")]
    for table, path in zip((LEFT, RIGHT, TRUTH), paths, strict=True):
        table.write_csv(path)
    return paths[0], paths[1], "--truth", paths[2]


def people(*names):
    return pl.DataFrame({"id": [f"p{n}" for n in range(len(names))], "name": names})


def pair(left="p0", right="p1"):
    return pl.DataFrame({"left_id": [left], "right_id": [right]})


def in_own_regions(everyone, method):
    keyed = {
        place: standardize(everyone, method=method, region=place) for place in set(everyone["birth_place"])
    }
    for row, places in enumerate(everyone["birth_place", "death_place"].rows()):
        yield [" ".join(keyed[at][row, column] or "" for at in places if at) for column in (-2, -1)]


@pytest.mark.parametrize(
    ("method", "compiled"), [*((method, "never") for method in (*KEYED, "orig+swap")), ("orig", "always")]
)
def test_recall_and_hits_are_those_of_listing_every_hit(method, compiled, monkeypatch):
    everyone = pl.concat([LEFT, RIGHT])
    table = standardize(everyone, method=method.removesuffix("+swap"))
    cells = table.select(table.columns[-2:]).fill_null("").rows()
    if method.startswith("regional"):
        # As in the paper, the study adds no keys of the default culture.
        cells = list(in_own_regions(everyone, method))
    keys = [{"given": set(given.split()), "surname": set(surname.split())} for given, surname in cells]

    def meet(a, b, fields):
        asked = ["given", "surname"] if fields == "both" else [fields]
        swap = method.endswith("swap")
        return any(keys[a][x] & keys[b][y] for x in asked for y in keys[b] if x == y or swap)

    monkeypatch.setenv("BYNAME_COMPILE", compiled)
    for row in run_study(LEFT, RIGHT, truth=TRUTH, methods=method).table.iter_rows(named=True):
        found = sum(meet(n, len(LEFT) + n, row["fields"]) for n in range(PAIRS))
        hits = sum(meet(n, other, row["fields"]) for n in range(PAIRS) for other in range(len(keys)))
        assert (row["recall"], row["hits"]) == pytest.approx((found / PAIRS, hits / PAIRS))
        assert row["coverage"] == pytest.approx(hits / PAIRS / len(keys))
        assert row["fraction"] == pytest.approx(1 / row["coverage"])


def test_every_row_of_the_papers_tables_is_there_by_default(study):
    catalogs = ["regional", "universal", "culture_person", "culture_relatives", "culture_default", "edit"]
    wanted = {"orig", "soundex", "nysiis", "metaphone", "double_metaphone", "orig+swap", "learned"}
    for fields in ("given", "surname", "both"):
        assert set(study.methods(fields)["method"]) >= {*wanted, *catalogs, *(f"{c}+orig" for c in catalogs)}


def test_a_hit_on_either_field_is_a_hit_for_every_method(study):
    for method in study.methods("both")["method"]:
        missed = {fields: set(study.missed(method, fields)["left_id"]) for fields in study.tables}
        assert missed["both"] == missed["given"] & missed["surname"]


def test_the_winners_are_the_rows_that_nothing_beats(study):
    for table in study.table.filter(pl.col("recall") > 0).partition_by("fields"):
        points = table.select("recall", "hits").rows()
        beaten = [any(r >= a and h <= b and (r, h) != (a, b) for r, h in points) for a, b in points]
        assert (~table["frontier"]).to_list() == beaten


def test_the_curve_falls_as_the_cut_rises_and_passes_through_each_cut_asked_for(study):
    curve = study.curve("surname")
    assert curve["hits"].is_sorted(descending=True) and curve["recall"].is_sorted(descending=True)
    assert curve["hits"][0] > curve["hits"][-1]
    alone = run_study(LEFT, RIGHT, truth=TRUTH, methods="learned:7", fields="surname").table
    assert alone.select("recall", "hits").row(0) == pytest.approx(curve.filter(cut=7).drop("cut").row(0))


def test_the_summed_curve_is_that_of_scoring_every_record(study):
    pieces = read(pl.concat([LEFT, RIGHT])).pieces
    scores, met = np.zeros((2, PAIRS, len(LEFT) + len(RIGHT)))
    for field in ("given", "surname"):
        own = pieces.filter(field=field)
        counted = own.with_columns(count=pl.lit(1))
        found = weighted_pairs(own.filter(pl.col("row") < PAIRS), counted, field, floor=DIFFERENT)
        query, record, weight = found.group_by("query", "term").max().to_numpy().T
        has = np.isin(np.arange(scores.shape[1]), own["row"])
        weights = DIFFERENT * np.outer(has[:PAIRS], has)
        weights[query.astype(int), record.astype(int)] = weight
        met[query.astype(int), record.astype(int)] = True
        scores += weights
    for cut, recall, hits in study.curve("both").iter_rows():
        reached = (scores >= cut) & (met > 0)
        assert (recall, hits) == pytest.approx((reached.diagonal(len(LEFT)).mean(), reached.sum(1).mean()))


def test_a_curve_is_read_between_its_points_and_not_beyond():
    curve = pl.DataFrame({"hits": [10.0, 30.0], "recall": [0.5, 0.9]})
    assert (recall_at(curve, 20), hits_at(curve, 0.6)) == pytest.approx((0.7, 15))
    assert recall_at(curve, 5) is hits_at(curve, 0.95) is None


def test_the_interval_of_recall_is_the_score_interval():
    row = run_study(people("Ann Hale", "Ann Hale"), truth=pair(), methods="orig").table.row(0, named=True)
    assert (row["recall_low"], row["recall_high"]) == pytest.approx((0.2065, 1), abs=1e-4)


def test_with_no_region_the_catalog_gives_no_key_and_says_so():
    methods = "regional,culture_relatives,regional+orig,culture_default"
    study = run_study(people("Peggy Hale", "Margaret Hale"), truth=pair(), methods=methods)
    assert study.methods("given").filter(recall=1)["method"].to_list() == ["culture_default"]
    assert "regional+orig" in study.methods("surname").filter(recall=1)["method"]
    assert "--set event_place" in study.notes[0]


def test_a_relatives_event_gives_a_culture_and_a_region(tmp_path):
    tree = tmp_path / "tree.ged"
    tree.write_text(
        "0 HEAD\n0 @A@ INDI\n1 NAME Hans /Roth/\n1 FAMC @F@\n"
        "0 @B@ INDI\n1 NAME Johann /Roth/\n1 BIRT\n2 PLAC Bavaria, Germany\n"
        "0 @C@ INDI\n1 NAME Peter /Roth/\n1 BIRT\n2 PLAC Germany\n1 FAMS @F@\n"
        "0 @F@ FAM\n1 HUSB @C@\n1 CHIL @A@\n0 TRLR\n"
    )
    study = run_study(tree, truth=pair("A", "B"), methods="regional,culture_person,culture_relatives")
    recalls = dict(study.methods("given").select("method", "recall").rows())
    assert recalls == {"regional": 1, "culture_relatives": 1, "culture_person": 0}


def test_truth_as_clusters_gives_the_same_study():
    clusters = pl.concat([TRUTH.with_row_index("person").select("person", id=side) for side in TRUTH.columns])
    tables = [run_study(LEFT, RIGHT, truth=truth, methods="soundex").table for truth in (TRUTH, clusters)]
    assert tables[0].equals(tables[1])


def test_only_first_given_names_can_be_studied():
    both = people("John Henry Hale", "Henry Hale")
    studies = [run_study(both, truth=pair(), methods="orig", first_given=first) for first in (False, True)]
    assert [study.methods("given")["recall"][0] for study in studies] == [1, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"truth": pair("x", "y")}, "names no pair of these records"),
        ({"truth": pl.DataFrame({"a": [1]})}, "neither pairs nor clusters"),
        ({"truth": pair(), "methods": "soundx"}, '"soundx" is no method'),
        ({"truth": pair(), "fields": "middle"}, "not fields of the study"),
    ],
)
def test_a_bad_request_is_named(options, cause):
    with pytest.raises(BynameError, match=cause):
        run_study(people("Ann Hale", "Ann Hall"), **options)


def test_the_command_writes_tables_misses_figures_and_a_page_that_stands_alone(run, files, tmp_path):
    page, plot, missed = (tmp_path / name for name in ("study.html", "study.png", "missed.csv"))
    outputs = ("--report", page, "--plot", plot, "--missed", missed)
    rows = run("evaluate", "records", *files, "--method", "orig,soundex,learned", *outputs).rows
    assert list(rows[0])[:6] == ["fields", "method", "recall", "hits", "coverage", "frontier"]
    recall = next(float(row["recall"]) for row in rows if (row["fields"], row["method"]) == ("given", "orig"))
    assert len(pl.read_csv(missed).filter(fields="given", method="orig")) == round(PAIRS * (1 - recall))
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert re.findall(r'(?:src|href)="(.{10})', page.read_text()) == ["data:image"] * 3


def test_an_existing_report_is_kept_and_nothing_else_is_written(run, files, tmp_path):
    page, plot = tmp_path / "study.html", tmp_path / "study.png"
    page.write_text("mine")
    assert "--force" in run("evaluate", "records", *files, "--plot", plot, "--report", page, ok=False).stderr
    assert page.read_text() == "mine" and not plot.exists()


def test_union_army_agrees_with_an_independent_count(shared_data):
    army, census, truth = (shared_data / "union_army" / f"{n}.csv" for n in ("army", "census", "truth"))
    table = run_study(army, census, truth=truth, methods="orig,soundex", fields="surname").table
    assert table["recall"].to_list() == pytest.approx([0.90, 0.72], abs=0.01)
    assert table["hits"].to_list() == pytest.approx([185, 74], rel=0.02)
