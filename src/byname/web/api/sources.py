"""Listing, opening, setting up and closing files."""

from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from byname.files import file_name
from byname.web.access import UPLOAD_PATH
from byname.web.api.shapes import Described, TheRuns, TheWorkspace
from byname.web.limits import Text
from byname.web.originals import Settings, bare_name
from byname.web.preview import PARTS, ROLES, preview
from byname.web.remedies import for_the_page
from byname.web.runs import Runs
from byname.web.workspace import Snapshot

router = APIRouter(prefix=UPLOAD_PATH, tags=["Files"])

_BYTES = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


class OpenFile(BaseModel):
    source: str = Field(description="The name by which results and requests refer to the file.")
    label: str = Field(description="The same without its folder, where that is unambiguous.")
    records: int = Field(description="The people that its entries are about.")
    mentions: int = Field(description="Those, and everyone else who is named.")
    dropped: bool
    linkable: bool = Field(description="False for a file that is open through a saved index.")
    has_preview: bool
    columns: dict[str, list[str]] = Field(description="The headers that each field of a table was read from.")
    notes: list[str]


class Waiting(BaseModel):
    source: str
    problem: str


class OpenFiles(BaseModel):
    sources: list[OpenFile]
    waiting: list[Waiting] = Field(description="Dropped tables that need settings before they can be opened.")
    missing: list[str] = Field(description="Files that were dropped before byname last stopped.")
    notes: list[str]
    upload_bytes: int = Field(description="The size of the largest file that can be sent.")


class Column(BaseModel):
    header: str
    role: str
    part: str | None = Field(
        description="With the role it makes the field, as in groom_surname; null if unread."
    )
    cells: list[str | None]


class Preview(BaseModel):
    settings: Settings
    is_tree: bool
    sheets: list[str]
    lines: list[str] = Field(description="The top of the file.")
    rows: int
    columns: list[Column]
    people: list[Described] = Field(description="The first few, as they would be read.")
    notes: list[str]
    problem: str | None = Field(None, description="Why the table cannot be read so.")
    roles: list[str] = Field(description="Some of the roles that a column can have.")
    parts: list[str]


class TableOrder(BaseModel):
    source: str
    settings: Settings | None = Field(None, description="By default those that the table has now.")

    def chosen(self, snapshot: Snapshot) -> Settings:
        return self.settings or snapshot.reading(self.source).settings


def _forget_runs(runs: Runs, source: str) -> None:
    for run in runs.listed():
        if source in run.sources:
            runs.forget(run)


@router.get("", summary="List the open files")
def list_sources(request: Request, workspace: TheWorkspace) -> OpenFiles:
    snapshot = workspace.snapshot
    namesakes = Counter(map(file_name, snapshot.sources))
    files = [
        OpenFile(
            source=source,
            label=file_name(source) if namesakes[file_name(source)] == 1 else source,
            linkable=(records := snapshot.records.get(source)) is not None,
            records=size if records is None else len(records),
            mentions=size,
            dropped=source in snapshot.dropped,
            has_preview=source in snapshot.readings,
            columns={} if records is None else records.columns,
            notes=[
                for_the_page(note).removeprefix(f"{source}: ") for note in (records.notes if records else ())
            ],
        )
        for source, size in snapshot.sources.items()
    ]
    return OpenFiles(
        sources=files,
        waiting=[
            Waiting(source=name, problem=one.problem)
            for name, one in snapshot.readings.items()
            if one.problem
        ],
        missing=workspace.missing(),
        notes=workspace.notes,
        upload_bytes=request.app.state.access.upload_bytes,
    )


@router.post("", status_code=201, summary="Open a file", openapi_extra={"requestBody": _BYTES})
async def add_source(
    request: Request,
    workspace: TheWorkspace,
    name: Annotated[Text, Query(description="The file's name. Its extension gives the format.")],
    given: Annotated[Text | None, Query(description="The header of the given names.")] = None,
    surname: Annotated[Text | None, Query(description="The header of the surnames.")] = None,
    whole_name: Annotated[Text | None, Query(description="The header of whole names.")] = None,
) -> OpenFiles:
    """The body is the file itself. It is held in memory, and no copy stays on the disk.

    If a table needs settings, the error names it as `waiting` and lists its `headers`. Each sheet of a workbook
    is a source of its own.
    """
    chosen = {"given": given, "surname": surname, "name": whole_name}
    columns: dict[str, list[int | str]] = {field: [header] for field, header in chosen.items() if header}
    await run_in_threadpool(workspace.drop, bare_name(name), await request.body(), columns)
    return list_sources(request, workspace)


@router.post("/preview", summary="Try settings on a file", response_model=Preview)
def preview_table(order: TableOrder, workspace: TheWorkspace) -> dict[str, Any]:
    """Nothing changes. The table may be open or waiting."""
    snapshot = workspace.snapshot
    original, settings = snapshot.reading(order.source).original, order.chosen(snapshot)
    return preview(original, settings) | {
        "settings": settings,
        "is_tree": original.is_tree,
        "sheets": original.sheets,
        "roles": ROLES,
        "parts": PARTS,
    }


@router.put("/settings", summary="Open a file with these settings, and remember them")
def set_up_table(order: TableOrder, request: Request, workspace: TheWorkspace, runs: TheRuns) -> OpenFiles:
    """The same file is read so whenever it is opened again. The runs that use it are forgotten."""
    _forget_runs(runs, workspace.set_up(order.source, order.chosen(workspace.snapshot)))
    return list_sources(request, workspace)


@router.delete("", summary="Close a file")
def close_source(request: Request, workspace: TheWorkspace, runs: TheRuns, source: str) -> OpenFiles:
    """The runs that use it are forgotten. The file and the decisions on it stay as they are."""
    workspace.close(source)
    _forget_runs(runs, source)
    return list_sources(request, workspace)
