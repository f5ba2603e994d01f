"""What a merge did: who was folded, which facts conflict, and who and what each tree adds."""

import re
from collections.abc import Iterator, Sequence
from html import escape

import polars as pl

from byname.merging.assembling import Assembled
from byname.merging.events import contradict
from byname.merging.folding import Groups
from byname.merging.forest import Forest
from byname.merging.matching import LIKELY, Pair
from byname.merging.structures import ONCE, Addition, parts_of, tag_of, value_of
from byname.pages import html_table
from byname.records import Records
from byname.records.gedcom.tags import EVENTS

# Each kind of change, in the order of the report, with its heading and its columns on the page.
CHANGES = {
    "conflict": ("Facts that conflict", ("id", "name", "fact", "kept_first", "value", "source")),
    "not folded": (
        "Pairs left apart",
        ("source_id", "name", "other_source_id", "other_name", "value", "probability", "reason"),
    ),
    "folded": (
        "People folded",
        ("id", "name", "source", "source_id", "other_name", "value", "probability", "reason"),
    ),
    "new person": ("People added", ("id", "name", "value", "source", "source_id")),
    "new fact": ("Facts added", ("id", "name", "fact", "value", "source")),
    "variant": ("Events that agree, in other words", ("id", "name", "fact", "kept_first", "value", "source")),
    "new record": ("Other records added", ("id", "fact", "value", "source", "source_id")),
}
REPORT = pl.Schema(
    {
        **dict.fromkeys(
            ("change", "id", "name", "source", "source_id", "fact", "value", "kept_first"), pl.String()
        ),
        **dict.fromkeys(("other_name", "other_source", "other_source_id", "reason"), pl.String()),
        "probability": pl.Float64(),
    }
)
# A browser shows this many rows of a table at once without a wait.
PAGE_ROWS = 5000
LONGEST_VALUE = 200

_WORDS = EVENTS | {
    **{"NAME": "name", "SEX": "sex", "NOTE": "note", "SNOTE": "note", "SOUR": "source", "OBJE": "medium"},
    **{"FAMC": "parents", "FAMS": "family", "CHIL": "child", "HUSB": "husband", "WIFE": "wife"},
    **{"FAM": "family", "TITL": "title", "REPO": "repository", "SUBM": "submitter"},
}
# What a program keeps about a record is kept in the tree, but is no news of the family.
_BOOKKEEPING = frozenset(("CHAN", "CREA", "RIN", "REFN", "UID", "_UID", "_UPD", "_HASH", "_LHASH"))
_NOT_BY_BIRTH = re.compile(r"\n2 _?(?:PEDI|FREL|MREL) (?!birth|natural)", re.IGNORECASE)
_Row = dict[str, str | float | None]


