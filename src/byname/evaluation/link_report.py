"""A run for a paper's reader: who was linked, and all that it takes to link them again. One HTML page."""

import hashlib
import platform
import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from html import escape
from importlib.metadata import version
from pathlib import Path

import numpy as np
import polars as pl

from byname.catalog import own_path
from byname.evaluation.figures import ACCENT, FAINT, INK
from byname.evaluation.rates import link_rates
from byname.files import PathLike
from byname.linkage import Linkage
from byname.linkage.pool import sources_of
from byname.linkage.propensity import groups_of, traits_named, weights_for
from byname.linkage.tables import distinct_files, linked_records
from byname.pages import html_table, write_page
from byname.records import Records
from byname.records.own_columns import Keep

# A plot's room for names, for the scale from 0 to 1, and for each row, in pixels.
_NAMES, _SCALE, _ROW = 190, 480, 20
_NAME_CHARACTERS = 26
_LIBRARIES = ("polars", "numpy")
_PROBABILITIES = (0, 0.5, 0.8, 0.9, 0.95, 0.99, 0.999)


def write_link_report(
    found: Linkage,
    path: PathLike,
    *,
    by: Keep = None,
    command: str | None = None,
    settings: Mapping[str, object] | None = None,
    force: bool = False,
) -> None:
    """Write the link rates `by` some columns, with plots, and the version, inputs, settings and model of the run.

    `settings` are the options that the run was given. Any file among them is recorded with its checksum.
    """
    found = found.in_polars()
    sides = list(distinct_files(found).items())
    names = (Path(source).name for _, records in sides for source in sources_of(records))
    title = f"{'Links between' if len(sides) == 2 else 'Duplicates in'} {' and '.join(names)}"
    parts = [*_overview(found), *_rates(found, sides, by), *_record(found, sides, command, settings or {})]
    write_page(path, title, parts, force=force)


def _overview(found: Linkage) -> Iterator[str]:
    yield from (f"<p>{escape(line)}</p>" for line in str(found.summary).split("\n"))
    yield (
        "<p>The expected errors are the model's own. To measure them, label a sample from "
        "<code>byname link --sample</code> and give it to <code>byname evaluate links</code>.</p>"
    )
    if len(probability := found.links()["probability"]):
        counts = np.histogram(probability, [*_PROBABILITIES, np.inf])[0]
        names = [
            f"{low:g} to {high:g}" for low, high in zip(_PROBABILITIES, [*_PROBABILITIES[1:], 1], strict=True)
        ]
        shares = counts / len(probability)
        yield "<h2>Probabilities of the links</h2>"
        yield _plot(
            [f"{name} ({count:,})" for name, count in zip(names, counts, strict=True)],
            shares,
            shares * 0,
            shares,
            None,
            "The share of the links at each probability",
        )


def _rates(found: Linkage, sides: list[tuple[str, Records]], by: Keep) -> Iterator[str]:
    rates, traits = link_rates(found, by), traits_named(by, *(records for _, records in sides))
    for side, records in sides:
        linked = linked_records(found, side)
        overall = int(linked.sum()) / len(linked)
        yield f"<h2>Link rates in {escape(', '.join(sources_of(records)))}</h2>"
        yield (
            f"<p>{linked.sum():,} of {len(linked):,} records are linked: {overall:.1%}, the dashed line. A bar is a "
            "95% interval. A low rate may mean that the people are hard to link, or are not in the other records.</p>"
        )
        own = rates.filter(side=side)
        if linked.any() and len(own):
            yield _about_weights(weights_for(groups_of(records, traits), linked).drop_nulls(), own)
        for (column,), rows in own.group_by("column", maintain_order=True):
            yield f"<h3>By {escape(str(column).replace('_', ' '))}</h3>"
            rate, low, high = (rows[name].to_numpy() for name in ("rate", "rate_low", "rate_high"))
            yield _plot(
                rows["group"].to_list(),
                rate,
                low,
                high,
                overall,
                f"Link rates by {column}, as in the table below",
            )
            yield html_table(_readable(rows), "numbers")


def _about_weights(weights: pl.Series, rates: pl.DataFrame) -> str:
    values = weights.to_numpy()
    text = (
        "The weighted share is that under inverse-probability weights, from a logistic regression of being linked on "
        f"all the columns below. They run from {values.min():.2f} to {values.max():.2f}, and make the {len(values):,} "
        f"links worth {values.sum() ** 2 / (values**2).sum():,.0f} of equal weight. They do not correct for wrong "
        "links, nor for what these columns do not show."
    )
    if len(unseen := rates.filter(linked=0)):
        listed = "; ".join(
            f"{row[0]} {row[1]} ({row[2]:,})" for row in unseen["column", "group", "records"].rows()
        )
        text += f" No weight can stand for the groups without a link: {listed}."
    return f"<p>{escape(text)}</p>"


