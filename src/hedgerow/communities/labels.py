"""Renumbering, expanding, encoding and comparing cluster labels."""

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from hedgerow.core.algorithms.components import relabel_by_size
from hedgerow.core.array_types import BoolArray, IntArray, SparseArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph


def check_cluster_count(H: Hypergraph, n_clusters: int | None) -> None:
    """Raise `InputError` unless `n_clusters` is None or in ``[1, H.n_nodes]``."""
    if n_clusters is not None:
        check_range("n_clusters", n_clusters, 1, H.n_nodes)


def compact_labels(labels: IntArray) -> IntArray:
    """Renumber labels consecutively from 0, preserving their order.

    Examples
    --------
    >>> compact_labels(np.array([5, 2, 5])).tolist()
    [1, 0, 1]
    """
    new_labels: IntArray = np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1
    return new_labels[labels]


def count_clusters(labels: IntArray) -> int:
    """Return the number of clusters, given consecutive labels."""
    return int(labels.max()) + 1


def expand_labels(labels: IntArray, is_active: BoolArray, n_clusters: int | None = None) -> IntArray:
    """Extend the labels of the active nodes to all nodes, and number the clusters by decreasing size.

    An inactive node becomes a singleton or, once there are `n_clusters` clusters, joins the largest.

    Examples
    --------
    >>> expand_labels(np.array([1, 0, 1]), np.array([False, True, True, True])).tolist()
    [1, 0, 2, 0]
    """
    all_labels = np.zeros(len(is_active), dtype=np.int64)
    all_labels[is_active] = labels
    all_labels[~is_active] = count_clusters(labels) + np.arange(len(is_active) - len(labels))
    if n_clusters is not None:
        all_labels[all_labels >= n_clusters] = np.bincount(labels).argmax()
    return relabel_by_size(all_labels)


def restore_hubs(labels: IntArray, is_kept: BoolArray) -> IntArray:
    """Extend the labels of the nodes in `is_kept` to all nodes. The others join cluster 0, the largest."""
    all_labels = np.zeros(len(is_kept), dtype=np.int64)
    all_labels[is_kept] = labels
    return all_labels


def compute_code_length(cluster_sizes: IntArray) -> float:
    """Return the code length of a partition in nats: ln[n!/Π n_l! · C(n−1, L−1)/L!]."""
    n_nodes = int(cluster_sizes.sum())
    n_clusters = len(cluster_sizes)
    log_compositions = gammaln(n_nodes) - gammaln(n_clusters) - gammaln(n_nodes - n_clusters + 1)
    return float(
        gammaln(n_nodes + 1) - gammaln(cluster_sizes + 1).sum() + log_compositions - gammaln(n_clusters + 1)
    )


def build_contingency_table(first: IntArray, second: IntArray) -> SparseArray:
    """Return the number of nodes in each cluster of `first` (rows) and of `second` (columns)."""
    return sparse.csr_array((np.ones(len(first)), (first, second)))


def compute_adjusted_rand_index(first: IntArray, second: IntArray) -> float:
    """Return the adjusted Rand index: 1 for equal partitions, and about 0 for independent ones.

    Examples
    --------
    >>> compute_adjusted_rand_index(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0]))
    1.0
    """
    # Not sklearn.metrics.adjusted_rand_score: its import would add 0.8 CPU seconds to `cluster` and `report`.
    tables = (
        build_contingency_table(first, second).data,
        np.bincount(first),
        np.bincount(second),
        np.array([len(first)]),
    )
    common_pairs, first_pairs, second_pairs, all_pairs = (float(counts @ (counts - 1.0)) for counts in tables)
    expected_pairs = first_pairs * second_pairs / max(all_pairs, 1)
    max_excess = (first_pairs + second_pairs) / 2 - expected_pairs
    return (common_pairs - expected_pairs) / max_excess if max_excess > 0 else 1.0
