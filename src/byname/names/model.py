"""What a parsed name is made of."""

import polars as pl

OWNER = pl.Enum(["self", "father", "mother", "spouse", "child"])
FIELD = pl.Enum(["given", "surname"])
ROLE = pl.Enum(
    [
        *("given", "nickname", "reading"),
        *("surname", "birth", "married", "alias", "patronymic", "farm", "byname", "stem", "inferred"),
    ]
)
