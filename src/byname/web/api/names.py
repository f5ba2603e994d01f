"""Exploring a name, and changing the user's catalog."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from byname import catalog
from byname.web.api.shapes import Text, TheWorkspace
from byname.web.explorer import explore

router = APIRouter(prefix="/api", tags=["Names"])

NameField = Literal["given", "surname"]


class NameVariant(BaseModel):
    variant: str
    kind: str
    weight: float
    count: int = Field(description="How many records of the open files bear it.")
    regions: list[str] = Field(description="The regions whose catalogs list it.")


class ExploredName(BaseModel):
    name: str
    field: NameField
    count: int
    variants: list[NameVariant]
    near: list[NameVariant] = Field(description="Names in the open files that only a broad search reaches.")
    split: list[str] = Field(description="The names that the user's catalog keeps apart from this one.")
    catalog: str = Field(description="The file that joins and splits are saved in.")


class Change(BaseModel):
    name: Text
    variant: Text
    field: NameField


class Saved(BaseModel):
    catalog: str
    changed: bool = Field(description="False if the catalog said so already.")


@router.get("/variants", summary="List a name's variants", response_model=ExploredName)
def name_variants(
    workspace: TheWorkspace,
    name: Annotated[Text, Query(description="One given name or surname.", examples=["Margaret"])],
    field: Annotated[NameField | None, Query(description="By default the likelier one.")] = None,
    region: Annotated[Text | None, Query(description="A region or a place to read the name in.")] = None,
) -> dict[str, Any]:
    found = explore(workspace, name, field, region)
    return {
        "name": name.strip(),
        "field": found.field,
        "count": found.bearers,
        "variants": found.variants.to_dicts(),
        "near": found.near.to_dicts(),
        "split": found.split,
        "catalog": str(catalog.own_path().absolute()),
    }


@router.post("/catalog/{action}", summary="Join or split two names")
def change_catalog(action: Literal["join", "split"], change: Change) -> Saved:
    """Saved in the user's catalog, which every later search, link and command follows."""
    edit = catalog.join if action == "join" else catalog.split
    added = edit(change.variant, change.name, field=change.field)
    return Saved(catalog=str(catalog.own_path().absolute()), changed=bool(added))
