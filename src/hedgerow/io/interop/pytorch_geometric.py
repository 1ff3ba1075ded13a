"""Conversions for PyTorch Geometric."""

from functools import cache
from typing import Any

import numpy as np
lazy from torch_geometric.data.hypergraph_data import HyperGraphData

from hedgerow.core.array_types import Array
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import to_object_array
from hedgerow.io.capabilities import Capability
from hedgerow.io.interop.dropped_fields import warn_dropped_fields
from hedgerow.io.optional_imports import import_library
from hedgerow.io.records import Records, build_hypergraph


@cache
def _create_data_class() -> Any:
    """Return a ``HyperGraphData`` that tells node from edge fields by name, as their lengths may be equal."""

    def is_node_attr(self: Any, key: str) -> bool:
        return key not in ("edge_ids", "edge_weight") and HyperGraphData.is_node_attr(self, key)

    return type("HypergraphData", (HyperGraphData,), {"is_node_attr": is_node_attr, "__module__": __name__})


def __getattr__(name: str) -> Any:
    """Let `pickle` find the class, which is created on first use because its base is optional."""
    if name != "HypergraphData":
        raise AttributeError(name)
    return _create_data_class()


def to_torch_geometric(H: Hypergraph, X: Any = None) -> Any:
    """Convert a hypergraph to PyTorch Geometric. Times, directions and attributes are dropped, with a warning.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    X : array-like or sparse matrix of shape (n_nodes, n_features), optional
        Node features, stored as ``x``.

    Returns
    -------
    torch_geometric.data.hypergraph_data.HyperGraphData
        Its ``edge_index`` suits ``HypergraphConv``. ``node_ids`` and ``edge_ids`` are tensors, so ``subgraph``
        selects them too. They hold integer ids as they are, and other ids as indices into ``H.node_ids`` and
        ``H.edge_ids``, which `from_torch_geometric` resolves.

    Raises
    ------
    MissingExtraError
        If PyTorch Geometric is not installed.
    """
    import_library("torch_geometric")
    torch = import_library("torch")
    attributes = (
        Capability.NODE_ATTRS,
        Capability.EDGE_ATTRS,
        Capability.INCIDENCE_ATTRS,
        Capability.METADATA,
    )
    warn_dropped_fields(H, "PyTorch Geometric", Capability.TIMES, Capability.DIRECTIONS, *attributes)
    fields = {
        f"{level}_weight": torch.tensor(np.nan_to_num(weights, nan=1.0), dtype=torch.float32)
        for level in ("node", "edge", "incidence")
        if (weights := getattr(H, f"{level}_weights")) is not None
    }
    if X is not None:
        fields["x"] = torch.as_tensor(X.toarray() if hasattr(X, "toarray") else X, dtype=torch.float32)
    edge_index = torch.from_numpy(np.stack([H.members, H.owners]).astype(np.int64))
    id_tables = {}
    for name in ("node_ids", "edge_ids"):
        ids = getattr(H, name)
        if ids.dtype == object:
            id_tables[name] = ids.tolist()
            ids = np.arange(len(ids))
        fields[name] = torch.tensor(ids)
    other = _create_data_class()(edge_index=edge_index, num_nodes=H.n_nodes, **fields)
    # PyTorch Geometric requires every public attribute to be a tensor, and copies a private one unchanged.
    other._id_tables = id_tables
    return other


def from_torch_geometric(other: Any) -> Hypergraph:
    """Convert a hypergraph from PyTorch Geometric.

    Parameters
    ----------
    other : torch_geometric.data.Data
        Its ``hyperedge_index``, or else its ``edge_index``, has a row of node indices and a row of edge indices.

    Returns
    -------
    Hypergraph
    """
    fields = other.to_dict()
    node_indices, edge_indices = fields.get("hyperedge_index", fields.get("edge_index")).cpu().numpy()
    # The property num_nodes is wrong when there are as many edges as nodes.
    node_count = (
        len(fields["x"])
        if "x" in fields
        else int(fields.get("num_nodes") or node_indices.max(initial=-1) + 1)
    )

    def resolve_ids(name: str, default_count: int) -> Array:
        ids = fields.get(name, range(default_count))
        values = ids.tolist() if hasattr(ids, "tolist") else list(ids)
        table = getattr(other, "_id_tables", {}).get(name)
        return to_object_array(values if table is None else [table[index] for index in values])

    def build_records(level: str, ids: Array) -> Records:
        weights = fields.get(f"{level}_weight")
        return Records(ids, weights=None if weights is None else weights.tolist())

    node_ids = resolve_ids("node_ids", node_count)
    edge_ids = resolve_ids("edge_ids", edge_indices.max(initial=-1) + 1)
    incidences = build_records("incidence", node_ids[node_indices])
    return build_hypergraph(
        build_records("node", node_ids), build_records("edge", edge_ids), edge_ids[edge_indices], incidences
    )
