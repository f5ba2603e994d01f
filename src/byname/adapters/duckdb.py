"""Keys, variants and weights as functions in DuckDB's SQL."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4

import polars as pl

from byname.adapters.polars import placed_keys, variant_lists
from byname.errors import BynameError, import_extra
from byname.evidence.compare import compare
from byname.nets.pieces import TOP
from byname.spelling import encode

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pyarrow import Array, ListArray, StructArray


class _Function(NamedTuple):
    work: Callable[..., "pl.Series | Array"]
    returns: str
    # The parameters that `work` takes as columns, then those that it takes one value at a time.
    columns: tuple[str, ...]
    options: tuple[str, ...]

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.columns + self.options


def _keys(names: "Array", places: "Array", **options: Any) -> pl.Series:
    return placed_keys(pl.Series(names), pl.Series(places), **options)


def _variants(names: "Array", *, field: str, region: str | None, top: str) -> pl.Series:
    if not top.isdecimal() or not int(top):
        raise BynameError(f"top is {top}. Give a whole number from 1.")
    return variant_lists(pl.Series(names), field=field, region=region, top=int(top))


def _compared(figure: str, a: "Array", b: "Array", *, field: str, region: str | None) -> pl.Series:
    found: pl.Series = compare(pl.Series(a), pl.Series(b), field=field, region=region)[figure]
    return found


_FUNCTIONS = {
    "byname_encode": _Function(encode, "VARCHAR", ("name",), ("method",)),
    "byname_soundex": _Function(partial(encode, method="soundex"), "VARCHAR", ("name",), ()),
    "byname_keys": _Function(_keys, "VARCHAR", ("name", "place"), ("field", "method", "region")),
    "byname_variants": _Function(_variants, "VARCHAR[]", ("name",), ("field", "region", "top")),
    "byname_weight": _Function(partial(_compared, "weight"), "DOUBLE", ("a", "b"), ("field", "region")),
    "byname_probability": _Function(
        partial(_compared, "probability"), "DOUBLE", ("a", "b"), ("field", "region")
    ),
}
# As SQL, in the order in which they follow the other parameters.
_DEFAULTS = {"method": "'regional'", "region": "NULL", "place": "NULL", "top": str(TOP)}
# The macros that add a column to a table: the function, and the name of the column.
_ON_TABLES = {"byname_keyed": ("byname_keys", "keys"), "byname_weighed": ("byname_weight", "weight")}
# DuckDB gives a function 2,048 rows at a time, and each call has a fixed cost. So all distinct pairs of the function's
# two columns go to one call, as one list.
_WITH_COLUMN = """
    WITH _numbered AS MATERIALIZED (
        SELECT *, row_number() OVER () AS _byname_row, "{one}"::VARCHAR AS _byname_one,
            "{other}"::VARCHAR AS _byname_other
        FROM query_table("source")
    ), _listed AS (
        SELECT list({arguments}) AS _asked FROM (SELECT DISTINCT _byname_one, _byname_other FROM _numbered)
    ), _answered AS (
        SELECT unnest(_asked) AS _byname_of, unnest({function}(_asked)) AS _byname_answer FROM _listed
    )
    SELECT _numbered.* EXCLUDE (_byname_row, _byname_one, _byname_other), _byname_answer AS "{column}"
    FROM _numbered LEFT JOIN _answered
        ON _byname_one = _byname_of['{one}'] AND _byname_other IS NOT DISTINCT FROM _byname_of['{other}']
    ORDER BY _byname_row
