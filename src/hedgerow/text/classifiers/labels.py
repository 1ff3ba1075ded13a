"""Validation and encoding of document labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hedgerow.core.alignment import convert_column
from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError
from hedgerow.core.ids import is_missing
from hedgerow.core.labels import require_classes


def validate_labels(labels: Any, n_documents: int) -> list[Any]:
    """Return the labels as a list of `n_documents` built-in values."""
    if labels is None:
        raise InputError("Classifying requires y to be passed, but the target y is None. Give the labels.")
    is_column = getattr(labels, "shape", ())[1:] == (1,)
    values = list(np.asarray(labels).ravel() if is_column else labels)
    if len(values) != n_documents:
        raise InputError(
            f"There are {len(values):,} labels for {n_documents:,} documents. Give one for each, with None for the "
            "unlabelled."
        )
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def encode_sorted_labels(labels: Iterable[Any], n_documents: int) -> tuple[IntArray, Array]:
    """Return each document's class index, -1 if it has no label, and the classes, sorted as scikit-learn requires.

    Examples
    --------
    >>> codes, classes = encode_sorted_labels(["b", None, "a"], 3)
    >>> codes.tolist(), classes.tolist()
    ([1, -1, 0], ['a', 'b'])
    """
    values = validate_labels(labels, n_documents)
    try:
        classes = [label for label in set(values) if not is_missing(label)]
    except TypeError:
        raise InputError(
            "Each document takes one label, not a list. Keep one, or join them in a string."
        ) from None
    classes.sort(key=lambda label: (isinstance(label, str), label))
    require_classes(classes, "documents")
    code_by_label = {label: code for code, label in enumerate(classes)}
    return np.array([code_by_label.get(label, -1) for label in values]), convert_column(classes)
