"""The grammar's first step: tokens to words, with listed phrases, slashes and brackets recognized."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from byname.names import lexicon
from byname.names.lexicon import Entry
from byname.names.tokens import Shape
from byname.names.word_odds import SEXES

# A token's shape, given-name odds and sex. A name's pattern of them is all that decides how it is parsed.
Trait = tuple[Shape, int, str]
Pattern = tuple[Trait, ...]

# The `given_odds` at which a word is probably, or all but surely, a given name.
LIKELY, SURE = 2, 3

_CLOSERS = {"(": ")", "[": "]", '"': '"'}


@dataclass(slots=True, eq=False)
class Word:
    """A token, a listed phrase, or a pair of brackets with the words `inside` them."""

    tokens: list[int]
    shape: Shape
    kind: str
    given_odds: int = 0
    sex: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)
    # In lower case although the name has capitals, as particles and markers are written.
    lowered: bool = False
    # The field, where the column, slashes or a comma settle it.
    zone: str | None = None
    inside: Sequence["Word"] = ()
    # After the given names and the slashes, where GEDCOM puts titles and suffixes.
    trails: bool = False

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "initial")

    @property
    def language(self) -> str:
        """The language that the word points to, if it is one of the listed cues."""
        return self.shape.cue.language if self.shape.cue else ""

    def role(self, word_list: str) -> str | None:
        """The word's role in one of the lists, or None if it is not listed there."""
        entry = self.entries.get(word_list)
        return entry.role if entry else None


def trait_of(shape: Shape, odds: int, sex_index: int) -> Trait:
    """Fill in from cues and endings what the frequencies lack, and forget what can no longer matter."""
    sex, cue, ending = SEXES[sex_index], shape.cue, shape.ending
    if cue and cue.role == "given":
        odds, sex = max(odds, SURE if cue.sex else 1), cue.sex
    elif ending and odds <= 0:
        odds = min(odds, -LIKELY)
    if cue and cue.language == "en":
        shape = shape._replace(cue=None)
    if ending and ending.role == "surname" and odds > 0:
        shape = shape._replace(ending=None)
    return shape, odds, sex if odds > -LIKELY else ""


def is_placeholder(word: Word) -> bool:
    """Whether a word is never a name."""
    entry = word.entries.get("placeholders")
    return entry is not None and not entry.also


def needs_frequencies(shape: Shape) -> bool:
    """Whether a token, with others beside it, may bring a relative into a cell whose field is known."""
    return shape.kind == "wife" or (shape.kind == "word" and shape.key in lexicon.relation_keys())


def words_of(pattern: Pattern, zone: str | None) -> list[Word]:
    has_capitals = any(shape.case != "lower" and shape.kind in ("word", "initial") for shape, _, _ in pattern)
    words: list[Word] = []
    for index, (shape, odds, sex) in enumerate(pattern):
        if shape.script == "cjk" and not shape.glue and words and words[-1].shape.script == "cjk":
            words[-1].tokens.append(index)
            continue
        word = Word([index], shape, shape.kind, odds, sex, zone=zone)
        word.lowered = has_capitals and shape.case == "lower"
        words.append(word)
    if all(word.is_name and not word.shape.key and not word.shape.is_opened for word in words):
        return words
    return _bracket(_as_quoted(_apply_slashes(_look_up(words), zone)))


def _look_up(words: list[Word]) -> list[Word]:
    """Give each word its entries, making one word of the longest listed phrase at each place."""
    found: list[Word] = []
    keys = tuple(word.shape.key for word in words)
    start = 0
    while start < len(words):
        word, stop = words[start], start + 1
        for end in range(min(start + lexicon.phrase_lengths().get(keys[start], 0), len(words)), start, -1):
            entries = lexicon.phrases().get(keys[start:end])
            if entries and (end == stop or _is_phrase(entries, words, start, end)):
                word.entries, stop = entries, end
                break
        if stop > start + 1:
            word.tokens, word.kind = [token for part in words[start:stop] for token in part.tokens], "word"
        if word.shape.glue == "-" or (stop < len(words) and words[stop].shape.glue == "-"):
            # Half of a hyphenated name is a name, whatever else it can be: Smith-King, but Lt.-Col.
            word.entries = {
                name: entry
                for name, entry in word.entries.items()
                if name == "particles" or not entry.also or word.shape.end == "."
            }
        found.append(word)
        start = stop
    return found


