import pytest

PAIRS = "a,b,match\nBarns,Barnes,1\nKnowles,Nowles,yes\nSmith,Smoot,0\nHale,Brown,0\nUnknown,,0\n"


def test_each_method_is_scored_on_the_labels(run, tmp_path):
    file, plot = tmp_path / "pairs.csv", tmp_path / "plot.pdf"
    file.write_text(PAIRS)
    result = run("evaluate", "pairs", file, "--field", "surname", "--plot", plot)
    scores = {row["method"]: (float(row["precision"]), float(row["recall"])) for row in result.rows}
    assert scores["soundex"] == (0.5, 0.5)
    assert scores["learned"] == (1, 1)
    assert plot.read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\nHale,Hall\n", "match"),
        ("a,b,match\nHale,Hall,maybe\n", 'row 1 has "maybe"'),
        ("a,b,match\nHale,Hall,0\n", "no pair is labelled a match"),
    ],
)
def test_bad_labels_are_named(run, tmp_path, text, cause):
    file = tmp_path / "pairs.csv"
    file.write_text(text)
    message = run("evaluate", "pairs", file, "--field", "surname", ok=False).stderr
    assert cause in message and str(file) in message
