"""Descriptive statistics of a labeling: which edges and co-occurrences stay within a class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.communities.likelihood import take_labeled_nodes
from hedgerow.communities.null_model import estimate_null_weights, iter_shuffles
from hedgerow.core.algorithms.components import relabel_by_size
from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray, SparseArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.labels import Labels, build_class_indicator, encode_labels
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.operators import banerjee, weights
from hedgerow.core.runtime.html_repr import HTMLReprMixin


@declare_used_fields()
def find_internal_edges(H: Hypergraph, labels: Labels) -> BoolArray:
    """Find the edges whose members all have the same label.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    labels : sequence or mapping
        The class of each node, in node order or by node id.

    Returns
    -------
    ndarray of bool of shape (n_edges,)
        False for an empty edge, and for an edge with an unlabeled member.

    Examples
    --------
    >>> find_internal_edges(Hypergraph.from_edges([[1, 2], [2, 3]]), ["x", "x", "y"]).tolist()
    [True, False]
    """
    is_internal = np.zeros(H.n_edges, dtype=bool)
    is_internal[H.owners[_count_same_class_members(H, labels) == H.sizes[H.owners]]] = True
    return is_internal


@declare_used_fields()
def compute_external_fractions(H: Hypergraph, labels: Labels) -> FloatArray:
    """Compute for each node the fraction of its co-occurrences that are with another class.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Each edge gives a node one co-occurrence with each other member.
    labels : sequence or mapping
        The class of each node, in node order or by node id. An unlabeled node is a class of its own.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The fractions. A node without neighbours has 0.

    Examples
    --------
    >>> compute_external_fractions(Hypergraph.from_edges([[1, 2], [2, 3]]), ["x", "x", "y"]).tolist()
    [0.0, 0.5, 1.0]
    """
    sizes = H.sizes[H.owners]
    external_counts = sizes - np.maximum(_count_same_class_members(H, labels), 1)
    return safe_divide(
        np.bincount(H.members, external_counts, H.n_nodes), np.bincount(H.members, sizes - 1, H.n_nodes)
    )


def _count_same_class_members(H: Hypergraph, labels: Labels) -> IntArray:
    """Return for each incidence the number of the edge's members in that node's class; 0 if it is unlabeled."""
    codes, classes = encode_labels(H, labels)
    member_codes = codes[H.members]
    keys = H.owners.astype(np.int64) * (len(classes) + 1) + member_codes
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.where(member_codes >= 0, counts[inverse], 0)


@dataclass(frozen=True, eq=False)
class ClassCooccurrence(HTMLReprMixin):
    """The result of `compute_class_cooccurrence`.

    Parameters
    ----------
    classes : ndarray of shape (n_classes,)
        The labels, by decreasing number of nodes.
    observed : ndarray of shape (n_classes, n_classes)
        The weight of the pairs between each two classes, where an edge of k members gives each pair w/(k − 1).
    expected : ndarray of shape (n_classes, n_classes)
        Its mean over degree-preserving shuffles.
    """

    classes: Array
    observed: FloatArray
    expected: FloatArray

    @property
    def ratios(self) -> FloatArray:
        """``observed / expected`` for each two classes."""
        return safe_divide(self.observed, self.expected)

    @property
    def within_class_ratio(self) -> float:
        """The ratio of the observed to the expected weight within classes."""
        return float(safe_divide(self.observed.trace(), self.expected.trace()))

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table.

        Returns
        -------
        polars.DataFrame
            ``first``, ``second``, ``observed``, ``expected`` and ``ratio`` for each ordered pair of classes.
        """
        names = self.classes.astype(str)
        return pl.DataFrame(
            {
                "first": np.repeat(names, len(names)),
                "second": np.tile(names, len(names)),
                "observed": self.observed.ravel(),
                "expected": self.expected.ravel(),
                "ratio": self.ratios.ravel(),
            }
        )

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns
        -------
        dict
            ``within_class_ratio``, and ``pairs``: the rows of `to_frame`.
        """
        return {"within_class_ratio": self.within_class_ratio, "pairs": self.to_frame().to_dicts()}


@declare_used_fields("edge_weights")
def compute_class_cooccurrence(H: Hypergraph, labels: Labels, *, max_classes: int = 20) -> ClassCooccurrence:
    """Compare how often each two classes share an edge with degree-preserving shuffles.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    labels : sequence or mapping
        As for `mixing`.
    max_classes : int, default=20
        The number of classes, from the largest, to report.

    Returns
    -------
    ClassCooccurrence
        The observed and expected weights.

    Raises
    ------
    InputError
        If no edge has two labeled members, or `max_classes` is less than 1.
    """
    check_range("max_classes", max_classes, 1)
    all_codes, classes = encode_labels(H, labels)
    H, codes = take_labeled_nodes(H, all_codes)
    H.require_edges("Comparing classes", 2)
    ranks = relabel_by_size(codes)
    first_nodes = np.unique(ranks, return_index=True)[1][:max_classes]
    indicator = build_class_indicator(ranks)[:max_classes]
    degrees = banerjee(H) @ np.ones(H.n_nodes)
    independent = safe_divide(np.outer(indicator @ degrees, indicator @ degrees), degrees.sum())
    samples = [_sum_pairs_by_class(shuffled, indicator) for shuffled in iter_shuffles(H)]
    expected = estimate_null_weights(independent, samples, float(weights(H).mean()))
    return ClassCooccurrence(classes[codes[first_nodes]], _sum_pairs_by_class(H, indicator), expected)


def _sum_pairs_by_class(H: Hypergraph, indicator: SparseArray) -> FloatArray:
    adjacency = banerjee(H)
    totals = ((indicator @ adjacency.left) @ (adjacency.right @ indicator.T)).toarray()
    self_pairs = np.diag(indicator @ adjacency.left.sum(axis=1))
    pair_weights: FloatArray = np.maximum(totals - self_pairs, 0)
    return pair_weights
