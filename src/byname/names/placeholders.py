"""Words that stand where a name is missing."""

from byname.data import rows
from byname.names.normalize import fold

# Folded words that are never real names, in any field. Nan, Na, Null and Baby are not among them; nor is
# "n/a", which only its slash tells from Na.
PLACEHOLDERS = frozenset(
    fold(word) for word, *_, also in rows("names/placeholders.tsv") if not also and "/" not in word
)
