"""Putting the user's own columns, as they were typed, beside the rows of a result."""

from collections.abc import Sequence

import polars as pl

from byname.distinct import gathered
from byname.errors import BynameError
from byname.records.cells import as_text
from byname.records.layout import header_key
from byname.records.model import Records

# "all", or headers: in a list, or with commas between them.
Keep = str | Sequence[str] | None
ALL = "all"
# A message lists this many of a wide table's headers.
_LISTED_HEADERS = 30


def asked_headers(asked: Keep, headers: Sequence[str], option: str) -> list[str]:
    """Those of the `headers` that an option names, in its order and whatever its letter case."""
    found: list[str] = []
    for text in [asked] if isinstance(asked, str) else asked or ():
        is_whole = header_key(text) in map(header_key, headers)
        for part in [text] if is_whole else filter(str.strip, text.split(",")):
            meant = [header for header in headers if header_key(header) == header_key(part)]
            if not meant and header_key(part) != ALL:
                listed = ", ".join(list(dict.fromkeys(headers))[:_LISTED_HEADERS])
                raise BynameError(
                    f'{option}: there is no column "{part.strip()}". Give all, or some of: {listed}.'
                )
            found += headers if header_key(part) == ALL else meant
    return list(dict.fromkeys(found))


def kept_headers(keep: Keep, files: Sequence[Records]) -> list[str]:
    """The headers that `keep` names. Each must be in one of the files at least."""
    return asked_headers(keep, [header for file in files for header in file.table.columns], "--keep")


def mentions_of(result: pl.DataFrame, records: Records, prefix: str = "") -> pl.Series:
    """The mention in each row of a result that has `id`, and perhaps `source` and `role`, after this prefix."""
    keys = [key for key in ("id", "source", "role") if prefix + key in result.columns]
    mentions = records.mentions.select(pl.col(keys).cast(pl.String)).with_row_index("mention")
    if "role" not in keys:
        mentions = mentions[records.chosen].unique(keys, keep="first")
    asked = result.select(pl.col(prefix + key).cast(pl.String).alias(key) for key in keys)
    return asked.join(mentions, on=keys, how="left", maintain_order="left")["mention"]


def own_columns(
    result: pl.DataFrame, records: Records, headers: Sequence[str], prefix: str = ""
) -> pl.DataFrame:
    """For each row of a result, the cells of its entry under those of the `headers` that the records have."""
    table = pl.DataFrame([records.table[header] for header in headers if header in records.table.columns])
    if not table.width:
        return table
    entries = records.mentions["entry"].gather(mentions_of(result, records, prefix))
    return gathered(table, entries).rename(lambda header: prefix + header)


def beside(result: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """The result, then the `own` columns. One whose name is taken ends in `_own`, unless it says the same."""
    columns = {column.name: column for column in result}
    for column in own:
        name = column.name
        if name in columns and as_text(column).equals(as_text(columns[name])):
            continue
        while name in columns or (name != column.name and name in own.columns):
            name += "_own"
        columns[name] = column.alias(name)
    return pl.DataFrame(list(columns.values()))


def with_own_columns(result: pl.DataFrame, records: Records, keep: Keep) -> pl.DataFrame:
    """A result with a row a mention (`source, id, role`), and then the columns of its entry that `keep` names."""
    return beside(result, own_columns(result, records, kept_headers(keep, [records])))


def with_own_entries(
    people: pl.DataFrame, mentions: pl.DataFrame, records: Records, keep: Keep
) -> pl.DataFrame:
    """A result with a row a `person_id`, and then what the entries about each person say under `keep`.

    Each different cell stands once. An entry that names someone only as a parent or a witness is not about them.
    """
    if not (headers := kept_headers(keep, [records])):
        return people
    mentions = mentions.filter(records.mentions["principal"].gather(mentions_of(mentions, records)))
    cells = pl.DataFrame([as_text(column) for column in own_columns(mentions, records, headers)])
    # Numbered, as a header may be any text.
    person = mentions["person_id"].alias("person")
    cells = cells.rename({header: str(at) for at, header in enumerate(headers)}).with_columns(person)
    said = cells.group_by("person").agg(pl.all().drop_nulls().unique(maintain_order=True).str.join("; "))
    said = people.select(person="person_id").join(said, on="person", how="left", maintain_order="left")
    return beside(
        people, pl.DataFrame([said[str(at)].replace("", None).alias(h) for at, h in enumerate(headers)])
    )


def known_columns(people: pl.DataFrame, names: Sequence[str]) -> list[str]:
    """Those of these columns of `Records.people` that hold anything. A birth that is only a year adds nothing."""
    has_days = (people["birth_date"] != people["birth_year"].cast(pl.String)).any()
    return [name for name in names if people[name].count() and (name != "birth_date" or has_days)]
