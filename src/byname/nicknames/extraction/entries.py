"""Cutting text and HTML into entries, so that no match runs from one person's words into another's."""

import re
import unicodedata
from html.parser import HTMLParser

# A line at least this long that stops in mid-sentence was wrapped there, and goes on in the next.
WRAPPED_AT = 55
_BULLET = re.compile(r"\s*(?:[-*•>#]|\d+[.)])\s")
# Tabs and bars divide cells, dots stand for what a search engine left out, and a greeting opens an entry.
_BREAK = re.compile(r"[\t|•·]|(?<=[.!?]) (?=(?:Hi|Hello|Hey|Hola|Olá|Ciao|Salut|Bonjour|Hallo|Привет)\b)")
_OMISSION = re.compile(r"\.\.\.|…")
_INLINE = {"a", "abbr", "b", "cite", "em", "font", "i", "mark", "q", "small", "span", "strong", "u"}
_UNREAD = {"script", "style", "sup", "template"}


def entries(text: str) -> list[str]:
    """The stretches of a text that can be taken for one speaker's, each on one line with single spaces."""
    paragraphs: list[list[str]] = []
    last = ""
    for line in unicodedata.normalize("NFC", text).splitlines():
        if _continues(last, line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
        last = line.rstrip()
    pieces = (piece for lines in paragraphs for piece in _BREAK.split(" ".join(lines)))
    return [entry for piece in pieces if (entry := " ".join(piece.split()))]


def snippet_text(snippet: str) -> str:
    """A search result's snippet, with a break wherever the engine left something out."""
    return _OMISSION.sub("\n\n", snippet)


def _continues(last: str, line: str) -> bool:
    if not last or not line.strip() or _BULLET.match(line) or "\t" in last:
        return False
    unfinished = len(last) >= WRAPPED_AT and last[-1] not in ".!?"
    return line.lstrip()[0].islower() or last.endswith(",") or unfinished


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._unread: str | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _UNREAD:
            self._unread = self._unread or tag
        elif tag not in _INLINE:
            self.parts.append("\n\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unread:
            self._unread = None
        elif tag not in _INLINE:
            self.parts.append("\n\n")

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self.parts.append(re.sub(r"\s+", " ", data))


def page_text(html: str) -> str:
    """The words of a web page, with an empty line at the edge of every block."""
    page = _Page()
    page.feed(html)
    page.close()
    return "".join(page.parts)
