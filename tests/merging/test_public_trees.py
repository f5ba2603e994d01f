"""Merging the public trees, and importing the result into Gramps."""

import random
import re
import shutil

import polars as pl
import pytest

import byname
from byname.records.gedcom.decoding import read_bytes, to_utf8


@pytest.fixture(scope="module")
def paths(shared_data):
    found = sorted((shared_data / "gedcom").glob("*/*"))
    return [path for path in found if path.suffix.lower() in (".ged", ".gdz")]


@pytest.fixture(scope="module")
def presidents(shared_data):
    trees = [
        shared_data / "gedcom" / "trees" / f"{name}.ged" for name in ("pres2020", "US_Presidents_Trees_I")
    ]
    return trees, byname.merge(trees)


def test_a_tree_merged_with_its_copy_is_that_tree(paths, check, tmp_path):
    assert len(paths) > 40
    for path in paths:
        copy = shutil.copyfile(path, tmp_path / f"copy{path.suffix}")
        original, result = check.records(path), check.parsed(byname.merge([path, copy]).text)
        missing = check.dangling(original)
        assert check.body(result, missing) == check.body(original, missing), path
        assert not check.dangling(result), path


def test_so_is_one_merged_with_a_renumbered_and_shuffled_copy(shared_data, check, tmp_path):
    path = shared_data / "gedcom" / "trees" / "royal92.ged"
    head, *records, end = re.split(
        rb"(?m)^(?=0 )", re.sub(rb"@([IF])(\d+)@", rb"@\g<1>7\2@", path.read_bytes())
    )[1:]
    random.Random(0).shuffle(records)
    (tmp_path / "copy.ged").write_bytes(b"".join([head, *records, end]))
    assert check.body(check.parsed(byname.merge([path, tmp_path / "copy.ged"]).text)) == check.body(
        check.records(path)
    )


def test_nothing_is_lost_when_any_tree_is_merged_with_an_edited_copy(paths, check, tmp_path):
    """In the copy, every year is one later, every place has a new name, and every person a note."""
    folds = 0
    # The largest trees only repeat their programs' habits, and two of them are merged below.
    for path in (path for path in paths if path.stat().st_size < 200_000):
        text = to_utf8(read_bytes(path), []).decode()
        text = re.sub(r"(?m)^(2 DATE .*)(\d{4})$", lambda line: f"{line[1]}{int(line[2]) + 1}", text)
        text = re.sub(
            r"(?m)^0 @.*@ INDI$", r"\g<0>\n1 NOTE Edited", text.replace("\n2 PLAC ", "\n2 PLAC Upper ")
        )
        copy, verdicts = tmp_path / "copy.ged", tmp_path / "verdicts.csv"
        copy.write_bytes(text.encode())
        ids = re.findall(r"(?m)^0 @(.*)@ INDI$", text)
        same = {"left_source": str(path), "left_id": ids, "right_source": str(copy), "right_id": ids}
        pl.DataFrame({**same, "decision": "same"}).write_csv(verdicts)
        merged = byname.merge([path, copy], threshold=None, decisions=verdicts if ids else None)
        assert not check.lost([path, copy], merged), path
        folds += merged.report.filter(change="folded").height
    assert folds > 1_000


def test_nothing_is_lost_in_folding_two_real_trees(presidents, check, shared_data):
    trees, merged = presidents
    assert not check.lost(trees, merged)
    truth = pl.read_csv(shared_data / "gedcom" / "trees" / "presidents_truth.csv")["left_id", "right_id"]
    folded = set(merged.report.filter(change="folded")["id", "source_id"].rows())
    assert len(folded & set(truth.rows())) > 0.97 * truth.height


def test_the_check_notices_a_lost_line(presidents, check):
    trees, merged = presidents
    cut = type(merged)(**{**vars(merged), "text": merged.text.replace("2 PLAC Elberon, New Jersey\n", "")})
    assert [line[-1] for line in check.lost(trees, cut)] == [("PLAC", "elberon new jersey")]


def test_gramps_imports_a_merged_tree(examples, tree, tmp_path, in_gramps):
    cousins = tree(
        "cousins",
        "0 @I1@ INDI|1 NAME Tom /Barnes/|1 SEX M|1 BURI|2 PLAC Kent|2 SOUR @S1@|3 PAGE 4|1 FAMS @F1@|"
        f"1 NOTE {'A long note. ' * 40}|0 @I2@ INDI|1 NAME Zoë /Barnes/|1 FAMC @F1@|"
        "0 @F1@ FAM|1 HUSB @I1@|1 CHIL @I2@|0 @S1@ SOUR|1 TITL Sexton's book",
    )
    mine, verdicts = examples / "tree.ged", tmp_path / "verdicts.csv"
    byname.decide(verdicts, (str(mine), "I1"), (str(cousins), "I1"), "same")
    byname.merge([mine, cousins], tmp_path / "both.ged", decisions=verdicts)
    before, after = in_gramps(mine), in_gramps(tmp_path / "both.ged")
    added = {"person": 1, "family": 1, "event": 1, "source": 1, "citation": 1, "childref": 1}
    assert {kind: after.count(f"<{kind} ") - before.count(f"<{kind} ") for kind in added} == added
