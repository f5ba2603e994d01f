"""What several routes take and give."""

from typing import Annotated, Literal

import polars as pl
from fastapi import Depends, Request, Response
from pydantic import BaseModel, Field, StringConstraints

from byname.records import to_csv, to_xlsx
from byname.web import limits
from byname.web.runs import Runs
from byname.web.workspace import Workspace

Text = Annotated[str, StringConstraints(max_length=limits.TEXT_CHARACTERS)]
Format = Literal["csv", "xlsx"]
_MEDIA = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


async def _runs(request: Request) -> Runs:
    runs: Runs = request.app.state.runs
    return runs


TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheRuns = Annotated[Runs, Depends(_runs)]


class Problem(BaseModel):
    """Every refusal and error."""

    detail: str = Field(description="What is wrong, and what to do.")


class Person(BaseModel):
    """A record. Dates and places are as the file has them."""

    id: str
    source: str
    name: str | None
    sex: str | None
    birth_year: int | None
    birth_date: str | None
    birth_place: str | None
    death_year: int | None
    death_date: str | None
    death_place: str | None
    father: str | None
    mother: str | None
    spouse: str | None
    marriage_date: str | None
    marriage_place: str | None
    event_date: str | None
    event_place: str | None


class Term(BaseModel):
    """One piece of evidence."""

    comparison: str
    agreement: str
    left: str | None = Field(description="For names: the piece of the query, or of the left record.")
    right: str | None
    weight: float = Field(description="In bits: each doubles the odds that the two are one person.")


def download(table: pl.DataFrame, stem: str, form: Format) -> Response:
    """A file for a spreadsheet. `stem` is never the user's text."""
    data = to_xlsx(table) if form == "xlsx" else to_csv(table, mark=True)
    headers = {"Content-Disposition": f'attachment; filename="byname-{stem}.{form}"'}
    return Response(data, headers=headers, media_type=_MEDIA[form])
