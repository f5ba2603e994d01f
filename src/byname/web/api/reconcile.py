"""The routes of the Reconciliation Service API, by which OpenRefine matches a column to the files.

A candidate's id is `source:id`, or `source:id:role`. Its score is its weight, and its features are the weight's
terms. Several values of a property are alternatives, of which 24 combinations are tried. A date or sex that cannot
be read is passed over, and a query whose type is not a person finds no one.
"""

import html
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Request
from fastapi import Query as Parameter
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, TypeAdapter

from byname.errors import BynameError
from byname.names.normalize import fold
from byname.web import limits
from byname.web.access import RECONCILE_PATH
from byname.web.api.shapes import TheWorkspace
from byname.web.limits import Text
from byname.web.matches import search_so_far
from byname.web.reconciliation import (
    PERSON,
    PROPERTIES,
    Query,
    Reference,
    candidates,
    check_property,
    description,
    entity,
    values_of,
)
from byname.web.workspace import NotFoundError, Snapshot

router = APIRouter(prefix=RECONCILE_PATH, tags=["Reconciliation"])

Json = dict[str, Any]
Cursor = Annotated[int, Parameter(ge=0, le=limits.RESULTS, description="How many suggestions to skip.")]
SUGGESTIONS = 10
_LISTED = {pid: {"id": pid, "name": name} for pid, (name, _) in PROPERTIES.items()}

_BATCH = TypeAdapter(dict[str, Query])
_QUERIES = 'A JSON object of queries, as in `{"q0": {"query": "Peggy Barns"}}`.'
_EXTEND = 'A JSON object of `ids` and `properties`, as in `{"ids": [], "properties": [{"id": "sex"}]}`.'
_CARD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{name}</title>
<link rel="stylesheet" href="/static/css/card.css">
<h1>{name}</h1><p>{description}</p></html>
"""


class Extension(BaseModel):
    ids: list[str]
    properties: list[Reference]


def _manifest(request: Request) -> Json:
    endpoint = str(request.base_url).rstrip("/") + RECONCILE_PATH
    card = f"{endpoint}/record?id="

    def service(path: str) -> Json:
        return {"service_url": endpoint, "service_path": path}

    manifest = {
        "versions": ["0.2"],
        "name": "byname",
        "serviceVersion": version("byname"),
        "documentation": f"{request.base_url}docs",
        "identifierSpace": card,
        "schemaSpace": "https://schema.org/Person",
        "defaultTypes": [PERSON],
        "batchSize": limits.BATCH_QUERIES,
        "view": {"url": card + "{{id}}"},
        "preview": {"url": card + "{{id}}", "width": 420, "height": 130},
        "suggest": {"entity": service("/suggest/entity"), "property": service("/suggest/property")},
        "extend": {"propose_properties": service("/properties")},
    }
    key = {"authentication": {"type": "apiKey", "name": "token", "in": "query"}}
    return manifest | key if request.app.state.access.token else manifest


def _check_size(count: int, most: int, things: str) -> None:
    if count > most:
        raise HTTPException(413, f"A request may hold {most:,} {things}, and this has {count:,}. Send fewer.")


def _extended(snapshot: Snapshot, asked: Extension) -> Json:
    _check_size(len(asked.ids), limits.RESULTS, "ids")
    pids = list(dict.fromkeys(check_property(one.id) for one in asked.properties))

    def cells(record: Json | None, pid: str) -> list[Json]:
        values = values_of(record, pid) if record else []
        return [{"int" if isinstance(value, int) else "str": value} for value in values]

    records = {wanted: snapshot.person(wanted) for wanted in asked.ids}
    return {
        "meta": [_LISTED[pid] for pid in pids],
        "rows": {key: {pid: cells(record, pid) for pid in pids} for key, record in records.items()},
    }


@router.get("", summary="Get the manifest, or reconcile")
def reconcile(
    request: Request,
    workspace: TheWorkspace,
    queries: Annotated[str | None, Parameter(description=_QUERIES)] = None,
    extend: Annotated[str | None, Parameter(description=_EXTEND)] = None,
) -> Json:
    """Without parameters this is the service's manifest. It is the address to give to OpenRefine."""
    snapshot = workspace.snapshot
    if extend is not None:
        return _extended(snapshot, Extension.model_validate_json(extend))
    if queries is None:
        return _manifest(request)
    batch = _BATCH.validate_json(queries)
    _check_size(len(batch), limits.BATCH_QUERIES, "queries")
    return {key: {"result": found} for key, found in candidates(snapshot, batch).items()}


@router.post("", summary="Reconcile a batch, or fetch cells of matched records")
def reconcile_form(
    request: Request,
    workspace: TheWorkspace,
    queries: Annotated[str | None, Form(description=_QUERIES)] = None,
    extend: Annotated[str | None, Form(description=_EXTEND)] = None,
) -> Json:
    if queries is None and extend is None:
        raise BynameError("The form has neither queries nor extend. Send one of them, URL-encoded.")
    return reconcile(request, workspace, queries, extend)


@router.get("/suggest/entity", summary="Complete a person's name")
def suggest_entity(workspace: TheWorkspace, prefix: Text = "", cursor: Cursor = 0) -> Json:
    snapshot = workspace.snapshot
    index, records = snapshot.searchable(), []
    if record := snapshot.person(prefix):
        records = [record]
    else:
        # What has been typed so far may be no name yet, as "Mrs" is not.
        with suppress(BynameError):
            top = cursor + SUGGESTIONS
            records = search_so_far(index, prefix, unfinished=True, breadth="normal", top=top)[0].to_dicts()
    return {"result": [entity(record) | {"notable": [PERSON]} for record in records[cursor:]]}


@router.get("/suggest/property", summary="Complete the name of a property")
async def suggest_property(prefix: Text = "", cursor: Cursor = 0) -> Json:
    listed = _LISTED.values()
    return {
        "result": [one for one in listed if any(fold(prefix) in fold(text) for text in one.values())][cursor:]
    }


@router.get("/properties", summary="List the cells that can be fetched")
async def propose_properties(limit: Annotated[int, Parameter(ge=1)] = len(PROPERTIES)) -> Json:
    listed = list(_LISTED.values())
    return {"type": PERSON["id"], "limit": limit, "properties": listed[:limit]}


@router.get("/record", summary="Show a record as a small page", response_class=HTMLResponse)
def record_card(workspace: TheWorkspace, wanted: Annotated[str, Parameter(alias="id")]) -> str:
    if (record := workspace.snapshot.person(wanted)) is None:
        raise NotFoundError("No open file has a record with this id. Open its file under the same name.")
    return _CARD.format(
        name=html.escape(entity(record)["name"]), description=html.escape(description(record))
    )
