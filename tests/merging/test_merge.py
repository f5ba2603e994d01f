import random
import shutil
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import byname
from byname import BynameError


def changes(merged, change, *columns):
    return merged.report.filter(change=change).select(columns).rows()


def test_equal_facts_appear_once_and_conflicting_ones_both_stay(tree, decided):
    mine = tree(
        "mine",
        "0 @A@ INDI|1 NAME Ann /Hale/|1 SEX U|1 BIRT|2 DATE 03 Mar 1850|2 PLAC Akron, Ohio|1 DEAT|2 DATE 1910|"
        "1 BURI|2 DATE 1910|1 RESI|2 DATE 1880|1 NOTE Kept bees.",
    )
    theirs = tree(
        "theirs",
        "0 @B@ INDI|1 NAME Ann /HALE/|2 NICK Nan|1 NAME Ann /Roe/|1 SEX F|1 BIRT|2 DATE 3 MARCH 1850|2 SOUR Bible|"
        "1 DEAT|2 DATE 1912|1 BURI|2 PLAC Kent|1 RESI|2 PLAC Kent|1 NOTE Kept |2 CONC bees.|1 _DNA R1b|2 _LAB x",
    )
    merged, records = decided([mine, theirs], "A B")
    expected = {
        **{"NAME": ["Ann /Hale/", "Ann /Roe/"], "NAME.NICK": ["Nan"], "SEX": ["F"], "NOTE": ["Kept bees."]},
        **{"BIRT.DATE": ["03 Mar 1850"], "BIRT.SOUR": ["Bible"], "DEAT.DATE": ["1910", "1912"]},
        **{"BURI": [""], "BURI.PLAC": ["Kent"], "RESI": ["", ""], "_DNA._LAB": ["x"]},
    }
    assert {path: records["A"].values(path) for path in expected} == expected
    assert changes(merged, "conflict", "id", "fact", "kept_first", "value") == [
        ("A", "death", "1910", "1912")
    ]
    assert changes(merged, "folded", "id", "source_id", "reason") == [("A", "B", "decided same")]
    assert "has 1 person in 0 families" in merged.summary
    assert ("name", "Ann /Roe/") in changes(merged, "new fact", "fact", "value")


def test_a_line_that_may_stand_once_is_kept_in_another_form(tree, decided, check, tmp_path):
    person = (
        "0 @A@ INDI|1 NAME Ann /Hale/|2 NICK {0}|1 SEX {1}|1 RIN {2}|1 CHAN|2 DATE 1 MAY 2020|3 TIME {3}|2 NOTE At {3}|"
        "1 BIRT|2 PLAC Kent|3 MAP|4 LATI {4}|4 LONG E1|2 SOUR Bible|3 QUAY {5}|"
        "0 @S@ SOUR|1 TITL Bible|1 CHAN|2 DATE {2} MAY 2020|0 @U@ SUBM|1 NAME Me|1 CHAN|2 DATE {2} MAY 2020"
    )
    paths = [
        tree("a", person.format("Nan", "F", "7", "09:00", "N51", "2")),
        tree("b", person.format("Annie", "M", "12", "17:30", "N52", "3")),
    ]
    merged, records = decided(paths, "A A")
    expected = {
        **{"NAME.NICK": ["Nan", "Annie"], "SEX": ["F"], "NOTE": ["Sex also given as: M"]},
        **{"RIN": ["7"], "CHAN.DATE.TIME": ["09:00"], "CHAN.NOTE": ["At 09:00", "At 17:30"]},
        **{"REFN": ["12", "1 MAY 2020 17:30"], "REFN.TYPE": ["RIN", "CHAN"]},
        "BIRT.PLAC.NOTE": ["Coordinates also given as: N52 E1"],
        "BIRT.SOUR.NOTE": ["Quality also given as: 3"],
    }
    assert {path: records["A"].values(path) for path in expected} == expected
    assert changes(merged, "conflict", "fact", "kept_first", "value") == [("sex", "F", "M")]
    assert not check.lost(paths, merged)
    merged.write(tmp_path / "both.ged")
    assert decided([tmp_path / "both.ged", paths[1]], "A A")[0].text == merged.text


