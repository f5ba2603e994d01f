"""Reports as HTML pages that need no other file."""

from collections.abc import Iterable
from html import escape

import polars as pl

from byname.files import PathLike, replacing

PAGES = (".html", ".htm")
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2a37 }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .8rem; border-bottom: 1px solid #e5e7eb; text-align: left }
.numbers td + td, .numbers th + th { text-align: right }
.winner { font-weight: bold }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 1rem 3rem }
figure { margin: 0 }
figcaption { font-size: .875rem; color: #4b5563 }
img { max-width: 100% }
summary { cursor: pointer }
"""


def write_page(path: PathLike, title: str, parts: Iterable[str], *, force: bool) -> None:
    """Write a page with this heading. `parts` are HTML."""
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body><h1>{escape(title)}</h1>",
        *parts,
        "</body></html>",
    ]
    with replacing(path, force=force) as draft:
        draft.write_text("\n".join(lines), encoding="utf-8")


def html_table(frame: pl.DataFrame, kind: str = "names", winners: Iterable[int] = ()) -> str:
    """A table of the frame's cells as text. `numbers` stand to the right, and the rows of `winners` are bold."""
    bold = set(winners)
    lines = [
        "<tr>" + "".join(f"<th>{escape(name.replace('_', ' '))}</th>" for name in frame.columns) + "</tr>"
    ]
    for number, row in enumerate(frame.cast(pl.String).iter_rows()):
        opening = '<tr class="winner">' if number in bold else "<tr>"
        lines.append(opening + "".join(f"<td>{escape(cell or '')}</td>" for cell in row) + "</tr>")
    return f'<table class="{kind}">{"".join(lines)}</table>'
