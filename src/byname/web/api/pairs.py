"""Reviewing the pairs of a run."""

from typing import Annotated, Any, Literal

import polars as pl
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from byname.linkage.decisions import SIDES, UNDECIDED
from byname.linkage.tables import MENTION
from byname.web import limits
from byname.web.api.shapes import Described, Person, Term, TheRuns
from byname.web.limits import Text
from byname.web.review import Review, View
from byname.web.whole import Json, described, unread_cells

router = APIRouter(prefix="/api/runs/{run}/pairs", tags=["Review"])

Decision = Literal["same", "different", "undecided"]
Number = Annotated[int, Field(ge=-1, lt=1 << 31)]


class Pair(BaseModel):
    number: int
    left_id: str
    right_id: str
    probability: float = Field(description="As the run found it.")
    weight: float
    status: str = Field(description="What the run, and the decisions since, make of the pair.")
    decision: Decision = Field(description="What the decisions file says now.")
    left_name: str | None
    right_name: str | None
    left_birth_year: int | None
    right_birth_year: int | None
    left_source: str
    right_source: str
    left_role: str
    right_role: str


class Window(BaseModel):
    view: View = "all"
    words: Text = Field("", description="Parts of either record's name, or its id.")
    after: Number = Field(-1, description="The last number already seen.")
    around: Number | None = Field(None, description="Instead, give the page that this number falls on.")
    page: Number | None = Field(None, description="Instead, give this page, from 0.")
    top: int = Field(100, ge=1, le=limits.RESULTS, description="The size of a page.")


class Pairs(BaseModel):
    pairs: list[Pair]
    offset: int = Field(description="How many pairs of the list come before these.")
    total: int
    more: bool
    undecided: int | None = Field(
        description="The list's first undecided pair from `around` on, or else before it."
    )
    counts: dict[View, int]
    summary: str
    notes: list[str]


class PairedRecord(Person, Described):
    household: str | None
    other: dict[str, str] = Field(description="The cells of a table that were not read as any field.")


class Rival(Pair):
    left: Described
    right: Described


class PairInFull(Pair):
    left: PairedRecord
    right: PairedRecord
    terms: list[Term]
    rivals: list[Rival] = Field(description="Other pairs that hold either record, likeliest first.")


class Verdict(BaseModel):
    decision: Decision
    expected: Decision | None = Field(
        None, description="Refuse, with 409, if the pair has any other decision."
    )


class Recorded(BaseModel):
    decision: Decision
    was: Decision
    counts: dict[View, int]


def _with_records(review: Review, pairs: list[Json]) -> list[Json]:
    """The first pair's records are whole."""
    for side, records in review.files.items():
        rows = [pair[f"{side}_row"] for pair in pairs]
        mentions = records.chosen.gather(rows).to_list()
        for pair, record in zip(pairs, described(records, mentions), strict=True):
            pair[side] = record
        whole = {"other": unread_cells(records, mentions[0])} | pairs[0][side]
        pairs[0][side] = records.people.row(rows[0], named=True) | whole
    return pairs


@router.get("", summary="List pairs, likeliest first", response_model=Pairs)
def list_pairs(run: str, runs: TheRuns, window: Annotated[Window, Query()]) -> dict[str, Any]:
    """`doubtful` are the undecided near misses, ties and less certain links."""
    review = runs.get(run).review()
    standing, top = review.standing(), window.top
    listed = review.listed(standing, window.view, window.words)
    number = pl.col("number").cast(pl.Int64)
    start = window.after + 1 if window.around is None else window.around
    offset = len(listed.filter(number < start))
    if window.page is not None or window.around is not None:
        page = offset // top if window.page is None else window.page
        offset = max(min(page, (len(listed) - 1) // top), 0) * top
    undecided = listed.filter(decision=UNDECIDED).select(
        pl.coalesce(number.filter(number >= start).first(), number.first())
    )
    return {
        "pairs": review.shown(listed.slice(offset, top)).to_dicts(),
        "offset": offset,
        "total": len(listed),
        "more": offset + top < len(listed),
        "undecided": undecided.item(),
        "counts": standing.counts(),
        "summary": standing.summary(),
        "notes": review.decisions.notes(review.found.summary.notes),
    }


@router.get("/{number}", summary="Get a pair's records, evidence and rivals", response_model=PairInFull)
def get_pair(run: str, number: int, runs: TheRuns) -> dict[str, Any]:
    review = runs.get(run).review()
    standing = review.standing()
    pair = review.pair(standing, number)
    pair, *rivals = _with_records(review, [pair, *review.shown(review.rivals(standing, pair)).to_dicts()])
    records = (tuple(pair[side][key] for key in MENTION) for side in SIDES)
    return pair | {"terms": review.found.explain(*records).to_dicts(), "rivals": rivals}


@router.put("/{number}/decision", summary="Decide a pair", response_model=Recorded)
def decide_pair(run: str, number: int, verdict: Verdict, runs: TheRuns) -> dict[str, Any]:
    """The decision is on the disk before this answers. `undecided` takes one back."""
    review = runs.get(run).review()
    was = review.decide(number, verdict.decision, verdict.expected)
    return {"decision": verdict.decision, "was": was, "counts": review.standing().counts()}