def _is_phrase(entries: dict[str, Entry], words: list[Word], start: int, end: int) -> bool:
    """Whether words that could be initials or a surname ("M.D.", "o.s.", "de jonge") are a phrase."""
    if "suffixes" in entries and entries["suffixes"].also:
        commas = [index for index, word in enumerate(words[:start]) if word.kind == ","]
        follows_name = sum(word.kind == "word" and not word.entries for word in words[:start]) > 1
        is_last = end == len(words) or words[end].kind == ","
        is_marked = words[start].kind == "initial" or words[end - 1].lowered
        is_apart = not commas or commas[-1] == start - 1
        return follows_name and is_last and is_marked and is_apart and words[start].zone != "given"
    if "markers" in entries and all(word.kind == "initial" for word in words[start:end]):
        return words[start].lowered or end - start > 2
    return True


def _apply_slashes(words: list[Word], zone: str | None) -> list[Word]:
    """GEDCOM's slashes enclose the surname. Any other slash parts two readings: "Smith/Smyth"."""
    slashes = [index for index, word in enumerate(words) if word.kind == "/"]
    if not slashes:
        return words
    first, last = slashes[0], slashes[-1]
    opens = words[first].shape.glue == " " and first + 1 < len(words) and not words[first + 1].shape.glue
    closes = last + 1 == len(words) or words[last + 1].shape.glue == " "
    delimiters = []
    if opens or (first < last and (closes or first == 0)):
        delimiters = _delimiters(words, slashes)
        is_inside = False
        has_given = any(word.is_name for word in words[:first])
        for index, word in enumerate(words):
            is_inside ^= index in delimiters
            word.zone = "surname" if is_inside else zone or "given"
            word.trails = has_given and index > first and not is_inside
        if zone is None and delimiters == [first, first + 1]:
            _open_from_particle(words[:first])
    for index in slashes:
        words[index].kind, words[index].entries = "or", {}
    return [word for index, word in enumerate(words) if index not in delimiters]


def _delimiters(words: list[Word], slashes: list[int]) -> list[int]:
    """The slashes that pair up: two in "/Garcia/ /Lopez/", one in "/Smith/Smyth/" and "/Hale/ Jr./"."""
    if len(slashes) % 2 == 0 or len(slashes) == 1:
        return slashes
    second = slashes[1]
    parts_readings = (words[second].shape.glue == " ") == (words[second + 1].shape.glue == " ")
    return [slashes[0], slashes[-1]] if parts_readings else slashes[:-1]


def _open_from_particle(words: list[Word]) -> None:
    """Empty slashes settle nothing about a name with a particle: "Isabel de Clare //"."""
    is_open = False
    for word in words[1:]:
        entry = word.entries.get("particles")
        is_open |= entry is not None and entry.role == "particle" and (word.lowered or not entry.also)
        if is_open:
            word.zone = None


def _as_quoted(words: list[Word]) -> list[Word]:
    """Put quotation marks around the words between two apostrophes: Harald 'Fair Hair'."""
    for start, word in enumerate(words):
        if word.shape.is_opened and "particles" not in word.entries:
            for end, last in enumerate(words[start + 1 :], start + 1):
                if last.shape.end == "'" and not last.shape.is_opened and "particles" not in last.entries:
                    mark = Word([], word.shape, '"', zone=word.zone)
                    return [*words[:start], mark, *words[start : end + 1], mark, *words[end + 1 :]]
    return words


def _bracket(words: list[Word]) -> list[Word]:
    """Make one word of each pair of brackets or quotes. Brackets within them count for nothing."""
    found: list[Word] = []
    # A lone quotation mark is a stray one, and opens nothing.
    is_stray = sum(word.kind == '"' for word in words) == 1
    rest = (word for word in words if not (is_stray and word.kind == '"'))
    for word in rest:
        if word.kind in _CLOSERS:
            inside = []
            for inner in rest:
                if inner.kind == _CLOSERS[word.kind]:
                    break
                if inner.kind not in '()[]"':
                    inside.append(inner)
            word.inside = inside
        if word.inside or word.kind not in '()[]"':
            found.append(word)
    # Brackets or quotes around everything set nothing apart.
    return list(found[0].inside) if len(found) == 1 and found[0].inside else found
