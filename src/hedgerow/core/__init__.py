"""The data model and the code that every task shares."""

lazy from hedgerow.core import errors, operators, transforms

__all__ = ["errors", "operators", "transforms"]
