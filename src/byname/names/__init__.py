"""Name text to pieces with roles."""

from byname.names.model import FIELD, OWNER, ROLE

__all__ = ["FIELD", "OWNER", "ROLE"]
