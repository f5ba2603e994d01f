"""Listing, opening and closing files."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from byname.web.access import UPLOAD_PATH
from byname.web.api.shapes import Text, TheRuns, TheWorkspace
from byname.web.dropped import bare_name, read_dropped

router = APIRouter(prefix=UPLOAD_PATH, tags=["Files"])

_BYTES = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string"}}}}


class OpenFile(BaseModel):
    source: str = Field(description="The name by which results and requests refer to the file.")
    label: str = Field(description="The same without its folder, where that is unambiguous.")
    records: int
    dropped: bool
    linkable: bool = Field(description="False for a file that is open through a saved index.")
    columns: dict[str, list[str]] = Field(description="The headers that each field of a table was read from.")
    notes: list[str]


class OpenFiles(BaseModel):
    sources: list[OpenFile]
    notes: list[str]
    upload_bytes: int = Field(description="The size of the largest file that can be sent.")


@router.get("", summary="List the open files")
def list_sources(request: Request, workspace: TheWorkspace) -> OpenFiles:
    shelf = workspace.shelf
    namesakes = Counter(Path(source).name for source in shelf.sources)
    files = [
        OpenFile(
            source=source,
            label=Path(source).name if namesakes[Path(source).name] == 1 else source,
            records=size,
            dropped=source in shelf.dropped,
            linkable=(records := shelf.records.get(source)) is not None,
            columns={} if records is None else records.columns,
            notes=[] if records is None else records.notes,
        )
        for source, size in shelf.sources.items()
    ]
    return OpenFiles(sources=files, notes=workspace.notes, upload_bytes=request.app.state.access.upload_bytes)


@router.post("", status_code=201, summary="Open a file", openapi_extra={"requestBody": _BYTES})
async def add_source(
    request: Request,
    workspace: TheWorkspace,
    name: Annotated[Text, Query(description="The file's name. Its extension gives the format.")],
    given: Annotated[Text | None, Query(description="The header of the given names.")] = None,
    surname: Annotated[Text | None, Query(description="The header of the surnames.")] = None,
    whole_name: Annotated[Text | None, Query(description="The header of whole names.")] = None,
) -> OpenFiles:
    """The body is the file itself. Its records are held in memory, and no copy stays on the disk.

    If no column of a table is recognized as a name, the error also lists the table's `headers`.
    """
    chosen = {"given": given, "surname": surname, "name": whole_name}
    label, columns = bare_name(name), {field: header for field, header in chosen.items() if header}
    records = await run_in_threadpool(read_dropped, label, await request.body(), columns)
    await run_in_threadpool(workspace.add, label, records)
    return list_sources(request, workspace)


@router.delete("", summary="Close a file")
def close_source(request: Request, workspace: TheWorkspace, runs: TheRuns, source: str) -> OpenFiles:
    """The runs that use it are forgotten. The file and the decisions on it stay as they are."""
    workspace.close(source)
    for run in runs.listed():
        if source in run.sources:
            runs.forget(run)
    return list_sources(request, workspace)