def test_events_that_agree_in_other_words_stay_two_unless_they_are_joined(tree, check):
    person = "0 @A@ INDI|1 NAME Hezekiah /Whitford/|1 _UID 1234567890ABCDEF|1 BIRT|2 DATE {}|2 PLAC {}"
    paths = [
        tree("a", person.format("1850", "Akron, Summit, Ohio, USA")),
        tree("b", person.format("3 MAR 1850", "Akron, OH")),
    ]
    merged = byname.merge(paths)
    assert check.parsed(merged.text)[1].values("BIRT.DATE") == ["1850", "3 MAR 1850"]
    assert merged.report["change"].to_list() == ["folded", "variant"]
    joined = check.parsed(byname.merge(paths, join_events=True).text)[1]
    assert [joined.values(f"BIRT.{tag}") for tag in ("DATE", "PLAC", "NOTE")] == [
        ["3 MAR 1850"],
        ["Akron, Summit, Ohio, USA"],
        ["Date also given as: 1850", "Place also given as: Akron, OH"],
    ]


def family(xref, husband=None, wife=None, *children, more=""):
    members = [("HUSB", husband), ("WIFE", wife), *(("CHIL", child) for child in children)]
    return f"0 @{xref}@ FAM" + "".join(f"|1 {tag} @{who}@" for tag, who in members if who) + more


def people(*ids):
    return "|".join(f"0 @{one}@ INDI|1 NAME Name{one.lower()} /Hale/" for one in ids)


def families(records):
    return [
        tuple("".join(value.strip("@") for value in record.values(tag)) for tag in ("HUSB", "WIFE", "CHIL"))
        for record in records.values()
        if record.tag == "FAM"
    ]


@pytest.mark.parametrize(
    ("theirs", "pairs", "expected"),
    [
        (family("G", "P", "Q", "R", "S"), ["H P", "W Q", "C R"], [("H", "W", "CS")]),
        (family("G", "P", "Q", "S"), ["H P", "W Q"], [("H", "W", "CS")]),
        (family("G", "P", None, "R", "S"), ["H P", "C R"], [("H", "W", "CS")]),
        (family("G", "P", None, "S"), ["H P"], [("H", "W", "C"), ("H", "", "S")]),
        (family("G", "P", "Q", "R"), ["H P", "C R"], [("H", "W", "C"), ("H", "Q", "C")]),
        (
            family("G", "P", None, "R", more="|2 _FREL Step"),
            ["H P", "C R"],
            [("H", "W", "C"), ("H", "", "C")],
        ),
    ],
    ids=["all", "couple", "father and child", "father alone", "another mother", "stepfather"],
)
def test_the_families_that_have_become_one_are_folded(tree, decided, theirs, pairs, expected):
    paths = [
        tree("a", f"{people(*'HWC')}|1 FAMC @F@|{family('F', 'H', 'W', 'C')}"),
        tree("b", f"{people(*'PQSR')}{'|1 FAMC @G@' * ('@R@' in theirs)}|{theirs}"),
    ]
    merged, records = decided(paths, *pairs)
    assert families(records) == expected
    if expected[-1] == ("H", "Q", "C"):
        assert ("W", "Q") in changes(merged, "not folded", "source_id", "other_source_id")
        assert changes(merged, "conflict", "id", "fact") == [("C", "parents")]


@pytest.mark.parametrize(
    ("mine", "theirs", "fathers"),
    [
        ("1 NAME Unknown", "1 NAME //", [["Unknown", "//"]]),
        ("1 NAME Unknown", "1 NAME Eli /Roe/", [["Eli /Roe/", "Unknown"]]),
        ("1 NAME Tom /Hale/", "1 NAME Eli /Roe/", [["Tom /Hale/"], ["Eli /Roe/"]]),
    ],
)
def test_a_folded_childs_unknown_father_does_not_stand_twice(tree, check, mine, theirs, fathers):
    body = f"0 @H@ INDI|{{}}|1 FAMS @F@|{people('C')}|1 FAMC @F@|{family('F', 'H', None, 'C')}"
    paths = [tree("a", body.format(mine)), tree("b", body.format(theirs))]
    merged = byname.merge(paths, threshold=1, decisions=[("C", "C")])
    records = check.parsed(merged.text)
    assert [one.values("NAME") for one in records if one.tag == "INDI" and one.values("FAMS")] == fathers
    assert sum(one.tag == "FAM" for one in records) == len(fathers)
    assert not check.lost(paths, merged)


