"""Encoding of the user's labels as class indices."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
lazy from scipy import sparse

from hedgerow.core.alignment import align_by_id
from hedgerow.core.array_types import Array, FloatArray, IntArray, SparseArray
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import factorize, is_missing, to_object_array

type Labels = Mapping[Any, Any] | Iterable[Any]
"""A mapping from node id to label, or a label for each node in node order. None or NaN means unlabelled.

A pandas Series or an indexed frame counts as a mapping: see `hedgerow.core.alignment.align_by_id`.
"""


def align_labels(H: Hypergraph, labels: Labels) -> Array:
    """Return a label, or a missing value, for each node. A few ids that ``H`` lacks are skipped, with a notice."""
    aligned = align_by_id(H.node_ids, labels, name="labels", skip_unknown=True)
    if hasattr(aligned, "columns") or getattr(aligned, "ndim", 1) == 2:
        table = np.asarray(aligned)
        if table.shape[1] != 1:
            raise InputError(f"labels must have one column beside the node ids, not {table.shape[1]}.")
        aligned = table[:, 0]
    values = to_object_array(aligned.tolist() if isinstance(aligned, np.ndarray) else list(aligned))
    if len(values) != H.n_nodes:
        raise InputError(
            f"There are {len(values):,} labels for {H.n_nodes:,} nodes. Give one for each node, with None for "
            "the unlabelled, or a mapping from node id to label."
        )
    return values


def encode_labels(H: Hypergraph, labels: Labels) -> tuple[IntArray, Array]:
    """Return each node's class index, -1 if it has no label, and the classes in order of first appearance.

    Examples
    --------
    >>> codes, classes = encode_labels(Hypergraph.from_edges([["a", "b", "c"]]), {"c": "red", "a": "blue"})
    >>> codes.tolist(), classes.tolist()
    ([0, -1, 1], ['blue', 'red'])
    """
    values = align_labels(H, labels)
    labeled = np.flatnonzero([not is_missing(value) for value in values])
    codes = np.full(H.n_nodes, -1)
    codes[labeled], _ = factorize(
        values[labeled].tolist(), lambda index: f"Node {H.node_ids.item(labeled[index])!r}"
    )
    return codes, values[labeled[np.unique(codes[labeled], return_index=True)[1]]]


def require_classes(classes: Sequence[Any] | Array, item_name: str) -> None:
    """Raise `InputError` if there are fewer than two classes."""
    if len(classes) < 2:
        description = f"only one class, {classes[0]!r}" if len(classes) else "none"
        raise InputError(
            f"Classifying needs two different labels or more, and there is {description}. Label more {item_name}."
        )


def encode_one_hot(codes: IntArray, n_classes: int) -> FloatArray:
    """Return a row for each code and a column for each class, as float32. A code of -1 has a row of zeros."""
    return np.asarray(codes[:, None] == np.arange(n_classes), dtype=np.float32)


def build_class_indicator(codes: IntArray) -> SparseArray:
    """Return the transpose of `encode_one_hot` for codes of 0 or more, as a sparse array: it adds rows up by class."""

    return sparse.csr_array((np.ones(len(codes), dtype=np.float32), (codes, np.arange(len(codes)))))
