"""Writing the groups of records as one tree."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from byname.merging.copies import equal_attachments
from byname.merging.documents import XREF, Document
from byname.merging.events import with_events_once
from byname.merging.folding import Groups
from byname.merging.forest import Forest, Xrefs
from byname.merging.structures import Addition, folded, with_links_once, with_names_last
from byname.merging.versions import header_note, one_header
from byname.records.gedcom.writing import with_short_lines


class Assembled(NamedTuple):
    text: str
    xrefs: list[str | None]
    """Each record's cross-reference in the result."""
    additions: list[tuple[int, Addition]]
    """What each folded record brought to its keeper."""
    kept: list[int]
    """The records that stand in the result."""


def _with_attachments(
    forest: Forest, groups: Groups, equal: dict[int, int]
) -> tuple[list[int], dict[int, list[int]]]:
    """The groups' `keeper` and `members`, with each source or note under an earlier tree's that is `equal` to it."""
    keeper = list(groups.keeper)
    members = {record: list(group) for record, group in groups.members.items()}
    for record, first in equal.items():
        # A record that others point to cannot become one without an xref.
        if forest.tree[first] < forest.tree[record] and (forest.xref[first] or not forest.xref[record]):
            keeper[record] = first
            members.setdefault(first, [first]).append(record)
    return keeper, members


def _first_xref(forest: Forest, records: list[int]) -> str | None:
    return next(filter(None, (forest.xref[record] for record in records)), None)


def _without_alias(person: str, own: str | None) -> str:
    """A line that called someone the same as another says nothing once the two are one."""
    alias = f"\n1 ALIA @{own}@"
    return person.replace(f"{alias}\n1 ", "\n1 ").removesuffix(alias)


def assemble(
    forest: Forest,
    groups: Groups,
    documents: Sequence[Document],
    names: Sequence[str],
    nameless: Collection[int],
    *,
    join_events: bool,
) -> Assembled:
    """The first tree keeps its order and its cross-references. What the others add follows it."""
    equal = equal_attachments(forest, groups.keeper)
    keeper, members = _with_attachments(forest, groups, equal)
    heads = {forest.tree.index(tree) for tree in range(len(documents))}
    kept = [record for record in range(len(forest)) if keeper[record] == record and record not in heads]
    free = Xrefs(forest)
    own = {record: free.take(wanted) for record in kept if (wanted := _first_xref(forest, groups.of(record)))}
    xrefs = [own.get(record) for record in keeper]
    pointers = {
        f"@{xrefs[record]}@": f"@{xrefs[first]}@"
        for record, first in equal.items()
        if xrefs[record] != xrefs[first]
    }

    def written(record: int) -> str:
        text, links = forest.written(record, xrefs), forest.links[record]
        is_doubled = forest.is_kin(record) and len({keeper[other] for other in links}) < len(set(links))
        return with_links_once(text, pointers) if is_doubled else text

    texts, additions = [one_header(documents[0], written(0), documents[1:])], []
    for record in kept:
        text = written(record)
        for member in members.get(record, ())[1:]:
            if (other := written(member)) != text:
                text, added = folded(text, other, pointers)
                if join_events:
                    text = with_events_once(text, [fact for fact, rivals in added if rivals])
                additions += [(member, addition) for addition in added]
        if forest.tag[record] == "INDI" and record in groups.members:
            text = _without_alias(text, xrefs[record])
            if record in nameless and any(one not in nameless for one in groups.members[record]):
                text = with_names_last(text, forest.text[record].split("\n"))
        texts.append(f"0 @{xrefs[record]}@{text[1:]}\n" if xrefs[record] else f"{text}\n")
    for document, name in zip(documents[1:], names[1:], strict=True):
        note = header_note(document, documents[0], name, free.take("HEAD1"))
        # The first tree may be the result of an earlier merge with this one.
        if XREF.sub("0 ", note).replace("\n1 CONC ", "").rstrip("\n") not in forest.text:
            texts.append(note)
    whole = "".join([*texts, "0 TRLR\n"])
    # GEDCOM 7 has no CONC, and no limit on a line.
    return Assembled(whole if documents[0].is_seventh else with_short_lines(whole), xrefs, additions, kept)
