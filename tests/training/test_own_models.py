import numpy as np
import polars as pl
import pytest

import byname
from byname import catalog
from byname.names.frequencies import frequencies


def test_a_collection_becomes_a_catalog_to_review(run, tmp_path):
    surnames = ["Zollicoffer"] * 9 + ["Zollicofer"] * 2 + ["Zolicoffer", "Whitford", "Quackenbush"]
    pl.DataFrame({"given": "Ann", "surname": surnames}).write_csv(tmp_path / "people.csv")
    run("catalog", "learn", tmp_path / "people.csv", "-o", tmp_path / "review.csv")
    review = pl.read_csv(tmp_path / "review.csv")
    assert review.select("name", "count", "standard").rows() == [
        ("Zollicofer", 2, "Zollicoffer"),
        ("Zolicoffer", 1, "Zollicoffer"),
    ]
    assert catalog.accept(tmp_path / "review.csv", everything=True) == 2
    assert byname.keys("Zolicoffer", "regional", field="surname") == "ZOLLICOFFER"


def test_links_show_what_spelling_cannot():
    given = ["Amos", "Enos", "Ruth", "Lydia", "Seth", *["Ann"] * 60]
    others = frequencies("surname").top_k(60, by="p")["text"].to_list()
    left, right = (
        pl.DataFrame({"given": given, "surname": [name] * 5 + others}) for name in ("Quackenbush", "Bush")
    )
    ids = [str(number) for number in range(1, 66)]
    assert "Quackenbush" not in byname.learn_catalog([left, right])["name"]
    learned = byname.learn_catalog([left, right], links=pl.DataFrame({"left_id": ids, "right_id": ids}))
    assert learned.filter(name="Quackenbush").select("standard", "links").rows() == [("Bush", 5)]


def test_a_users_pairs_teach_a_new_habit(run, tmp_path):
    names = (
        frequencies("surname")
        .sort("p", "text", descending=True)
        .head(5000)
        .filter(pl.col("text").str.contains("^.+m.+"))["text"]
    )
    habit = pl.DataFrame({"a": names, "b": names.str.replace("m", "q")})
    habit.head(300).write_csv(tmp_path / "pairs.csv")
    run("train", "variants", tmp_path / "pairs.csv", "--field", "surname", "-o", tmp_path / "mine.npz")

    def weight(a, b, field="surname", **options):
        return byname.compare(a, b, field=field, **options)["weight"].mean()

    assert (
        weight(*habit[300:].get_columns(), model=tmp_path / "mine.npz")
        > weight(*habit[300:].get_columns()) + 2
    )
    assert weight("Barns", "Barnes", model=tmp_path / "mine.npz") > 4
    assert weight("Jarnes", "James", "given", model=tmp_path / "mine.npz") == weight(
        "Jarnes", "James", "given"
    )


def test_too_few_pairs_are_refused(tmp_path):
    with pytest.raises(byname.BynameError, match="at least 50"):
        byname.train_variants({"a": ["Barns"], "b": ["Barnes"]}, tmp_path / "mine.npz", field="surname")
    assert not (tmp_path / "mine.npz").exists()


def test_a_bad_model_gets_a_clear_error(tmp_path):
    (tmp_path / "text.npz").write_text("hello")
    np.savez(tmp_path / "newer.npz", format=99)
    for name, message in (("text", "not a whole model"), ("newer", "newer byname"), ("none", "no such file")):
        with pytest.raises(byname.BynameError, match=message):
            byname.compare("Barns", "Barnes", model=tmp_path / f"{name}.npz")
