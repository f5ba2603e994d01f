"""Taking titles, suffixes, bynames and placeholders out of a name, but not names that look like them."""

from itertools import groupby, takewhile

from byname.names.customs import IBERIAN
from byname.names.layout import Layout
from byname.names.units import Part, Unit, is_particle
from byname.names.words import LIKELY, SURE, Word, is_placeholder


def strip_segment(
    words: list[Word], layout: Layout, *, names_before: int = 0, is_royal: bool = False
) -> list[Word]:
    """The words between two commas that belong to the name proper; the others go to `layout`.

    `names_before` counts the names in earlier segments: after a whole name, a doubtful word is no name.
    `is_royal` says that a ruler's title follows the next comma.
    """
    kept: list[Word] = []
    resume = 0
    for index, word in enumerate(words):
        if index < resume:
            continue
        after = words[index + 1 :]
        if word.inside and _describes(word, after):
            word.inside = _strip_aside(word, layout)
            kept += [word] if word.inside else []
            continue
        if not word.entries and word.kind != "number":
            kept.append(word)
            continue
        names = sum(before.is_name and not is_particle(before) for before in kept)
        is_apart = (names_before > 1 and not kept) or word.trails
        # A title runs on to the next comma or slash: "1st Earl of Shrewsbury".
        run = _in_field_of(word, after)
        is_counted = word.kind == "number" and not (names == 1 and word.entries)
        is_ranked = is_counted and bool(run) and "titles" in run[0].entries
        if is_ranked or (
            "titles" in word.entries and _has_domain(word, after, is_apart or (names_before > 0 and not kept))
        ):
            _add_title(run[0] if is_ranked else word, layout, [word, *run])
            if not is_ranked:
                layout.title_roles.add("personal")
            realm = list(takewhile(lambda later: not later.inside, run[1 + is_ranked :]))
            (layout.realms if kept or names_before else layout.units).extend(_byname(realm))
            resume = index + 1 + len(run)
            continue
        opens_name = "titles" in word.entries and bool(after) and not kept and not names_before
        if not opens_name and _is_suffix(
            word, after, names, is_apart, is_royal or "personal" in layout.title_roles
        ):
            layout.suffixes.append(word.tokens)
            layout.generation = layout.generation or word.entries["suffixes"].role or None
        elif "titles" in word.entries and _is_title(word, kept, after, is_apart):
            _add_title(word, layout, [word])
        elif word.role("particles") == "byname" and after and after[0].is_name:
            if "titles" in after[0].entries and not kept:
                continue  # "the Rev. John Hale"
            end = next((at for at, later in enumerate(after) if _ends_byname(later, after[0])), len(after))
            layout.units += _byname([word, *after[:end]])
            resume = index + 1 + end
        elif word.kind != "number" and not (word.role("particles") == "byname" and word.lowered):
            kept.append(word)
    return kept


def _in_field_of(word: Word, after: list[Word]) -> list[Word]:
    """The words that follow before a slash does."""
    return list(takewhile(lambda later: (later.zone == "surname") == (word.zone == "surname"), after))


def _describes(aside: Word, after: list[Word]) -> bool:
    """Whether brackets hold a rank or an epithet rather than a name: "(Earl of Kent)", "(King) of Wessex"."""
    if any(inner.role("particles") == "byname" or is_affix(inner) for inner in aside.inside):
        return True
    # Sir is a surname too, but nobody's nickname.
    if any(
        inner.role("titles") == "personal" and inner.entries["titles"].also == "surname"
        for inner in aside.inside
    ):
        return True
    ranks = ["titles" in inner.entries for inner in aside.inside if inner.is_name]
    has_realm = bool(after) and after[0].role("particles") == "byname"
    return bool(ranks) and all(ranks) and (len(ranks) > 1 or has_realm or aside.trails)


def _strip_aside(aside: Word, layout: Layout) -> list[Word]:
    """The names in a pair of brackets. Its words are read as if they followed a whole name and a comma."""
    names: list[Word] = []
    for is_comma, words in groupby(aside.inside, key=lambda inner: inner.kind == ","):
        if not is_comma:
            names += strip_segment(list(words), layout, names_before=2)
    return [name for name in names if name.role("particles") != "byname"]


def is_affix(word: Word) -> bool:
    """Whether a word is a title or a suffix, and never a name."""
    entry = word.entries.get("titles") or word.entries.get("suffixes")
    return entry is not None and not entry.also


def _ends_byname(word: Word, first: Word) -> bool:
    is_listed = "titles" in word.entries or "suffixes" in word.entries
    return word is not first and (not word.is_name or word.zone != first.zone or is_listed)


def _add_title(title: Word, layout: Layout, words: list[Word]) -> None:
    entry = title.entries["titles"]
    layout.titles.append([token for word in words if not word.inside for token in word.tokens])
    layout.title_roles.add(entry.role)
    layout.sexes.add(entry.sex)


def _byname(words: list[Word]) -> list[Unit]:
    """The unit that these words make, if any."""
    names = [word for word in words if word.is_name and word.role("particles") != "byname"]
    if not names or any(map(is_placeholder, names)):
        return []
    head = Word([token for word in names for token in word.tokens], names[0].shape, "word")
    phrase = [token for word in words if word.is_name for token in word.tokens]
    return [Unit([Part((), head)], head, "surname", "byname", phrase=phrase)]


def _has_domain(title: Word, after: list[Word], opens_segment: bool) -> bool:
    """Whether a title runs on into what it rules: "King of England", ", duc de Guise"."""
    if len(after) < 2 or after[0].zone != title.zone or title.entries["titles"].role == "wife":
        return False
    if after[0].shape.key == "of":
        # "John Bishop of Salem" is a Mr. Bishop.
        return opens_segment or title.entries["titles"].also not in ("surname", "name")
    if title.entries["titles"].also == "name" and is_particle(after[1]):
        return False  # "Ruiz Soto, Reina de los Ángeles"
    return opens_segment and after[0].lowered and is_particle(after[0]) and not is_particle(after[-1])


