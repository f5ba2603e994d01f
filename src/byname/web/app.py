"""The application: the routes, the page's files, and errors as sentences."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError

from byname.errors import BynameError
from byname.web.access import Access, Guard
from byname.web.api import names, pairs, reconcile, runs, search, sources
from byname.web.api.shapes import Problem
from byname.web.dropped import ColumnsNeededError
from byname.web.runs import Runs
from byname.web.workspace import NotFoundError, Workspace

STATIC = Path(__file__).parent / "static"

# Windows takes these types from its registry, where other programs often set them wrong.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


async def _as_sentence(_request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError | ValidationError):
        first = error.errors()[0]
        where = ".".join(str(part) for part in first["loc"][isinstance(error, RequestValidationError) :])
        return JSONResponse({"detail": f"{where or 'The request'}: {first['msg']}. See /docs."}, 422)
    if isinstance(error, ColumnsNeededError):
        return JSONResponse({"detail": str(error), "headers": error.headers}, 400)
    if isinstance(error, BynameError):
        return JSONResponse({"detail": str(error)}, 404 if isinstance(error, NotFoundError) else 400)
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return JSONResponse({"detail": f"{where}{error.strerror}. Check the path and the disk."}, 500)
    return JSONResponse(
        {"detail": "This is a fault in byname. The window that started it has the details."}, 500
    )


def create_app(workspace: Workspace, access: Access | None = None) -> FastAPI:
    """The page and the API over a workspace. By default they answer only to this computer's own names."""
    app = FastAPI(
        title="byname",
        summary="Find the same person in historical records, however the name was written.",
        version=version("byname"),
        # FastAPI's own pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Problem, "description": "The request cannot be met."}},
    )
    app.state.workspace, app.state.runs, app.state.access = workspace, Runs(workspace), access or Access()
    app.add_middleware(Guard, access=app.state.access)
    for kind in (BynameError, RequestValidationError, ValidationError, OSError, Exception):
        app.add_exception_handler(kind, _as_sentence)
    # Look-ups are short and mostly Python. Threads that fight over the interpreter do half as many a second.
    lookups = asyncio.Lock()

    async def in_turn() -> AsyncIterator[None]:
        async with lookups:
            yield

    for routes in (search, names, reconcile):
        app.include_router(routes.router, dependencies=[Depends(in_turn, scope="function")])
    for routes in (sources, runs, pairs):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(STATIC / "docs.html")

    return app
