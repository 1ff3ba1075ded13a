"""The notice that a method ignores weights or directions that the data has."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import cast

import numpy as np

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.progress import logger

OPTIONAL_FIELDS = ("edge_weights", "incidence_weights", "node_weights", "directions")
"""The fields of a hypergraph that a method may use or ignore."""

is_nested_method = ContextVar("is_nested_method", default=False)
"""Whether the running method is a step of another, which then gives the notices."""


@contextmanager
def warn_ignored_fields(H: Hypergraph, method: str, used_fields: Collection[str] = ()) -> Iterator[None]:
    """Log one warning that names the weights and directions of ``H`` that ``method`` ignores.

    Nested blocks log nothing, so a method that calls other methods warns once. Weights that are all equal hold
    no information, and are not reported.

    Parameters
    ----------
    H
        The data given to the method.
    method
        The method's name, for the message.
    used_fields
        The members of `OPTIONAL_FIELDS` that the method uses.
    """
    if not is_nested_method.get():
        ignored = [name for name in OPTIONAL_FIELDS if name not in used_fields and _is_informative(H, name)]
        if ignored:
            logger.warning("%s ignores the data's %s.", method, " and ".join(ignored).replace("_", " "))
    with is_nested_method.set(True):
        yield


def declare_used_fields[F: Callable[..., object]](*used_fields: str) -> Callable[[F], F]:
    """Return a decorator that runs a function, whose first parameter is ``H``, within `warn_ignored_fields`."""

    def decorate(function: F) -> F:
        @wraps(function)
        def run_function(H: Hypergraph, *args: object, **kwargs: object) -> object:
            with warn_ignored_fields(H, function.__name__, used_fields):
                return function(H, *args, **kwargs)

        return cast(F, run_function)

    return decorate


def _is_informative(H: Hypergraph, name: str) -> bool:
    values = getattr(H, name)
    if values is None:
        return False
    if name == "directions":
        return bool(values.any())
    weights = np.where(np.isnan(values), 1.0, values)
    return bool((weights != weights[:1]).any())
