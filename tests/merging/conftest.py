"""A reader of GEDCOM that shares no code with the product's merging, to check what that writes."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import pytest

import byname
from byname.records.gedcom.decoding import read_bytes, to_utf8

SINGLE = {"SEX", "CHAN", "CREA", "RIN", "RFN", "AFN", "RESN", "NCHI", "QUAY", "MAP"}


@dataclass
class Node:
    tag: str
    value: str
    xref: str | None = None
    children: list = field(default_factory=list)

    @property
    def target(self):
        return self.value[1:-1] if re.fullmatch("@[^@#][^@]*@", self.value) else None

    def values(self, path):
        """The values at a path such as "BIRT.DATE"."""
        tag, _, rest = path.partition(".")
        found = [child for child in self.children if child.tag == tag]
        return [value for child in found for value in (child.values(rest) if rest else [child.value])]

    def walk(self, above=()):
        yield above, self
        for child in self.children:
            yield from child.walk((*above, self))


def parsed(text):
    stack = [(-1, Node("", ""))]
    for line in text.lstrip("\ufeff").split("\n"):
        if found := re.fullmatch(r"\s*(\d+) +(?:@([^@]+)@ +)?([A-Z_][A-Za-z0-9_]*)(?: (.*))?", line):
            level, xref, tag, value = int(found[1]), found[2], found[3], found[4] or ""
            while stack[-1][0] >= level:
                stack.pop()
            if tag in ("CONC", "CONT"):
                stack[-1][1].value += "\n" * (tag == "CONT") + value
            else:
                stack[-1][1].children.append(node := Node(tag, value, xref))
                stack.append((level, node))
    for _, node in stack[0][1].walk():
        node.value = "\n".join(line.rstrip() for line in node.value.split("\n"))
    return stack[0][1].children


class Checker:
    parsed = staticmethod(parsed)

    def records(self, path):
        return parsed(to_utf8(read_bytes(path), []).decode())

    def dangling(self, records):
        known = {"VOID", None, *(record.xref for record in records)}
        return {node.target for record in records for _, node in record.walk()} - known

    def body(self, records, missing=()):
        """The records but for the header, with each link to a `missing` record as a merge writes it."""
        for _, node in (found for record in records for found in record.walk()):
            if node.target in missing and node.tag not in ("SOUR", "REPO", "NOTE", "SNOTE", "OBJE", "SUBM"):
                node.tag, node.value = "_LOST", f"{node.tag} {node.target}"
        return [record for record in records if record.tag != "HEAD" and record.xref not in missing]

    def statements(self, records, ids=None):
        """Every line with those above it. A person goes by their id in the result, any other record by its kind."""
        kinds = {record.xref: record.tag for record in records}
        ids = ids or {}

        def name(xref):
            return (
                ids.get(xref, xref)
                if kinds.get(xref) == "INDI"
                else kinds.get(xref, "").replace("SNOTE", "NOTE")
            )

        def said(node):
            words = re.findall(r"[^\W_]+", "" if node.value == "Y" else node.value.casefold())
            text = name(node.target) if node.target else " ".join(word.lstrip("0") for word in words)
            return node.tag.replace("SNOTE", "NOTE"), text

        found = set()
        for record in records:
            for above, node in record.walk() if record.tag not in ("HEAD", "TRLR") else ():
                if (not node.target or node.target in kinds) and said(node) != ("SEX", "u"):
                    found.add((record.xref and name(record.xref), *map(said, (*above, node))))
        return found

    def lost(self, paths, merged):
        """What the inputs say and the result does not. Every pointer must resolve, and every xref be its own."""
        result = parsed(merged.text)
        xrefs = [record.xref for record in result if record.xref]
        assert len(xrefs) == len(set(xrefs))
        assert not self.dangling(result)
        ids = defaultdict(dict)
        people = merged.report.filter(merged.report["change"].is_in(["folded", "new person"]))
        for source, was, now in people["source", "source_id", "id"].rows():
            ids[source][was] = now
        stated, doubled = set(), 0
        for path in paths:
            records = self.records(path)
            doubled += self.doubled(records)
            stated |= self.statements(self.body(records, self.dangling(records)), ids[str(path)])
        assert self.doubled(result) <= doubled
        kept = self.statements(result)
        restated = defaultdict(str)
        for xref, _, *lines in kept:
            if lines and (lines[-1][0] in ("REFN", "FACT") or " also given as " in lines[-1][1]):
                restated[xref] += f" {lines[-1][1]} "
        return {
            (xref, *lines)
            for xref, *lines in stated - kept
            if SINGLE.isdisjoint(tag for tag, _ in lines) or lines[-1][1] not in restated[xref]
        }

    def doubled(self, records):
        """How many lines stand beside another of their tag, where the standard allows one."""
        tags = [node.tag for node in records if node.tag in SINGLE or node.tag in ("TIME", "NICK")]
        return (
            len(tags) - len(set(tags)) + sum(self.doubled(node.children) for node in records if node.children)
        )


@pytest.fixture
def check():
    return Checker()


@pytest.fixture
def tree(tmp_path):
    """Save a tree of the given lines, which are separated by "|"."""

    def save(name, body, version="5.5.1"):
        path = tmp_path / f"{name}.ged"
        text = f"0 HEAD|1 GEDC|2 VERS {version}|{'1 CHAR UTF-8|' * (version < '7')}{body}|0 TRLR|"
        path.write_bytes(text.replace("|", "\n").encode())
        return path

    return save


@pytest.fixture
def decided(tmp_path, check):
    """Merge trees, folding the pairs of ids that are given and no others. Gives the result and its records by id."""

    def merge(paths, *pairs):
        verdicts = tmp_path / "verdicts.csv"
        verdicts.unlink(missing_ok=True)
        for one, other in map(str.split, pairs):
            byname.decide(verdicts, (str(paths[0]), one), (str(paths[-1]), other), "same")
        merged = byname.merge(paths, threshold=None, decisions=verdicts if pairs else None)
        return merged, {record.xref: record for record in parsed(merged.text)}

    return merge