def _readable(rows: pl.DataFrame) -> pl.DataFrame:
    def percent(share: float | None) -> str:
        return "" if share is None else f"{share:.1%}"

    return pl.DataFrame(
        {
            "group": row["group"],
            **{name: f"{row[name]:,}" for name in ("records", "linked")},
            "rate": percent(row["rate"]),
            "interval": f"{percent(row['rate_low'])}\xa0to\xa0{percent(row['rate_high'])}",
            **{name: percent(row[name]) for name in ("share", "linked_share", "weighted_share")},
        }
        for row in rows.iter_rows(named=True)
    )


def _plot(
    names: list[str], values: np.ndarray, lows: np.ndarray, highs: np.ndarray, mark: float | None, title: str
) -> str:
    """A dot on a bar for each name, on a scale from 0 to 100%. As SVG, so that the report needs no extra."""
    bottom = _ROW * (len(names) + 0.5)

    def line(start: float, end: float, top: float, foot: float, style: str) -> str:
        x1, x2 = (_NAMES + _SCALE * share for share in (start, end))
        return f'<line x1="{x1:.1f}" x2="{x2:.1f}" y1="{top}" y2="{foot}" {style}/>'

    shapes = []
    for tick in np.linspace(0, 1, 6):
        shapes.append(line(tick, tick, 0, bottom, 'stroke="#e5e7eb"'))
        shapes.append(
            f'<text x="{_NAMES + _SCALE * tick:.0f}" y="{bottom + 15}" text-anchor="middle">{tick:.0%}</text>'
        )
    if mark is not None:
        shapes.append(line(mark, mark, 0, bottom, f'stroke="{INK}" stroke-dasharray="4 3"'))
    for number, (name, value, low, high) in enumerate(zip(names, values, lows, highs, strict=True)):
        y = _ROW * (number + 0.75)
        short = name if len(name) <= _NAME_CHARACTERS else f"{name[: _NAME_CHARACTERS - 1]}…"
        shapes.append(f'<text x="{_NAMES - 10}" y="{y + 4}" text-anchor="end">{escape(short)}</text>')
        shapes.append(line(low, high, y, y, f'stroke="{FAINT}" stroke-width="3"'))
        shapes.append(f'<circle cx="{_NAMES + _SCALE * value:.1f}" cy="{y}" r="4" fill="{ACCENT}"/>')
    width = _NAMES + _SCALE + 25
    return (
        f'<svg role="img" viewBox="0 0 {width} {bottom + 22}" style="max-width: {width}px" font-size="12" '
        f'fill="{INK}"><title>{escape(title)}</title>{"".join(shapes)}</svg>'
    )


def _file_row(use: str, path: PathLike) -> dict[str, str]:
    row = {"use": use, "file": str(path), "bytes": "", "SHA-256": "no file"}
    if Path(path).is_file():
        with Path(path).open("rb") as file:
            row |= {"SHA-256": hashlib.file_digest(file, "sha256").hexdigest(), "bytes": f"{file.tell():,}"}
    return row


def _record(
    found: Linkage, sides: list[tuple[str, Records]], command: str | None, settings: Mapping[str, object]
) -> Iterator[str]:
    yield "<h2>To repeat the run</h2>"
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    yield (
        f"<p>byname {version('byname')}, on Python {platform.python_version()} ({sys.platform}) with {libraries}. "
        f"Written on {datetime.now(UTC):%Y-%m-%d}.</p>"
    )
    if command:
        yield f'<pre style="white-space: pre-wrap">{escape(command)}</pre>'
    files = [_file_row("records", source) for _, records in sides for source in sources_of(records)]
    listed = {name: value if isinstance(value, list | tuple) else [value] for name, value in settings.items()}
    files += [
        _file_row(name, one) for name, values in listed.items() for one in values if isinstance(one, Path)
    ]
    files += [_file_row("own catalog", own_path())] if own_path().is_file() else []
    yield f'<h3>Inputs</h3><div style="overflow-wrap: anywhere">{html_table(pl.DataFrame(files))}</div>'
    if not own_path().is_file():
        yield "<p>The catalog is the shipped one, without changes.</p>"
    for _, records in sides:
        if read := "; ".join(f"{field} = {', '.join(headers)}" for field, headers in records.columns.items()):
            yield f"<p>{escape(', '.join(sources_of(records)))} was read as: {escape(read)}.</p>"
        yield from (f"<p><b>Note.</b> {escape(note)}</p>" for note in records.notes)
    if listed:
        texts = [
            ", ".join(str(one) for one in values if one is not None) or "none" for values in listed.values()
        ]
        yield "<h3>Settings</h3>" + html_table(pl.DataFrame({"setting": list(listed), "value": texts}))
    yield (
        "<h3>Model</h3><p>This is the model as it was fitted or given. Saved as a .json file, it can be passed to "
        f'<code>--model</code>.</p><details><summary>The model</summary><pre id="model" style="white-space: pre-wrap">'
        f"{escape(found.model.as_json(), quote=False)}</pre></details>"
    )