def _is_title(word: Word, kept: list[Word], after: list[Word], is_apart: bool) -> bool:
    entry = word.entries["titles"]
    if entry.also == "name":
        return False
    if is_apart or not entry.also or (word.shape.end == "." and (after or word.zone != "surname")):
        return True
    names = [later for later in after if later.is_name or later.kind == "gap"]
    if not names or word.zone == "surname":
        return False
    following = names[0]
    if kept:
        # "Otto Graf von Bismarck"
        return entry.language != "en" and is_particle(following) and following.lowered
    if "titles" in following.entries and (len(names) > 1 or not following.entries["titles"].also):
        return entry.also != "given"
    if word.zone == "given" and not (following.zone == "given" and following.kind == "word"):
        # "Bishop /Hale/" and "JUDGE H" have no other given name.
        return False
    is_whole = word.zone is None or names[-1].zone == "surname"
    if entry.also == "given":
        # "Don Pedro Ruiz", but "Don Whitford" and "Earl John Smith".
        is_iberian = entry.language != "en" and any(name.language in IBERIAN for name in names)
        return (
            is_iberian
            and is_whole
            and following.given_odds > 0
            and (len(names) > 1 or following.given_odds == SURE)
        )
    if entry.also == "either":
        if following.kind == "initial":
            return sum(name.kind == "initial" for name in names) > 1
        return is_whole and (len(names) > 1 or (entry.role == "personal" and following.given_odds >= LIKELY))
    return True


def _is_suffix(word: Word, after: list[Word], names: int, is_apart: bool, is_royal: bool) -> bool:
    """Whether a word is a suffix after so many `names`. `is_royal`: a ruler's title stands elsewhere."""
    entry = word.entries.get("suffixes")
    if entry is None:
        return False
    if not entry.also:
        # Alone among the given names, JR is more likely two initials.
        is_initials = word.zone == "given" and word.shape.is_short and len(word.shape.key) == 2
        return bool(names or after or word.shape.end or is_apart) or not is_initials
    after = [later for later in after if not later.inside]
    is_last = all("suffixes" in later.entries or not later.is_name for later in after)
    has_realm = bool(after) and (after[0].role("particles") == "byname" or "titles" in after[0].entries)
    is_ordinal = entry.role not in ("", "jr", "sr") and entry.language == "en"
    if (is_ordinal and word.shape.case == "title") or not (is_last or has_realm):
        return False
    if is_ordinal and names == 1 and (has_realm or is_royal or (word.kind == "word" and not word.zone)):
        return True
    if word.zone == "given":
        # "JOHN JUNIOR" and "John Jun.", but not "JOHN V" or "MARY JUN".
        is_spelled = not word.shape.is_short or word.shape.end == "."
        return is_apart or (names > 0 and entry.role in ("jr", "sr") and is_spelled)
    is_marked = word.zone == "surname" or (word.shape.end == "." and word.kind == "word")
    return is_apart or names > (0 if is_marked else 1)


def mark_placeholders(words: list[Word], layout: Layout) -> list[Word]:
    """Turn placeholders into gaps, which keep a missing name's place; neighbouring gaps become one.

    Baby, Child, Son and Null are names as surnames, and placeholders where a given name belongs. Person, Vater and
    padre are placeholders only beside another. `NULL`, `NA` and `nan` as a table's whole cell are names only in a
    column of the same letter case, where they stand once or in at most 1% of it.
    """
    marked: list[Word] = []
    is_nameless = _is_nameless(words)
    for index, word in enumerate(words):
        word.inside = [inner for inner in word.inside if not is_placeholder(inner)]
        entry = word.entries.get("placeholders")
        if entry and (is_nameless or not entry.also or _stands_for_given(word, marked, words[index + 1 :])):
            word.kind, word.entries = "gap", {}
            layout.sexes.add(entry.sex)
        if not (word.kind == "gap" and marked and marked[-1].kind == "gap" and marked[-1].zone == word.zone):
            marked.append(word)
    return marked


def without_explanation(words: list[Word]) -> list[Word]:
    """Drop what goes on to say why a name is missing: "not legible in original", "unleserlich im Buch"."""
    for index, word in enumerate(words[:-2]):
        following = words[index + 1]
        if is_placeholder(word) and following.shape.is_small and not is_particle(following):
            remark = list(takewhile(lambda later: later.kind != ",", _in_field_of(word, words[index + 1 :])))
            return [other for other in words if other not in remark]
    return words


def _is_nameless(words: list[Word]) -> bool:
    """Whether several placeholders make the whole name: "Private /Person/", "Living /Living/"."""
    names = [word for word in words if word.is_name]
    entries = [word.entries["placeholders"] for word in names if "placeholders" in word.entries]
    if len(names) < 2 or len(entries) < len(names):
        return False
    is_repeat = len({word.shape.key for word in names}) == 1
    is_vague = all(entry.also == "name" for entry in entries)
    return is_repeat or (not is_vague and all(entry.also != "surname" for entry in entries[1:]))


def _stands_for_given(word: Word, before: list[Word], after: list[Word]) -> bool:
    """Whether a word such as Baby or Child stands where the given name belongs."""
    if word.entries["placeholders"].also == "name":
        return bool(after) and is_placeholder(after[0]) and after[0].zone == word.zone
    is_first = not any(other.is_name and other.zone == word.zone for other in before)
    return word.zone != "surname" and (is_first or (word.lowered and not after))
