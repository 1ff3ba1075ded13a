"""The two sides of directed edges."""

import numpy as np

from hedgerow.core.fields import HEAD, TAIL
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr


def split_directions(H: Hypergraph) -> tuple[Hypergraph, Hypergraph]:
    """Return the hypergraphs of the tails and of the heads. A member without a direction is in both."""
    if H.directions is None:
        return H, H
    return _select_incidences(H, H.directions != HEAD), _select_incidences(H, H.directions != TAIL)


def _select_incidences(H: Hypergraph, is_selected: np.ndarray) -> Hypergraph:
    indptr = build_indptr(np.bincount(H.owners[is_selected], minlength=H.n_edges))
    incidence_fields = H.columns_at("incidence", np.flatnonzero(is_selected)) | {"directions": None}
    return H.replace(indptr=indptr, members=H.members[is_selected], kind="undirected", **incidence_fields)