def test_an_unknown_father_of_several_families_is_not_taken_for_one_childs(tree):
    unknown = f"0 @H@ INDI|1 NAME Unknown|{family('G', 'H', None, 'D')}"
    known = "0 @H@ INDI|1 NAME Eli /Roe/"
    paths = [
        tree(name, f"{father}|{people('C', 'D')}|{family('F', 'H', None, 'C')}")
        for name, father in (("a", unknown), ("b", known))
    ]
    merged = byname.merge(paths, threshold=1, decisions=[("C", "C")])
    assert ("H",) not in changes(merged, "folded", "id")


def test_a_couple_who_married_twice_keeps_both_marriages(tree, decided):
    def married(xref, couple, year):
        return family(xref, *couple, more=f"|1 MARR|2 DATE {year}")

    mine = tree("a", f"{people(*'HW')}|{married('F', 'HW', 1870)}|{married('G', 'HW', 1890)}")
    theirs = tree("b", f"{people(*'PQ')}|{married('F', 'PQ', 1890)}|1 NOTE Again")
    _, records = decided([mine, theirs], "H P", "W Q")
    assert [records[xref].values("NOTE") for xref in "FG"] == [[], ["Again"]]
    assert len(families(records)) == 2


def test_nobody_becomes_their_own_ancestor(tree, decided):
    paths = [
        tree("a", f"{people(*'AB')}|{family('F', 'A', None, 'B')}"),
        tree("b", f"{people(*'PQ')}|{family('F', 'P', None, 'Q')}"),
    ]
    merged, _ = decided(paths, "A Q", "B P")
    assert len(changes(merged, "folded", "id")) == 1
    assert ("one is the other's ancestor",) in changes(merged, "not folded", "reason")
    assert 'decided "same" that cannot be one person: 1' in merged.summary


def test_one_trees_duplicates_are_folded_with_their_families(tree, decided):
    body = "|".join(
        [
            "0 @H@ INDI|1 NAME Tom /Hale/|1 FAMS @F@|1 FAMS @G@|0 @W@ INDI|1 NAME Ann /Roe/|1 FAMS @F@|1 ALIA @V@",
            "0 @V@ INDI|1 NAME Nan /Roe/|1 FAMS @G@|0 @C@ INDI|1 FAMC @F@|0 @D@ INDI|1 FAMC @G@",
            *(family("F", "H", "W", "C"), family("G", "H", "V", "D")),
        ]
    )
    _, records = decided([tree("a", body)], "W V")
    assert families(records) == [("H", "W", "CD")]
    assert (
        records["H"].values("FAMS") == records["W"].values("FAMS") == records["D"].values("FAMC") == ["@F@"]
    )
    assert (records["W"].values("NAME"), records["W"].values("ALIA")) == (["Ann /Roe/", "Nan /Roe/"], [])


@pytest.mark.parametrize("other", ["tree.ged", "copy.ged"])
def test_what_is_decided_of_a_record_holds_for_its_copy(examples, tmp_path, other):
    paths = [shutil.copy(examples / "tree.ged", tmp_path / name) for name in ("tree.ged", "copy.ged")]
    byname.decide(tmp_path / "verdicts.csv", (paths[0], "I3"), (tmp_path / other, "I9"), "same")
    merged = byname.merge(paths, decisions=tmp_path / "verdicts.csv")
    assert sorted(was for now, was in changes(merged, "folded", "id", "source_id") if now == "I3") == [
        *("I3", "I9", "I9")
    ]
    assert "9 people in 3 families" in merged.summary


def test_a_decision_between_equal_children_does_not_make_them_one(tree, tmp_path):
    body = f"{people('H')}|0 @A@ INDI|1 SEX F|0 @B@ INDI|1 SEX F|{family('F', 'H', None, 'A', 'B')}"
    crossed = {"left_id": ["A"], "right_id": ["B"], "decision": ["same"]}
    merged = byname.merge([tree("a", body), tree("b", body)], decisions=crossed)
    assert changes(merged, "folded", "id", "source_id") == [("H", "H"), ("A", "B")]


def test_a_decision_that_a_merge_has_carried_out_is_not_reported_as_lost(examples, tmp_path):
    original, verdicts, tidy = examples / "tree.ged", tmp_path / "verdicts.csv", tmp_path / "tidy.ged"
    byname.decide(verdicts, (original, "I3"), (original, "I9"), "same")
    merged = byname.merge(original, tidy, threshold=None, decisions=verdicts)
    assert "Left out" not in byname.merge(tidy, threshold=None, decisions=verdicts).summary
    tidy.write_text(merged.text.replace("1 NAME Peggie /Barns/\n", ""))
    assert "Left out 1 decision" in byname.merge(tidy, threshold=None, decisions=verdicts).summary


