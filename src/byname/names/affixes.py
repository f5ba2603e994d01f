"""Taking titles, suffixes, bynames and placeholders out of a name, and leaving the names that look like them."""

from byname.names.layout import Layout
from byname.names.units import Part, Unit, is_particle
from byname.names.words import LIKELY, Word


def strip_segment(words: list[Word], layout: Layout, *, names_before: int) -> list[Word]:
    """The words between two commas that belong to the name proper; the others go to `layout`.

    `names_before` counts the names in earlier segments: after a whole name, a doubtful word is no name.
    """
    kept: list[Word] = []
    for index, word in enumerate(words):
        if not word.entries and word.kind != "number":
            kept.append(word)
            continue
        after = words[index + 1 :]
        names = sum(before.is_name and not is_particle(before) for before in kept)
        is_apart = names_before > 1 and not kept
        if (
            word.kind == "number"
            and after
            and "titles" in after[0].entries
            and not (names == 1 and word.entries)
        ):
            # "1st Earl of Shrewsbury"
            _add_title(after[0], layout, [word, *after])
            break
        if "titles" in word.entries and _has_domain(word, after, is_apart or (names_before > 0 and not kept)):
            _add_title(word, layout, [word, *after])
            layout.title_roles.add("personal")
            if not kept and not names_before:
                _add_byname(after[1:], layout)
            break
        if _is_suffix(word, after, names, is_apart, layout):
            layout.suffixes.append(word.tokens)
            layout.generation = layout.generation or word.entries["suffixes"].role or None
        elif "titles" in word.entries and (is_apart or _is_title(word, kept, after)):
            _add_title(word, layout, [word])
        elif word.role("particles") == "byname" and after and after[0].is_name:
            if "titles" in after[0].entries and not kept:
                continue  # "the Rev. John Hale"
            end = next((at for at, later in enumerate(after) if _ends_byname(later, after[0])), len(after))
            _add_byname(after[:end], layout)
            rest = [
                later for later in after[end:] if later.role("particles") != "byname" or later is not word
            ]
            return kept + strip_segment(rest, layout, names_before=names_before + names + 1)
        elif word.kind != "number" and not (word.role("particles") == "byname" and word.lowered):
            kept.append(word)
    return kept


def _ends_byname(word: Word, first: Word) -> bool:
    is_affix = "titles" in word.entries or "suffixes" in word.entries
    return word is not first and (not word.is_name or word.zone != first.zone or is_affix)


def _add_title(title: Word, layout: Layout, words: list[Word]) -> None:
    entry = title.entries["titles"]
    layout.titles.append([token for word in words if not word.inside for token in word.tokens])
    layout.title_roles.add(entry.role)
    layout.sexes.add(entry.sex)


def _add_byname(words: list[Word], layout: Layout) -> None:
    names = [word for word in words if word.is_name and word.role("particles") != "byname"]
    if names:
        head = Word([token for word in names for token in word.tokens], names[0].shape, "word")
        layout.units.append(Unit([Part((), head)], head, "surname", "byname"))


def _has_domain(title: Word, after: list[Word], opens_segment: bool) -> bool:
    """Whether a title runs on into what it rules: "King of England", ", duc de Guise"."""
    if len(after) < 2 or after[0].zone != title.zone or title.entries["titles"].role == "wife":
        return False
    if after[0].shape.key == "of":
        # "John Bishop of Salem" is a Mr. Bishop.
        return opens_segment or title.entries["titles"].also != "surname"
    return (
        opens_segment
        and after[0].lowered
        and is_particle(after[0])
        and after[-1].kind == "word"
        and not (is_particle(after[-1]))
    )


def _is_title(word: Word, kept: list[Word], after: list[Word]) -> bool:
    entry = word.entries["titles"]
    if not entry.also or (word.shape.end == "." and after):
        return True
    names = [later for later in after if later.is_name or later.kind == "gap"]
    if not names or word.zone == "surname":
        return False
    if "titles" in names[0].entries and not names[0].entries["titles"].also and not kept:
        return True
    if kept:
        # "Otto Graf von Bismarck"
        return entry.language != "en" and is_particle(names[0]) and names[0].lowered
    if entry.also == "surname":
        return word.zone is None or names[0].zone == "given"
    if entry.also == "given":
        # "Don Pedro Ruiz", but "Don Whitford" and "Earl John Smith".
        cue = names[0].shape.cue
        is_iberian = entry.language != "en" and (names[0].lean > 0 or word.zone == "given")
        is_iberian &= any(name.shape.cue and name.shape.cue.language in ("es", "pt") for name in names)
        return is_iberian and (len(names) > 1 or (cue is not None and cue.role == "given"))
    if names[0].zone == "surname" or names[0].kind == "initial":
        return sum(name.kind == "initial" for name in names) > 1 and word.zone is None
    if len(names) > 1 and "titles" in names[0].entries:
        return True
    if word.zone == "given":
        return names[-1].zone == "surname" and names[0].lean > 0
    return len(names) > 1 or (entry.role == "personal" and names[0].lean >= LIKELY) or word.lean == 0


def _is_suffix(word: Word, after: list[Word], names: int, is_apart: bool, layout: Layout) -> bool:
    entry = word.entries.get("suffixes")
    if entry is None:
        return False
    if not entry.also:
        # Alone among the given names, JR is more likely two initials.
        is_initials = word.zone == "given" and word.shape.case == "upper" and len(word.shape.key) == 2
        return bool(names or after or word.shape.end or layout.titles) or not is_initials
    is_last = all("suffixes" in later.entries or not later.is_name for later in after)
    is_ruler = bool(after) and (after[0].role("particles") == "byname" or "titles" in after[0].entries)
    if word.kind == "initial" or word.shape.key in ("vi", "ix", "xi"):
        if word.shape.case == "title":
            return False
        if names == 1 and (is_ruler or (is_last and "personal" in layout.title_roles)):
            return True
        if word.kind == "word" and word.zone is None:
            return is_last and names > 0
    if not is_last and not is_ruler:
        return False
    if word.zone == "given":
        return is_apart or (
            names > 0
            and word.kind == "word"
            and entry.role in ("jr", "sr")
            and (len(word.shape.key) > 3 or word.shape.end == ".")
        )
    return is_apart or names > (
        0 if word.zone == "surname" or word.shape.end == "." and word.kind == "word" else 1
    )


def mark_placeholders(words: list[Word], layout: Layout) -> list[Word]:
    """Turn placeholders into gaps, which keep a missing name's place; neighbouring gaps become one."""
    marked: list[Word] = []
    for index, word in enumerate(words):
        entry = word.entries.get("placeholders")
        if entry and (not entry.also or _stands_for_given(word, marked, words[index + 1 :])):
            word.kind, word.entries = "gap", {}
            layout.sexes.add(entry.sex)
        if not (word.kind == "gap" and marked and marked[-1].kind == "gap" and marked[-1].zone == word.zone):
            marked.append(word)
    return marked


def _stands_for_given(word: Word, before: list[Word], after: list[Word]) -> bool:
    """Whether a word such as Baby or Child is where the given name belongs, and not where the surname does."""
    is_first = not any(other.is_name and other.zone == word.zone for other in before)
    return word.zone != "surname" and (is_first or (word.lowered and not after))
