"""The local web page, its JSON API and the reconciliation service. They need the `web` extra."""

from byname.web.access import Access
from byname.web.app import create_app
from byname.web.workspace import Workspace

__all__ = ["Access", "Workspace", "create_app"]