@pytest.mark.parametrize("name", ["Ann of_Kent /Hale/", "//"])
def test_nor_is_one_on_a_name_with_a_byname_or_on_no_name(tree, decided, tmp_path, name):
    path = tree("a", f"0 @A@ INDI|1 NAME Ann /Hale/|0 @B@ INDI|1 NAME {name}|1 SEX F")
    decided([path], "A B")[0].write(path.with_name("tidy.ged"))
    path.with_name("tidy.ged").replace(path)
    again = byname.merge(path, threshold=None, decisions=tmp_path / "verdicts.csv")
    assert again.summary.startswith("The tree has 1 person")


def test_a_decision_that_was_carried_out_does_not_pass_to_a_third_namesake(tree, decided, tmp_path):
    person = "0 @{}@ INDI|1 NAME Ann /Hale/|1 BIRT|2 DATE 1850|1 _UID {}"
    path = tree("a", "|".join(map(person.format, "ABC", ("1" * 32, "2" * 32, "2" * 32))))
    decided([path], "A B")[0].write(tmp_path / "tidy.ged")
    again = byname.merge(tmp_path / "tidy.ged", threshold=None, decisions=tmp_path / "verdicts.csv")
    assert again.summary.startswith("The tree has 2 people")


def test_a_decision_keeps_even_copies_apart(examples, tmp_path):
    original, copy = examples / "tree.ged", tmp_path / "copy.ged"
    copy.write_bytes(original.read_bytes())
    byname.decide(tmp_path / "verdicts.csv", (str(original), "I1"), (str(copy), "I1"), "different")
    merged = byname.merge([original, copy], decisions=tmp_path / "verdicts.csv")
    assert changes(merged, "new person", "source_id") == [("I1",)]


def test_decisions_without_file_names_are_between_the_two_trees(tree):
    paths = [tree(name, people("A", "B")) for name in "abc"]
    verdicts = [{"left_id": "A", "right_id": "B", "decision": "same"}]
    merged = byname.merge(paths[:2], threshold=None, decisions=verdicts)
    assert changes(merged, "folded", "id", "source", "source_id") == [("A", str(paths[1]), "B")]
    with pytest.raises(BynameError, match="Add left_source"):
        byname.merge(paths, decisions=verdicts)


def test_three_trees_and_a_decision_within_one(tree, tmp_path):
    paths = [tree(name, people("A", "B")) for name in "abc"]
    byname.decide(tmp_path / "verdicts.csv", (str(paths[2]), "A"), (str(paths[2]), "B"), "same")
    assert "has 2 people" in byname.merge(paths).summary
    assert "has 5 people" in byname.merge(paths, threshold=None, decisions=tmp_path / "verdicts.csv").summary


def test_equal_records_of_unrelated_trees_are_no_copies(tree):
    body = "0 @I1@ INDI|1 NAME Mary //|1 FAMS @F1@|0 @I2@ INDI|1 NAME {}|1 FAMS @F1@|" + family(
        "F1", "I2", "I1"
    )
    merged = byname.merge([tree("a", body.format("Tom /Hale/")), tree("b", body.format("Ole /Berg/"))])
    assert changes(merged, "new person", "id", "source_id") == [("I3", "I1"), ("I4", "I2")]


def test_sources_are_kept_once_and_every_pointer_resolves(tree, decided):
    mine = tree("a", f"{people('A')}|1 SOUR @S1@|2 PAGE 4|1 FAMC @F9@|1 OBJE @M1@|0 @S1@ SOUR|1 TITL Bible")
    theirs = tree(
        "b",
        f"{people('B')}|1 SOUR @S2@|2 PAGE 4|1 SOUR @S1@|0 @S2@ SOUR|1 TITL Bible|0 @S1@ SOUR|1 TITL Will|0 @F9@ FAM",
    )
    merged, records = decided([mine, theirs], "A B")
    assert [records[pointer.strip("@")].values("TITL") for pointer in records["A"].values("SOUR")] == [
        ["Bible"],
        ["Will"],
    ]
    assert (records["A"].values("FAMC"), records["A"].values("_LOST"), records["M1"].tag) == (
        [],
        ["FAMC F9"],
        "OBJE",
    )
    assert "points to but lacks: 2" in merged.summary


