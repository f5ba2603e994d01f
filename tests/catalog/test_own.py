import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from byname import catalog
from byname.errors import BynameError


def test_a_joined_name_meets_its_standard_and_the_standards_forms(meet, view):
    assert not meet("Mgtt", "Margaret", view=view)
    assert catalog.join("Mgtt", "Margaret", field="given") == 1
    assert meet("Mgtt", "Margaret", view=view)
    assert meet("Mgtt", "Peggy", "germany", view=view)


def test_joins_are_not_chained(meet, view):
    catalog.join("Qaa", "Qbb", field="surname")
    catalog.join("Qbb", "Qcc", field="surname")
    met = [
        meet(*pair, field="surname", view=view) for pair in (("Qaa", "Qbb"), ("Qbb", "Qcc"), ("Qaa", "Qcc"))
    ]
    assert met == [True, True, False]


def test_a_join_may_hold_in_one_region(meet):
    catalog.join("Qaa", "Peter", field="given", region="norway")
    assert meet("Qaa", "Peter", "norway")
    assert not meet("Qaa", "Peter", "sweden")


@pytest.mark.parametrize("pair", [("Peggy", "Margaret"), ("Margaret", "Peggy")])
def test_a_split_form_leaves_its_standard_and_the_others_stay(meet, view, pair):
    catalog.split(*pair, field="given")
    assert not meet("Peggy", "Margaret", view=view)
    assert meet("Maggie", "Margaret", view=view)
    assert meet("Peggy", "Peggy", view=view)


def test_a_split_holds_across_regions_and_against_rules(keys, meet):
    catalog.split("Giuseppe", "Beppe", field="given")
    catalog.split("Kowalska", "Kowalski", field="surname")
    assert keys("Giuseppe", "north_america").isdisjoint(keys("Beppe", "oceania"))
    assert not meet("Kowalska", "Kowalski", "poland", field="surname")


def test_the_tables_show_the_users_entries():
    catalog.join("Mgtt", "Margaret", field="given")
    catalog.split("Peggy", "Margaret", field="given")
    loaded = catalog.load()
    assert loaded.joined("given").rows() == [("mgtt", "margaret"), ("margaret", "mgtt")]
    assert loaded.vetoed("given").rows() == [("peggy", "margaret"), ("margaret", "peggy")]
    assert loaded.vetoed("surname").is_empty()
    assert loaded.forms("given").filter(text="mgtt")["kind"].to_list() == ["user"]
    assert loaded.forms("given").filter(text="peggy", standard="margaret").is_empty()


NAMES = ["margaret", "peggy", "maggie", "mary", "polly", "greta", "qaa", "qbb"]
EDITS = st.lists(
    st.tuples(st.permutations(NAMES), st.sampled_from(["user", "split"])), min_size=1, max_size=7
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(EDITS)
def test_the_last_word_on_each_pair_wins_in_every_view(own_catalog, edits):
    own_catalog.unlink(missing_ok=True)
    for (a, b, *_), kind in edits:
        catalog.append([catalog.Entry(a, b, "given", kind)])
    loaded, terms = catalog.Catalog(own_catalog), pl.DataFrame({"text": NAMES, "region": "germany"})
    for view in (loaded.regional, loaded.universal, loaded.cultural):
        keys = view(terms, "given")
        for (a, b), kind in {frozenset(names[:2]): kind for names, kind in edits}.items():
            assert bool(set(keys.filter(text=a)["key"]) & set(keys.filter(text=b)["key"])) == (kind == "user")


def test_the_first_releases_file_still_opens(own_catalog, meet):
    shutil.copy(Path(__file__).with_name("first_release.tsv"), own_catalog)
    assert meet("Gretl'chen", "Margaret")
    assert meet("Zebby", "Zebedee")
    assert meet("Bill", "William")
    assert meet("Sørbøe", "Sorby", "norway", field="surname")
    assert not meet("Polly", "Mary")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_edit_keeps_what_an_editor_saved(own_catalog, encoding):
    before = "# Grand-mère said so\r\nQaa\tPeter\tgiven"
    own_catalog.write_bytes(before.encode(encoding))
    assert catalog.join(["Qaa", "Qbb"], "Peter", field="given") == 1
    assert own_catalog.read_bytes().decode() == before + "\r\nQbb\tPeter\tgiven\tuser\t\t\tuser\r\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"Qaa Peter given", "line 2: expected 3 to 7 cells"),
        (b"Qaa\tPeter\tmiddle", 'line 2: "middle" is not a field'),
        (b"Qaa\tPeter\tgiven\tsplitt", 'line 2: "splitt" is not a kind'),
        (b"Qaa\tPeter\tgiven\tuser\tnarnia", 'line 2: "narnia" is not a region'),
        (b"123\tPeter\tgiven", 'line 2: "123" is not a name'),
        ("Ren\ufffd\tPeter\tgiven".encode(), "line 2: a letter is damaged"),
        (b"# byname catalog, format 2", "Upgrade byname"),
    ],
)
def test_a_malformed_line_is_reported_and_the_file_left_alone(own_catalog, line, cause):
    own_catalog.write_bytes(b"# mine\n" + line)
    with pytest.raises(BynameError, match=cause):
        catalog.load()
    with pytest.raises(BynameError, match=cause):
        catalog.join("Qbb", "Peter", field="given")
    assert own_catalog.read_bytes() == b"# mine\n" + line


@pytest.mark.parametrize("name", ["", "?", "Q\taa", "#Qaa"])
def test_a_name_that_would_spoil_the_file_is_refused(own_catalog, name):
    with pytest.raises(BynameError):
        catalog.join(["Qbb", name], "Peter", field="given")
    assert not own_catalog.exists()


def test_a_kill_during_a_write_leaves_the_file_whole_and_unlocked(own_catalog):
    catalog.join("Qaa", "Peter", field="given")
    before = own_catalog.read_bytes()
    script = "import os; from byname import catalog\n"
    script += "os.fsync = lambda _: os._exit(9); catalog.join('Qbb', 'Peter', field='given')"
    assert subprocess.call([sys.executable, "-c", script]) == 9
    assert own_catalog.read_bytes() == before
    assert catalog.join(["Qaa", "Qbb"], "Peter", field="given") == 1


def test_two_writers_lose_nothing():
    script = "import sys; from byname import catalog\n"
    script += "for n in range(1, 41): catalog.join(sys.argv[1] * n, 'Peter', field='given')"
    writers = [subprocess.Popen([sys.executable, "-c", script, letter]) for letter in "qx"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(catalog.load().own("given")) == 80
