"""How much byname's comparisons and blocking rules add to a tuned Splink model, on the Union Army records.

The plain model compares names by Jaro-Winkler and Soundex. Only what the row names is replaced; the other
comparisons and the one-to-one choice stay, and the training blocks on whichever name columns are compared.
No label is used before scoring. Needs splink.
"""

import logging

import duckdb
import polars as pl
from harness import best_of, heading, options_parser, row
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

import byname
from byname.adapters import splink as ours


def ladder(column, *steps, frequencies=True):
    same = {"sql_condition": "{0}_l = {0}_r"} | ({"tf_adjustment_column": column} if frequencies else {})
    missing = {"sql_condition": "{0}_l IS NULL OR {0}_r IS NULL", "is_null_level": True}
    rungs = [missing, same, *({"sql_condition": step} for step in (*steps, "ELSE"))]
    return {
        "output_column_name": column,
        "comparison_levels": [one | {"sql_condition": one["sql_condition"].format(column)} for one in rungs],
    }


def plain_names():
    close, near, far = (f"jaro_winkler_similarity({{0}}_l, {{0}}_r) >= {cut}" for cut in (0.92, 0.88, 0.8))
    sound, initial = "{0}_soundex_l = {0}_soundex_r", "left({0}_l, 1) = left({0}_r, 1)"
    return [ladder("first", close, near, sound, initial, far), ladder("surname", close, near, sound, far)]


def other_comparisons():
    years = (f"abs({{0}}_l - {{0}}_r) <= {gap}" for gap in (1, 2, 5, 10))
    return [
        ladder("middle"),
        ladder("birth_year", *years),
        ladder("birth_place"),
        ladder("sex", frequencies=False),
    ]


PLAIN_RULES = [
    block_on("surname_soundex", "sex"),
    block_on("first_soundex", "birth_year", "birth_place"),
    block_on("first_soundex", "substr(surname, 1, 2)"),
]


def plain_columns(path):
    words = pl.col("given").str.split(" ").list
    table = pl.read_csv(path, infer_schema=False).with_columns(
        pl.col("birth_year").cast(pl.Int32, strict=False),
        first=words.first(),
        middle=words.get(1, null_on_oob=True).str.head(1),
    )
    return table.with_columns(
        byname.encode(table[name], "soundex").alias(f"{name}_soundex") for name in ("first", "surname")
    )


def predictions(tables, names, rules, given, surname):
    """Splink's pairs, best first. It is trained within blocks on the columns that `names` compare."""
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    api = DuckDBAPI(connection)
    for label, table in zip("ab", tables, strict=True):
        connection.from_arrow(table.to_arrow()).create(label)
    settings = SettingsCreator(
        "link_only",
        names + other_comparisons(),
        rules,
        unique_id_column_name="id",
        retain_matching_columns=False,
    )
    linker = Linker(
        [api.register(connection.table(label)) for label in "ab"], settings, log_level=logging.ERROR
    )
    training = linker.training
    training.estimate_probability_two_random_records_match([block_on(given, surname, "birth_year")], 0.2)
    training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
    born = ("birth_year", "birth_place")
    sound = "surname_soundex" if surname == "surname" else surname
    for columns in ((sound, *born), (given, "middle", *born), (given, surname)):
        training.estimate_parameters_using_expectation_maximisation(
            block_on(*columns), estimate_without_term_frequencies=True
        )
    pairs = linker.inference.predict(threshold_match_probability=0.001).as_duckdbpyrelation()
    return pairs.order("match_weight DESC, id_l, id_r").select("id_l, id_r, match_probability").fetchall()


def one_to_one(pairs):
    used, links = set(), []
    for left, right, probability in pairs:
        if used.isdisjoint(ends := {(0, left), (1, right)}):
            used |= ends
            links.append((left, right, probability))
    return pl.DataFrame(links, schema=["left_id", "right_id", "probability"], orient="row")


def splink_links(files, *, comparisons, rules):
    tables = [plain_columns(file) for file in files]
    if comparisons or rules:
        tables = ours.prepare(*tables, columns={"given": "given", "surname": "surname", "middle": None})
    names = [ours.comparison("given"), ours.comparison("surname")] if comparisons else plain_names()
    compared = ("given_piece", "surname_piece") if comparisons else ("first", "surname")
    # The rule that needs no surname stays: byname has none to take its place.
    blocks = [*ours.blocking_rules(), PLAIN_RULES[1]] if rules else PLAIN_RULES
    return one_to_one(predictions(tables, names, blocks, *compared))


def main():
    options = options_parser(__doc__).parse_args()
    *files, truth = (options.data / "union_army" / f"{name}.csv" for name in ("army", "census", "truth"))
    runs = {
        "Splink, plain": lambda: splink_links(files, comparisons=False, rules=False),
        "Splink, byname's rules": lambda: splink_links(files, comparisons=False, rules=True),
        "Splink, byname's comparisons": lambda: splink_links(files, comparisons=True, rules=False),
        "Splink, both": lambda: splink_links(files, comparisons=True, rules=True),
        "byname.link": lambda: byname.find_links(*files).links(),
    }
    heading("Model", "Best F1", "Recall at 95% precision", "1 - F1, against the plain model's", "Seconds")
    plain = None
    for label in ("Splink, plain", "Splink, both") if options.quick else runs:
        links, seconds = best_of(1, runs[label])
        scores = byname.score_links(links, truth, precision=0.95).row(0, named=True)
        best, recall = scores["best_f1"], scores["recall_at_precision"]
        plain = plain or 1 - best
        row(label, f"{best:.4f}", f"{recall:.4f}", f"{(1 - best) / plain:.2f}", f"{seconds:.1f}")


if __name__ == "__main__":
    main()
