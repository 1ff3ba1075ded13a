"""Basic counts of a hypergraph."""

from typing import Any

import numpy as np

from hedgerow.core.algorithms.components import components
from hedgerow.core.algorithms.edge_hashing import find_duplicate_edges
from hedgerow.core.array_types import IntArray
from hedgerow.core.hypergraph import Hypergraph


def describe(H: Hypergraph) -> dict[str, Any]:
    """Compute the counts that show whether data was read as intended, in O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are listed, but not used.

    Returns
    -------
    dict
        The output of ``hedgerow describe --json``. Without nodes or edges, the statistics are 0.

    Examples
    --------
    >>> summary = describe(Hypergraph.from_edges([["a", "b"], ["b", "a"], ["c"]]))
    >>> summary["nodes"], summary["hyperedges"], summary["components"], summary["repeated_hyperedges"]
    (3, 3, 2, 1)
    """
    component_sizes = np.bincount(components(H))
    top_nodes = np.argsort(-H.degrees, kind="stable")[:5]
    levels = ("node", "edge", "incidence")
    return {
        "nodes": H.n_nodes,
        "hyperedges": H.n_edges,
        "incidences": H.n_incidences,
        "components": len(component_sizes),
        "largest_component": int(component_sizes.max(initial=0)),
        "size": _summarize_counts(H.sizes),
        "degree": _summarize_counts(H.degrees),
        "isolated_nodes": int((H.degrees == 0).sum()),
        "empty_hyperedges": int((H.sizes == 0).sum()),
        "singleton_hyperedges": int((H.sizes == 1).sum()),
        "repeated_hyperedges": int(find_duplicate_edges(H).sum()),
        "busiest_nodes": [
            {"node": node, "degree": degree}
            for node, degree in zip(
                H.node_ids[top_nodes].tolist(), H.degrees[top_nodes].tolist(), strict=True
            )
        ],
        "kind": H.kind,
        "weights": [level for level in levels if getattr(H, f"{level}_weights") is not None],
        "attributes": {level: list(getattr(H, f"{level}_attrs")) for level in levels},
        "time_span": _find_time_span(H),
        "notes": list(H.notes),
    }


def _summarize_counts(counts: IntArray) -> dict[str, float]:
    values = counts if len(counts) else np.zeros(1, dtype=np.int64)
    return {
        "min": int(values.min()),
        "median": float(np.median(values)),
        "mean": float(values.mean()),
        "max": int(values.max()),
    }


def _find_time_span(H: Hypergraph) -> list[Any] | None:
    if H.times is None or not len(times := H.times[H.times == H.times]):
        return None
    bounds = np.array([times.min(), times.max()])
    return list((np.datetime_as_string(bounds, "auto") if bounds.dtype.kind == "M" else bounds).tolist())
