"""The import of a library that only a conversion needs."""

import importlib
from types import ModuleType

from hedgerow.core.errors import MissingExtraError


def import_library(name: str) -> ModuleType:
    """Import the top-level module `name`, or raise `MissingExtraError` that says whether it is absent or broken."""
    package = name.replace("_", "-")
    try:
        return importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            raise MissingExtraError(f"This conversion needs {package}. Run: pip install {package}") from None
        cause = f"{type(error).__name__}: {error}"
        raise MissingExtraError(f"{package} is installed, but importing it failed with {cause}") from error
