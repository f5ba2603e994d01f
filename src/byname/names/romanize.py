"""The second reading of a Greek or Cyrillic word, where romanizing letter by letter misses the usual one."""

import re
import unicodedata
from functools import cache

from byname.data import rows
from byname.names.normalize import fold

# The rules ignore stress and breathing marks. The diaeresis and the breve make other letters, and stay.
_STRESS = re.compile("[\u0300\u0301\u0313\u0314\u0342]")


@cache
def _rules() -> list[tuple[re.Pattern[str], re.Pattern[str], str]]:
    table = rows("names/romanization.tsv")
    return [(re.compile(when), re.compile(letters), latin) for _, when, letters, latin in table]


def romanize(word: str) -> str:
    """`word` folded with an eye to neighbouring letters: Σταύρος is "stavros", Григорій "hryhorii"."""
    plain = unicodedata.normalize("NFC", _STRESS.sub("", unicodedata.normalize("NFD", word.lower())))
    result = plain
    for when, letters, latin in _rules():
        if when.search(plain):
            result = letters.sub(latin, result)
    return fold(result)
