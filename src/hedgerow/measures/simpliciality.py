"""Simpliciality: how close a hypergraph is to containing every subset of its edges."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import BoolArray, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import build_indptr, reduce_rows
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.transforms import bare, drop_repeats, filter_edges, take_edges
from hedgerow.measures.kernels.simplices import count_contained_edges, count_subsets

MAX_FACE_STEPS = 2 * 10**8
"""Budget of the count of distinct subsets, which is exponential where many edges overlap: some seconds."""

_MAX_FLOAT_EXPONENT = 1000


@dataclass(frozen=True)
class Simpliciality(HTMLReprMixin):
    """The result of `compute_simpliciality`. Each value is None if no edge is larger than ``min_size``.

    Parameters
    ----------
    fraction : float or None
        The fraction of those edges whose subsets are all edges.
    edit : float or None
        The fraction of the proper subsets of the maximal ones that are edges. Also None if counting the distinct
        subsets takes more than 10⁹ steps.
    face_edit : float or None
        The mean of that fraction over the maximal edges.
    """

    fraction: float | None
    edit: float | None
    face_edit: float | None

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as a dict."""
        return asdict(self)

    def to_frame(self) -> pl.DataFrame:
        """Return the fields as a frame of one row."""
        return pl.DataFrame([self.to_dict()])


def find_containment(H: Hypergraph) -> tuple[IntArray, BoolArray]:
    """Return for distinct non-empty edges the number of edges inside each, and whether each is maximal."""
    # The member of lowest degree makes the fewest comparisons.
    keys = H.degrees[H.members] * H.n_nodes + H.members
    anchors = reduce_rows(keys, H.indptr, np.minimum) % max(H.n_nodes, 1)
    anchor_indptr = build_indptr(np.bincount(anchors, minlength=H.n_nodes))
    counts, is_maximal = count_contained_edges(H.indptr, H.members, anchor_indptr, np.argsort(anchors))
    return counts, is_maximal


@declare_used_fields()
def compute_simpliciality(H: Hypergraph, *, min_size: int = 2) -> Simpliciality:
    """Measure how many subsets of the edges are edges too.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Duplicate edges count once; weights and directions are ignored.
    min_size : {1, 2}, default=2
        Smaller edges and subsets are not counted.

    Returns
    -------
    Simpliciality

    Raises
    ------
    InputError
        If `min_size` is invalid.

    References
    ----------
    Landry, Young and Eikmeier (2024), *The simpliciality of higher-order networks*.

    Examples
    --------
    >>> compute_simpliciality(Hypergraph.from_edges([[1, 2, 3], [1, 2], [1, 3], [2, 3], [2, 3, 4]]))
    Simpliciality(fraction=0.5, edit=0.6, face_edit=0.6666666666666666)
    """
    check_range("min_size", min_size, 1, 2)
    H = drop_repeats(filter_edges(bare(H), min_size=min_size))
    is_large = H.sizes > min_size
    if not is_large.any():
        return Simpliciality(None, None, None)
    contained_counts, is_maximal = find_containment(H)
    sizes = np.minimum(H.sizes, _MAX_FLOAT_EXPONENT)
    subset_counts = 2.0**sizes - 2 - (sizes if min_size == 2 else 0)
    facets = take_edges(H, is_maximal & is_large)
    budget = np.array([MAX_FACE_STEPS])
    indptr = facets.indptr.astype(np.int64)
    face_count = count_subsets(facets.members.copy(), indptr[:-1], indptr[1:], budget) - 1
    if min_size == 2:
        face_count -= np.count_nonzero(facets.degrees)
    present_count = np.count_nonzero(~is_maximal)
    is_counted = budget[0] >= 0
    return Simpliciality(
        fraction=float(np.mean(contained_counts[is_large] == subset_counts[is_large])),
        edit=float(present_count / (face_count - facets.n_edges)) if is_counted else None,
        face_edit=float(
            np.mean(contained_counts[is_maximal & is_large] / subset_counts[is_maximal & is_large])
        ),
    )