def test_the_result_has_the_first_trees_version_and_the_others_header_in_a_note(tree):
    old = tree("old", "1 COPR Ann|0 @A@ INDI|1 NOTE @N@|1 BIRT|2 DATE @#DJULIAN@ 1700|0 @N@ NOTE a@@b")
    new = tree("new", "0 @B@ INDI|1 SNOTE @M@|1 DEAT|2 DATE JULIAN 1710|1 FAMC @VOID@|0 @M@ SNOTE c@d", "7.0")
    as_old, as_new = (set(byname.merge(paths).text.split("\n")) for paths in ([old, new], [new, old]))
    assert {
        "1 NOTE @M@",
        "0 @M@ NOTE c@@d",
        "2 DATE @#DJULIAN@ 1710",
        "1 _LOST FAMC VOID",
        "2 VERS 5.5.1",
    } <= as_old
    assert {
        "1 SNOTE @N@",
        "0 @N@ SNOTE a@b",
        "2 DATE JULIAN 1700",
        "1 FAMC @VOID@",
        "1 CONT 1 COPR Ann",
    } <= as_new


def test_untidy_lines_are_kept_and_written_tidily(tmp_path):
    path = tmp_path / "a.ged"
    lines = (
        "0 HEAD|1 CHAR ANSI|0 @A@ INDI|  1  NAME René /Müller/||1 BIRT|3 DATE 1850|1 NOTE a|b@c|1 NOTE "
        + "x" * 300
    )
    path.write_bytes(lines.replace("|", "\r").encode("cp1252"))
    assert byname.merge(path).text.split("\n") == [
        *(
            "0 HEAD",
            "1 CHAR UTF-8",
            "0 @A@ INDI",
            "1 NAME René /Müller/",
            "1 BIRT",
            "2 DATE 1850",
            "1 NOTE a",
        ),
        *("2 CONT b@@c", "1 NOTE " + "x" * 246, "2 CONC " + "x" * 54, "0 TRLR", ""),
    ]


def test_zipped_trees_keep_their_media(tree, tmp_path):
    for name in "ab":
        with zipfile.ZipFile(tmp_path / f"{name}.gdz", "w") as archive:
            archive.write(tree(name, "0 @M@ OBJE|1 FILE my%20photo.jpg", "7.0"), "gedcom.ged")
            archive.writestr("my photo.jpg", name)
    paths = [tmp_path / "a.gdz", tmp_path / "b.gdz"]
    assert "Write a .gdz file" in byname.merge(paths, tmp_path / "both.ged").summary
    byname.merge(paths, tmp_path / "both.gdz")
    with zipfile.ZipFile(tmp_path / "both.gdz") as archive:
        assert [archive.read(name) for name in ("my photo.jpg", "other/my photo.jpg")] == [b"a", b"b"]
        assert b"FILE other/my%20photo.jpg" in archive.read("gedcom.ged")


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 1000))
def test_any_folds_lose_nothing_and_make_no_loop(tree, decided, check, tmp_path, seed):
    rng, paths = random.Random(seed), []
    for name in "ab":
        ids = [f"I{number}" for number in range(12)]
        lines = [
            f"{people(one)}|1 BIRT|2 DATE {rng.randint(1800, 1802)}|2 NOTE {rng.choice('xy')}" for one in ids
        ]
        for at in range(2, 12):
            lines.append(family(f"F{at}", *rng.sample(ids[:at], 2), ids[at]))
        paths.append(tree(name, "|".join(lines)))
    merged, _ = decided(paths, *map("{} {}".format, rng.sample(ids, 8), rng.sample(ids, 8)))
    assert changes(merged, "folded", "id")
    # A spouse whom one tree has as HUSB and the other as WIFE is written once.
    assert {lost[2][0] for lost in check.lost(paths, merged)} <= {"HUSB", "WIFE"}
    merged.write(tmp_path / "both.ged", force=True)
    assert byname.read(tmp_path / "both.ged").notes == []


def test_the_command_writes_a_tree_and_a_report(run, examples, tree, tmp_path):
    other = tree("other", "0 @I1@ INDI|1 NAME <b>Ole</b> & /Berg/|1 NOTE <script>|0 @N1@ NOTE <script>")
    listed = run("merge", examples / "tree.ged", other)
    assert "No tree was written" in listed.stderr
    assert [row["name"] for row in listed.rows if row["change"] == "new person"] == ["Ole & Berg"]
    run("merge", examples / "tree.ged", other, "-o", tmp_path / "both.ged", "--report", tmp_path / "r.html")
    assert len(byname.read(tmp_path / "both.ged")) == len(byname.read(examples / "tree.ged")) + 1
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "People added: 1" in page
    assert "&lt;script&gt;" in page