class Reporter:
    """Puts records into words."""

    def __init__(
        self,
        forest: Forest,
        groups: Groups,
        result: Assembled,
        trees: Sequence[Records],
        sources: Sequence[str],
    ) -> None:
        self.forest, self.groups, self.result, self.sources = forest, groups, result, sources
        self.ids, self.names, self.lives = list(forest.xref), dict[int, str](), dict[int, str]()
        for people, tree in zip(forest.people, trees, strict=True):
            rows = tree.people["id", "name", "birth_year", "death_year"].rows()
            for person, (own_id, name, born, died) in zip(people, rows, strict=True):
                self.ids[person], self.names[person] = own_id, name or "?"
                self.lives[person] = f"{born or ''}–{died or ''}" if born or died else ""
        self.by_pointer = {f"@{result.xrefs[record]}@": record for record in result.kept}

    def table(self, folds: Sequence[Pair], apart: Sequence[Pair]) -> pl.DataFrame:
        rows = [*self._pairs(folds, apart), *self._facts(), *self._records()]
        table = pl.DataFrame({name: [row.get(name) for row in rows] for name in REPORT}, schema=REPORT)
        return table.sort(pl.col("change").cast(pl.Enum(list(CHANGES))), maintain_order=True)

    def _row(self, change: str, record: int, **more: str | float | None) -> _Row:
        """A row about a record of an input, under the id and the name that it has in the result."""
        name = self._label(self.groups.keeper[record]) if self.forest.is_kin(record) else None
        source = self.sources[self.forest.tree[record]]
        return {
            "change": change,
            "id": self.result.xrefs[record],
            "name": name,
            "source": source,
            "source_id": self.ids[record],
            **more,
        }

    def _label(self, record: int) -> str:
        """A person's name, a family's couple, or the title or the first words of any other record."""
        forest = self.forest
        if forest.tag[record] == "FAM":
            partners = (one for family in self.groups.of(record) for one in forest.partners[family])
            return " and ".join(
                self.names[one] for one in dict.fromkeys(self.groups.keeper[one] for one in partners)
            )
        if record in self.names:
            return self.names[record]
        return self._stated(forest.written(record, self.result.xrefs), follow=False)

    def _stated(self, structure: str, *, follow: bool = True) -> str:
        value = value_of(structure)
        if follow and value in self.by_pointer:
            value = self._label(self.by_pointer[value])
        tags = ("TYPE", "DATE", "PLAC", "PAGE", "PEDI", "TITL", "NAME", "FILE")
        details = {tag_of(part): part for part in reversed(parts_of(structure)[1])}
        words = [value, *(value_of(details[tag]) for tag in tags if tag in details)]
        words += [f"with a {_WORDS[tag]}" for tag in ("SOUR", "NOTE", "OBJE") if tag in details]
        return "; ".join(filter(None, words)).replace("@@", "@")[:LONGEST_VALUE]

    def _years(self, one: int, other: int) -> str | None:
        """Both people's years of birth and death, to judge the pair by."""
        lives = self.lives[one], self.lives[other]
        return " | ".join(life or "?" for life in lives) if any(lives) else None

    def _rival(self, structure: str) -> str:
        """Two couples may have the same names, so the ids that they have in the result tell them apart."""
        words = self._stated(structure)
        return f"{words} ({value_of(structure).strip('@')})" if tag_of(structure) == "FAMC" else words

    def _pairs(self, folds: Sequence[Pair], apart: Sequence[Pair]) -> Iterator[_Row]:
        keeper = self.groups.keeper
        why: dict[int, Pair] = {}
        for pair in reversed(folds):
            if keeper[pair.one] == keeper[pair.other]:
                why[pair.one] = why[pair.other] = pair
        for person in sorted(why):
            if keeper[person] != person:
                _, _, reason, probability = why[person]
                shown = None if reason == LIKELY else reason
                named: _Row = {"other_name": self.names[person], "value": self._years(keeper[person], person)}
                yield self._row("folded", person, **named, probability=probability, reason=shown)
        for one, other, reason, probability in apart:
            named = {"other_name": self.names[other], "other_source_id": self.ids[other]}
            named["other_source"] = self.sources[self.forest.tree[other]]
            named["value"] = self._years(one, other)
            yield self._row("not folded", one, **named, probability=probability, reason=reason)

    def _facts(self) -> Iterator[_Row]:
        for record, addition in self.result.additions:
            if (tag := tag_of(addition.fact)) in _BOOKKEEPING:
                continue
            told = {"fact": _WORDS.get(tag, tag), "value": self._stated(addition.fact)}
            if _is_conflict(addition):
                told["value"] = self._rival(addition.fact)
                yield self._row("conflict", record, **told, kept_first=self._rival(addition.rivals[0]))
            elif tag in ONCE and addition.rivals:
                yield self._row("variant", record, **told, kept_first=self._stated(addition.rivals[0]))
            elif told["value"]:
                yield self._row("new fact", record, **told)

    def _records(self) -> Iterator[_Row]:
        for record in self.result.kept:
            if not self.forest.tree[record]:
                continue
            if (tag := self.forest.tag[record]) == "INDI":
                yield self._row("new person", record, value=self.lives[record] or None)
            else:
                yield self._row(
                    "new record", record, fact=_WORDS.get(tag, tag), value=self._label(record), name=None
                )


def _is_conflict(addition: Addition) -> bool:
    """Whether a fact that a person has once cannot be true together with any that was there."""
    fact, rivals = addition
    if tag_of(fact) == "FAMC":
        return not _NOT_BY_BIRTH.search(fact) and not all(map(_NOT_BY_BIRTH.search, rivals))
    return tag_of(fact) in ONCE and bool(rivals) and all(contradict(fact, rival) for rival in rivals)


def page_parts(report: pl.DataFrame, summary: str) -> Iterator[str]:
    """The report as HTML, a section for each kind of change."""
    yield from (f"<p>{escape(line)}</p>" for line in summary.split("\n"))
    for change, (heading, columns) in CHANGES.items():
        rows = report.filter(change=change).with_columns(pl.col("probability").round(3))
        if rows.height:
            yield f"<details{' open' * (change == 'conflict')}><summary>{heading}: {rows.height:,}</summary>"
            if rows.height > PAGE_ROWS:
                yield f"<p>These are the first {PAGE_ROWS:,}. A report in .csv or .xlsx has them all.</p>"
            yield html_table(rows.select(columns).head(PAGE_ROWS)) + "</details>"
