"""Words that stand where a name is missing."""

from byname.data import rows
from byname.names.normalize import fold

# Folded words that are never real names, in any field. Nan, Na, Null and Baby are not among them.
PLACEHOLDERS = frozenset(fold(word) for word, _, field, _ in rows("names/placeholders.tsv") if not field)
