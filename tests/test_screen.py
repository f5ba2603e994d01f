"""What a person sees in a terminal, where a pipe would get every row and column."""

import polars as pl
import pytest


def test_a_wide_table_keeps_its_names_and_keys_readable(screen, tmp_path):
    others = {f"remark_{number}": "Kept by the vestry" for number in range(30)}
    pl.DataFrame({**others, "given": ["Peggy"], "surname": "Whitford"}).write_csv(tmp_path / "wide.csv")
    text = screen("standardize", tmp_path / "wide.csv")
    assert ["Peggy", "Whitford", "MARGARET", "WHITFORD"] in [line.split()[:4] for line in text.splitlines()]
    assert "no room for 2" in text


def test_dedupe_shows_each_persons_records_together_and_sources_without_folders(screen, examples):
    text = screen("dedupe", examples / "tree.ged")
    assert sorted(line.split()[0] for line in text.splitlines()[2:6]) == ["I10", "I3", "I6", "I9"]
    assert text.count(" tree.ged ") == 4
    assert screen("dedupe", examples / "tree.ged", "--unlinked").count(" tree.ged ") == 10


@pytest.mark.parametrize("group", [(), ("catalog",), ("evaluate",), ("train",)])
def test_the_list_of_commands_has_whole_sentences(run, group):
    listed = run(*group, "--help").stdout.partition("Commands:")[2]
    assert listed.rstrip().endswith(".") and "..." not in listed