"""


def _on_rows(function: _Function, arguments: "StructArray") -> "Array":
    """The function on a column of structs, whose rows may differ in their options."""
    columns = dict(zip(function.parameters, arguments.flatten(), strict=True))
    options = {name: columns[name].unique().to_pylist() for name in function.options}
    if missing := [name for name, values in options.items() if None in values and name != "region"]:
        raise BynameError(f"The {missing[0]} is NULL. Give one in every row.")
    if all(len(values) == 1 for values in options.values()):
        found = function.work(
            *(columns[name] for name in function.columns), **{name: one for name, (one,) in options.items()}
        )
        return found.to_arrow() if isinstance(found, pl.Series) else found
    like_rows = pl.DataFrame(columns).with_row_index("row").group_by(function.options).agg("row")["row"]
    results = pl.concat(
        rows.to_frame("row").with_columns(
            result=pl.Series(_on_rows(function, arguments.take(rows.to_arrow())))
        )
        for rows in like_rows
    )
    return results.sort("row")["result"].to_arrow()


def _on_lists(function: _Function, lists: "ListArray") -> "Array":
    found = [pl.Series(_on_rows(function, rows.values)) if rows.is_valid else None for rows in lists]
    return pl.Series(
        found, dtype=pl.List(pl.Float64 if function.returns == "DOUBLE" else pl.String)
    ).to_arrow()


def _created(connection: "DuckDBPyConnection", function: _Function, *, on_lists: bool = False) -> str:
    """The name of a new Python function in DuckDB, which takes its arguments as one struct."""
    # Every connection to the database sees it, but it is freed with this one. So no other may come to call it.
    name, work = f"_byname_{uuid4().hex}", _on_lists if on_lists else _on_rows
    struct = connection.struct_type(dict.fromkeys(function.parameters, connection.string_type()))
    types = struct, connection.sqltype(function.returns)
    takes, returns = map(connection.list_type, types) if on_lists else types
    connection.create_function(
        name,
        lambda vector: work(function, vector.combine_chunks()),
        [takes],
        returns,
        type="arrow",  # type: ignore[call-overload]
        # Otherwise DuckDB refuses a NULL result, which is what a placeholder name has.
        null_handling="special",
    )
    return name


def _signature(function: _Function) -> str:
    optional = [one for one in _DEFAULTS if one in function.parameters and function.work is not encode]
    required = (f'"{one}"' for one in function.parameters if one not in optional)
    return ", ".join([*required, *(f'"{one}" := {_DEFAULTS[one]}' for one in optional)])


def _struct(function: _Function, **sources: str) -> str:
    fields = (f"""'{one}': "{sources.get(one, one)}"::VARCHAR""" for one in function.parameters)
    return f"{{{', '.join(fields)}}}"


def register(connection: "DuckDBPyConnection") -> None:
    """Add these functions to one connection or cursor. Nothing is stored, and a second call does no harm.

    - `byname_encode(name, method)` and `byname_soundex(name)`
    - `byname_keys(name, field, method := 'regional', region := NULL, place := NULL)`
    - `FROM byname_keyed(table, name, field, ...)`: the table with those `keys`, much faster if it is large
    - `byname_variants(name, field, region := NULL, top := 20)`
    - `byname_weight(a, b, field, region := NULL)`, and `byname_probability` with the same parameters
    - `FROM byname_weighed(table, a, b, field, ...)`: the table with that `weight`
    """
    import_extra("pyarrow", extra="duckdb")
    # A Python function has neither defaults nor named parameters; a macro around it has both.
    macros = [
        f"{name}({_signature(function)}) AS {_created(connection, function)}({_struct(function)})"
        for name, function in _FUNCTIONS.items()
    ]
    for name, (scalar, column) in _ON_TABLES.items():
        function = _FUNCTIONS[scalar]
        one, other = function.columns
        arguments = _struct(function, **{one: "_byname_one", other: "_byname_other"})
        created = _created(connection, function, on_lists=True)
        query = _WITH_COLUMN.format(
            one=one, other=other, arguments=arguments, function=created, column=column
        )
        macros.append(f'{name}("source", {_signature(function)}) AS TABLE {query}')
    for macro in macros:
        connection.execute(f"CREATE OR REPLACE TEMP MACRO {macro}")
