"""Each person's names, written as GEDCOM writes a NAME: "Mary Ann /Hale/"."""

import polars as pl

from byname.errors import BynameError
from byname.names import parse_name
from byname.records.gedcom.limits import MOST_NAMES
from byname.records.gedcom.lines import Lines
from byname.records.gedcom.tags import MORE_NAMES, NAME_PARTS, NAME_TYPES
from byname.records.rows import place_in_run

_SLASHED = r"^(?<before>[^/]*)(?:/(?<surname>[^/]*)/?(?<after>.*))?$"


def read_names(lines: Lines) -> pl.DataFrame:
    """The columns row, name, text and role. A person's NAME lines come first, in the order of the file."""
    written = lines.facts("INDI", ["NAME"], NAME_PARTS)
    suffixes = {text: _bare_suffix(text) for text in written["NSFX"].drop_nulls().unique()}
    written = written.with_columns(pl.col("NSFX").replace(suffixes))
    names = written.select("row", "fact", text=_completed(written), role=_role(written["TYPE"]))
    more = _more_names(lines, names)
    names = names.drop("fact")
    if len(more):
        names = pl.concat([names, more]).sort("row", maintain_order=True)
    names = names.filter(pl.col("text").str.contains(r"[^/\s]"))
    names = names.select("row", place_in_run(pl.col("row")).alias("name"), "text", "role")
    for text in names.filter(pl.col("name") == MOST_NAMES)["text"].head(1):
        raise BynameError(f"{text[:40]!r} has more than {MOST_NAMES:,} names, the limit. Remove some.")
    return names.with_columns(pl.col("name").cast(pl.UInt16))


def _bare_suffix(text: str) -> str | None:
    """NSFX also holds styles such as "Lord Rhys", whose words are not the person's names."""
    name = parse_name(f"Ann // {text[:100]}")
    return text if len(name.pieces) == 1 else name.generation and name.generation.upper()


def _role(types: pl.Series) -> pl.Series:
    lowered = pl.col("TYPE").str.to_lowercase()
    roles = [
        pl.when(lowered.str.contains(f"^(?:{start})")).then(pl.lit(role))
        for role, start in NAME_TYPES.items()
    ]
    known = types.drop_nulls().unique().to_frame().with_columns(role=pl.coalesce(roles))
    return types.to_frame().join(known, on="TYPE", how="left", maintain_order="left")["role"]


def _part(name: str) -> pl.Expr:
    return pl.col("parts").struct.field(name).str.strip_chars().replace("", None)


def _slashed(given: pl.Expr, surname: pl.Expr, suffix: pl.Expr | None = None) -> pl.Expr:
    parts = [given, "/" + surname.fill_null("") + "/", *([] if suffix is None else [suffix])]
    return pl.concat_str(parts, separator=" ", ignore_nulls=True)


def _completed(names: pl.DataFrame) -> pl.Series:
    """The text of each NAME, with the given name, surname or suffix that only the lines beneath it hold."""
    value = pl.col("value").fill_null("")
    lacking = (
        (pl.col("GIVN").is_not_null() | pl.col("SURN").is_not_null())
        & ~value.str.contains(r"^[^/]+/ *[^/ ][^/]*/")
    ) | (pl.col("NSFX").is_not_null() & value.str.ends_with("/"))
    lines = names.select(lacking.arg_true()).to_series()

    # GIVN and SURN separate several names by commas.
    givn, surn = (pl.col(tag).str.replace_all(", *", " ") for tag in ("GIVN", "SURN"))
    has_prefix = surn.str.to_lowercase().str.starts_with(pl.col("SPFX").str.to_lowercase() + " ")
    surn = pl.when(~has_prefix).then(pl.col("SPFX") + " " + surn).otherwise(surn)
    has_slash = value.str.contains("/", literal=True)
    before, after = _part("before"), _part("after")
    around = (" " + value + " ").str.split(" " + surn + " ")
    first, last = (
        side.str.strip_chars().replace("", None) for side in (around.list.first(), around.list.last())
    )
    suffix = pl.col("NSFX")
    rebuilt = (
        pl.when(has_slash & before.is_null() & after.is_not_null())
        .then(value)  # "/Wang/ Li"
        .when(has_slash)
        .then(_slashed(before.fill_null(givn), _part("surname").fill_null(surn), after.fill_null(suffix)))
        .when(around.list.len() == 2)
        .then(_slashed(first.fill_null(pl.when(last.is_null()).then(givn)), surn, last.fill_null(suffix)))
        .when((value == "") | (value == givn) | (givn.is_not_null() & surn.is_not_null()))
        .then(_slashed(givn, surn, suffix))
        .when(~value.str.to_lowercase().str.contains(surn.str.to_lowercase(), literal=True))
        .then(_slashed(value, surn, suffix))
        .otherwise(value)  # "Hale, Ann"
    )
    parts = names[lines].with_columns(parts=value.str.extract_groups(_SLASHED))
    return names["value"].scatter(lines, parts.select(rebuilt).to_series())


def _more_names(lines: Lines, names: pl.DataFrame) -> pl.DataFrame:
    """Nicknames, married names and the like, each completed from the NAME that it belongs to."""
    beneath = lines.details("NAME", MORE_NAMES).join(
        names.select("fact", "text"), on="fact", maintain_order="left"
    )
    beside = lines.facts("INDI", MORE_NAMES)
    beside = beside.join(
        names.select("row", "text").filter(pl.col("row").is_first_distinct()),
        on="row",
        how="left",
        maintain_order="left",
    )
    value, role, given = pl.col("value"), pl.col("role"), _part("before")
    is_surname = role.is_in(["married", "birth"])
    more = (
        pl.concat([beneath, beside])
        .filter(~value.str.contains("^@.*@$"))  # ALIA may point to another record
        .with_columns(
            role=pl.col("tag").cast(pl.String).replace_strict(MORE_NAMES, return_dtype=pl.String),
            parts=pl.col("text").str.extract_groups(_SLASHED),
        )
        .with_columns(
            pl.when(role == "nickname")
            .then(value.str.split(","))
            .otherwise(pl.concat_list(value))
            .alias("value")
        )
        .explode("value")
        .with_columns(value.str.strip_chars(' "'))
        .filter(value != "")
    )
    # Some programs write the surname alone, others the whole name without slashes.
    surname = value.str.strip_prefix(given.fill_null("") + " ")
    surname = surname.str.strip_prefix(given.str.extract(r"^\S+", 0).fill_null("") + " ")
    text = (
        pl.when(value.str.starts_with("/") & value.str.ends_with("/"))
        .then(pl.concat_str(given, value, separator=" ", ignore_nulls=True))
        .when(value.str.contains("/", literal=True))
        .then(value)
        .when(is_surname)
        .then(_slashed(given, surname))
        .when((role == "nickname") | ((role == "alias") & ~value.str.contains(" ", literal=True)))
        .then(_slashed(value, _part("surname")))
        .otherwise(value)
    )
    return more.select("row", text=text, role=role)
