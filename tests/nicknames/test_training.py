import gzip
import json

import polars as pl
import pytest

from byname.errors import BynameError
from byname.nicknames import Model, full_forms, shipped_model
from byname.training.nicknames import train_nicknames


def test_a_model_for_a_new_language_ranks_names_that_it_was_not_taught(run, tmp_path, catalog_list):
    pairs, names, text, model = (
        tmp_path / name for name in ("pairs.csv", "names.txt", "a.txt", "hu.json.gz")
    )
    pl.DataFrame(catalog_list("hu", 200), ["Nickname", "Full Form"], orient="row").write_csv(
        pairs, separator=";"
    )
    names.write_text("Zsombor\n")
    text.write_text('Sándor "Sanyi" Kovács', encoding="utf-8")
    result = run("train", "nicknames", pairs, "-o", model, "--names", names, "--corpus", text)
    assert "Learned from 200 pairs" in result.stderr
    assert run("nickname", "Zsombi", "--model", model).rows[0]["full_form"] == "Zsombor"
    assert "exists already" in run("train", "nicknames", pairs, "-o", model, ok=False).stderr


def test_training_gives_the_same_file_twice_and_the_file_the_same_answers(tmp_path, catalog_list):
    for name in ("a", "b"):
        model = train_nicknames(catalog_list("pl", 60), suffixes=["ek", "io"])
        model.save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    kept, loaded = (full_forms("Wojtunio", model=source) for source in (model, tmp_path / "a"))
    assert loaded["probability"].to_list() == pytest.approx(kept["probability"].to_list(), abs=1e-3)
    assert loaded["full_form"][0] == "Wojciech"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("nickname,full_form\nBob,Robert\nBob,Robert\n", "too few pairs to learn from: 1,"),
        ("short,long\nBob,Robert\n", 'found "short", "long"'),
    ],
)
def test_an_unusable_list_is_refused_and_writes_nothing(run, tmp_path, table, message):
    (tmp_path / "pairs.csv").write_text(table)
    result = run("train", "nicknames", tmp_path / "pairs.csv", "-o", tmp_path / "model.json.gz", ok=False)
    assert message in result.stderr
    assert not (tmp_path / "model.json.gz").exists()


def test_a_damaged_or_newer_model_is_named(tmp_path):
    path = tmp_path / "model.json.gz"
    shipped_model("nl").save(path)
    whole = path.read_bytes()
    newer = gzip.compress(json.dumps(json.loads(gzip.decompress(whole)) | {"format": 99}).encode())
    for content, message in ((whole[:500], "damaged"), (b"text", "damaged"), (newer, "newer release")):
        path.write_bytes(content)
        with pytest.raises(BynameError, match=message):
            Model.load(path)
