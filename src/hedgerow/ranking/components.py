"""The treatment of connected components in every eigenvector centrality.

Each component is solved separately, and its scores sum to its fraction of the weighted incidences.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedgerow.core.algorithms.components import components
from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr, safe_divide
from hedgerow.core.operators import weights
from hedgerow.core.transforms import take_edges

_MAX_DENSE_NODES = 48
"""Components up to this size are solved in batches of dense matrices."""
_MAX_BATCH_COMPONENTS = 2000
"""Bounds the memory of one batch to 37 MB."""


@dataclass(frozen=True)
class ComponentBatch:
    """The components ``start`` to ``stop``, of ``size`` nodes each. ``nodes`` slices the sorted nodes."""

    start: int
    stop: int
    size: int
    nodes: slice

    @property
    def is_dense(self) -> bool:
        """Whether to solve dense matrices. Otherwise the batch has one component."""
        return self.size <= _MAX_DENSE_NODES


@dataclass(frozen=True)
class Components:
    """A hypergraph, and the component of each node, numbered by decreasing size."""

    H: Hypergraph
    labels: IntArray

    @cached_property
    def edge_labels(self) -> IntArray:
        """The component of each edge."""
        return self.labels[self.H.members[self.H.indptr[:-1]]]

    @cached_property
    def sorted_indices(self) -> IntArray:
        """The index of each node after sorting by component, which makes node matrices block-diagonal."""
        return np.argsort(np.argsort(self.labels, kind="stable")).astype(np.int32)

    @cached_property
    def weight_fractions(self) -> FloatArray:
        """Each component's fraction of the weighted incidences."""
        totals = np.bincount(self.edge_labels, weights(self.H) * self.H.sizes, self.labels.max(initial=0) + 1)
        return safe_divide(totals, totals.sum())

    def iter_batches(self) -> Iterator[ComponentBatch]:
        """Yield the components of two or more nodes: large ones singly, small ones in batches of equal size."""
        sizes = np.bincount(self.labels)
        offsets = build_indptr(sizes)
        start = 0
        while start < len(sizes) and (size := int(sizes[start])) > 1:
            max_count = 1 if size > _MAX_DENSE_NODES else _MAX_BATCH_COMPONENTS
            stop = start + int(np.count_nonzero(sizes[start : start + max_count] == size))
            yield ComponentBatch(start, stop, size, slice(offsets[start], offsets[stop]))
            start = stop

    def normalize_scores(self, scores: FloatArray) -> FloatArray:
        """Scale the scores of each component to sum to 1."""
        return safe_divide(scores, np.bincount(self.labels, scores)[self.labels])

    def combine_scores(self, scores: FloatArray) -> FloatArray:
        """Scale the scores of each component to sum to its `weight_fractions`."""
        return self.normalize_scores(scores) * self.weight_fractions[self.labels]


def split_components(H: Hypergraph, min_size: int = 2) -> Components:
    """Return the components of the edges that have a positive weight and at least `min_size` members."""
    is_kept = (H.sizes >= min_size) & (weights(H) > 0)
    H = H if is_kept.all() else take_edges(H, is_kept)
    return Components(H, components(H))


def convert_if_tall(matrix: SparseArray) -> SparseArray:
    """Convert a tall CSR matrix to CSC. Products with many short rows are several times slower."""
    return matrix.tocsc() if matrix.shape[0] > 2 * matrix.shape[1] else matrix
