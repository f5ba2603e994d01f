"""`standardize`, `link`, `dedupe` and `reconstitute` on Spark DataFrames.

Spark holds the records, the blocks and the pairs, as arrays of many records each, and runs the single machine's own
steps on them. The driver holds the vocabularies, and each record's id and a few numbers, but never the edges.
"""

from byname.errors import import_extra

import_extra("pyspark", extra="spark")

from byname.adapters.spark.keys import standardize  # noqa: E402
from byname.adapters.spark.linking import dedupe, link, reconstitute  # noqa: E402
from byname.adapters.spark.starting import session  # noqa: E402
from byname.adapters.spark.tables import Table, read  # noqa: E402

__all__ = ["Table", "dedupe", "link", "read", "reconstitute", "session", "standardize"]
