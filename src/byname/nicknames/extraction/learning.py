"""Learning further seed phrases from known pairs, as Brin did for authors and titles.

Wherever a known nickname stands near one of its full forms, the words between them are a candidate phrase.
A candidate is kept if it joins several known pairs, and seldom joins a known nickname to another name.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import polars as pl

from byname.errors import BynameError
from byname.files import PathLike
from byname.names.normalize import fold
from byname.nicknames.extraction import corpus
from byname.nicknames.extraction.judging import first_names
from byname.nicknames.extraction.seeds import FULL, NAME_WORD, NICK, QUOTES, SURNAME, Seed
from byname.nicknames.model import Model, model_for

# Longer stretches between two names hardly ever recur.
MAX_WORDS = 6
MIN_PAIRS = 3
MIN_PRECISION = 0.5
_NAMES = re.compile(rf"{NAME_WORD}(?: {NAME_WORD})*")
_WORDS = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_ENDS_CLAUSE = re.compile(r"[.!?)\d]")
_ENCLOSED = {**dict.fromkeys(QUOTES, f'{FULL} "{NICK}" {SURNAME}'), "(": f"{FULL} ({NICK}) {SURNAME}"}

Known = set[tuple[str, str]]


def learn_seeds(
    paths: corpus.Paths,
    *,
    pairs: Iterable[tuple[str, str]] | None = None,
    language: str = "en",
    model: Model | PathLike | None = None,
    notes: list[str] | None = None,
) -> pl.DataFrame:
    """`phrase, pairs, precision` for the phrases that state known pairs in a corpus; by default the model's.

    `precision` is how often the phrase gives a known nickname one of its known full forms. Skipped files go
    into `notes`.
    """
    chosen, notes = model_for(language, model), [] if notes is None else notes
    listed = chosen.components.pairs["nickname", "full_form"].iter_rows() if pairs is None else pairs
    known = {(fold(nickname), fold(full_form)) for nickname, full_form in listed}
    nicknames = {nickname for nickname, _ in known}
    files = [file for file in corpus.corpus_files(paths, notes) if not corpus.is_tree(file)]
    joined: dict[str, Known] = defaultdict(set)
    for entry in _entries(files, notes):
        for phrase, pair in _contexts(entry, known):
            joined[phrase].add(pair)
    found: dict[Seed, set[tuple[str, tuple[str, ...]]]] = {
        Seed(phrase): set() for phrase, seen in joined.items() if len(seen) >= MIN_PAIRS
    }
    for entry in _entries(files if found else [], []):
        lowered = entry.lower()
        for seed, seen in found.items():
            for statement in seed.statements(entry, lowered):
                nickname = fold(statement.nickname)
                if nickname in nicknames and (names := first_names(statement, chosen)):
                    seen.add((nickname, tuple(names)))
    rows = []
    for seed, seen in found.items():
        right = [any((nickname, name) in known for name in names) for nickname, names in seen]
        if right and sum(right) >= MIN_PRECISION * len(right):
            rows.append((seed.phrase, len(joined[seed.phrase]), sum(right) / len(right)))
    if not rows:
        raise BynameError(
            f"No phrase in the corpus joins {MIN_PAIRS} known pairs and little else. Give more text or pairs."
        )
    table = pl.DataFrame(rows, ["phrase", "pairs", "precision"], orient="row")
    return table.sort("pairs", "phrase", descending=[True, False])


def _entries(files: list[Path], notes: list[str]) -> Iterator[str]:
    for file in files:
        with corpus.noting_damage(notes, alone=len(files) == 1):
            yield from corpus.file_entries(file)


def _contexts(entry: str, known: Known) -> Iterator[tuple[str, tuple[str, str]]]:
    """The phrase between each two neighbouring names that are a known pair, and that pair."""
    names = list(_NAMES.finditer(entry))
    for left, right in pairwise(names):
        between = entry[left.end() : right.start()]
        words = _WORDS.findall(between.lower())
        if len(words) > MAX_WORDS or _ENDS_CLAUSE.search(between):
            continue
        before, after, middle = left[0].split(), right[0].split(), " ".join(words)
        forward = f"{FULL} {middle} {NICK}" if words else _ENCLOSED.get(between.strip())
        backward = f"{NICK} {middle} {FULL}" if words else None
        for phrase, nickname, given in ((forward, after[0], before), (backward, before[-1], after)):
            for pair in ((fold(nickname), fold(name)) for name in given):
                if phrase and pair in known:
                    yield phrase, pair
