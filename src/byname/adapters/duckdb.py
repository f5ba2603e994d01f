"""Keys, variants and weights as functions in DuckDB's SQL."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from byname.adapters.polars import placed_keys, variant_lists
from byname.errors import BynameError
from byname.evidence.compare import compare
from byname.nets.pieces import TOP
from byname.spelling import encode

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class _Function(NamedTuple):
    work: Callable[..., pl.Series]
    returns: str
    # The parameters that `work` takes as columns, then those that it takes one value at a time.
    columns: tuple[str, ...]
    options: tuple[str, ...]


def _variants(names: pl.Series, *, field: str, region: str | None, top: str) -> pl.Series:
    if not top.isdecimal() or not int(top):
        raise BynameError(f"top is {top}. Give a whole number from 1.")
    return variant_lists(names, field=field, region=region, top=int(top))


def _compared(figure: str, a: pl.Series, b: pl.Series, *, field: str, region: str | None) -> pl.Series:
    found: pl.Series = compare(a, b, field=field, region=region)[figure]
    return found


_FUNCTIONS = {
    "byname_encode": _Function(encode, "VARCHAR", ("name",), ("method",)),
    "byname_keys": _Function(placed_keys, "VARCHAR", ("name", "place"), ("field", "method", "region")),
    "byname_variants": _Function(_variants, "VARCHAR[]", ("name",), ("field", "region", "top")),
    "byname_weight": _Function(partial(_compared, "weight"), "DOUBLE", ("a", "b"), ("field", "region")),
    "byname_probability": _Function(
        partial(_compared, "probability"), "DOUBLE", ("a", "b"), ("field", "region")
    ),
}
# As SQL, in the order in which they follow the other parameters.
_DEFAULTS = {"method": "'regional'", "region": "NULL", "place": "NULL", "top": str(TOP)}


def _on_vectors(function: _Function) -> Callable[[Any], Any]:
    """The function on an Arrow vector of structs, whose rows may differ in their options."""

    def on_like_rows(rows: pl.DataFrame) -> pl.Series:
        options = {name: rows[name][0] for name in function.options}
        if missing := [name for name, value in options.items() if value is None and name != "region"]:
            raise BynameError(f"The {missing[0]} is NULL. Give one in every row.")
        return function.work(*(rows[name] for name in function.columns), **options)

    def on_vector(arguments: Any) -> Any:
        rows = pl.Series(arguments).struct.unnest()
        if all(rows[name].n_unique() == 1 for name in function.options):
            return on_like_rows(rows).to_arrow()
        parts = rows.with_row_index("row").partition_by(function.options)
        results = pl.concat(part.select("row", result=on_like_rows(part)) for part in parts)
        return results.sort("row")["result"].to_arrow()

    return on_vector


def register(connection: "DuckDBPyConnection") -> None:
    """Add these functions to a connection. Nothing is stored in its database, and a second call does no harm.

    - `byname_encode(name, method)` and `byname_soundex(name)`
    - `byname_keys(name, field, method := 'regional', region := NULL, place := NULL)`
    - `byname_variants(name, field, region := NULL, top := 20)`
    - `byname_weight(a, b, field, region := NULL)`, and `byname_probability` with the same parameters
    """
    listed = connection.sql("SELECT function_name FROM duckdb_functions()").fetchall()
    for name, function in _FUNCTIONS.items():
        parameters = function.columns + function.options
        if (f"_{name}",) not in listed:
            connection.create_function(
                f"_{name}",
                _on_vectors(function),
                [connection.struct_type(dict.fromkeys(parameters, connection.string_type()))],
                connection.sqltype(function.returns),
                type="arrow",  # type: ignore[call-overload]
                # Otherwise DuckDB refuses a NULL result, which is what a placeholder name has.
                null_handling="special",
            )
        # A Python function has neither defaults nor named parameters; a macro around it has both.
        optional = [one for one in _DEFAULTS if one in parameters and function.work is not encode]
        signature = [f'"{one}"' for one in parameters if one not in optional]
        signature += [f'"{one}" := {_DEFAULTS[one]}' for one in optional]
        fields = ", ".join(f"'{one}': \"{one}\"::VARCHAR" for one in parameters)
        connection.execute(
            f"CREATE OR REPLACE TEMP MACRO {name}({', '.join(signature)}) AS _{name}({{{fields}}})"
        )
    connection.execute("CREATE OR REPLACE TEMP MACRO byname_soundex(name) AS byname_encode(name, 'soundex')")