def test_an_input_is_never_replaced(run, tree):
    path = tree("a", people("A"))
    before = path.read_bytes()
    assert "its own input" in run("merge", path, "-o", path, "--force", ok=False).stderr
    with pytest.raises(BynameError, match="its own input"):
        byname.merge(path).write(path, force=True)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["census.csv"], "only GEDCOM trees"),
        (["-o", "both.csv"], "End its name in .ged"),
        (["--threshold", "99"], "is no probability"),
        (["--report", "changes.doc"], "changes.doc"),
        (["missing.ged"], "missing.ged"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(
    run, examples, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    assert cause in run("merge", examples / "tree.ged", "-o", "both.ged", *arguments, ok=False).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("ours", "theirs", "change"),
    [
        ("DATE 3 FEB 1701/02", "DATE 3 FEB 1701", "variant"),
        ("DATE 3 FEB 1702", "DATE 3 FEB 1701/2", "variant"),
        ("DATE 3 FEB 1701/02", "DATE 3 FEB 1700", "conflict"),
        ("DATE 3 FEB 1701/02", "DATE 4 FEB 1701", "conflict"),
        ("PLAC Glendale Cemetery, Akron, Ohio", "PLAC Glendale Cem., Akron, OH", "variant"),
        ("PLAC Newton, Ohio", "PLAC Newtonsville, Ohio", "conflict"),
    ],
)
def test_a_conflict_is_more_than_another_way_of_writing(tree, decided, ours, theirs, change):
    paths = [tree(one, f"{people(one)}|1 BURI|2 {said}") for one, said in (("A", ours), ("B", theirs))]
    assert decided(paths, "A B")[0].report.filter(fact="burial")["change"].to_list() == [change]


def test_the_report_tells_apart_parents_of_the_same_name(tree, decided):
    body = "0 @{}@ INDI|1 NAME Ann /Hale/|1 FAMC @F1@|0 @M@ INDI|1 NAME Mary /Roe/|1 BIRT|2 DATE {}|"
    paths = [
        tree(one, body.format(one, year) + family("F1", None, "M", one))
        for one, year in (("A", 1820), ("B", 1802))
    ]
    merged, _ = decided(paths, "A B")
    assert changes(merged, "conflict", "kept_first", "value") == [("Mary Roe (F1)", "Mary Roe (F2)")]
    assert changes(merged, "not folded", "value") == [("1820– | 1802–",)]


def test_duplicates_decided_in_one_tree_take_their_matches_with_them(examples, tmp_path):
    mine, copy = examples / "tree.ged", tmp_path / "copy.ged"
    copy.write_bytes(mine.read_bytes())
    byname.decide(tmp_path / "verdicts.csv", (str(mine), "I3"), (str(mine), "I9"), "same")
    merged = byname.merge([mine, copy], decisions=tmp_path / "verdicts.csv")
    assert not changes(merged, "new person", "source_id")
    assert merged.text == byname.merge(mine, threshold=None, decisions=tmp_path / "verdicts.csv").text


def test_merging_the_same_tree_in_again_changes_nothing(examples, tmp_path):
    both = byname.merge([examples / "tree.ged", examples / "cousins.ged"], tmp_path / "both.ged")
    assert byname.merge([tmp_path / "both.ged", examples / "cousins.ged"]).text == both.text


@pytest.mark.parametrize("version", ["5.5.1", "7.0"])
def test_a_photograph_beside_a_tree_in_another_folder_is_still_found(tree, check, tmp_path, version):
    (tmp_path / "cousin").mkdir()
    photographs = {"ann.jpg": "mine", "tom.jpg": "same", "cousin/ann.jpg": "theirs", "cousin/tom.jpg": "same"}
    for name, content in photographs.items():
        (tmp_path / name).write_text(content)
    media = "0 @M1@ OBJE|1 FILE ann.jpg|0 @M2@ OBJE|1 FILE tom.jpg|0 @M3@ OBJE|1 FILE gone.jpg"
    merged = byname.merge([tree(name, f"{people('A')}|{media}", version) for name in ("a", "cousin/b")])
    theirs = tmp_path / "cousin" / "ann.jpg"
    assert [file for record in check.parsed(merged.text) for file in record.values("FILE")] == [
        *("ann.jpg", "tom.jpg", "gone.jpg", theirs.as_uri() if version == "7.0" else str(theirs))
    ]
