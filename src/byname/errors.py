"""The error that users see."""

import importlib
from types import ModuleType


class BynameError(ValueError):
    """Bad input or a bad request. The message names the file, the cause and the remedy."""


def import_extra(module: str, *, extra: str) -> ModuleType:
    """Import a module that only one of the package's extras installs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise BynameError(
            f'This needs {error.name}, which is not installed. Run: pip install "byname[{extra}]"'
        ) from None
