"""Conversions for XGI, HyperNetX and Hypergraphx."""

from typing import Any

import numpy as np

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.errors import InputError, counted
from hedgerow.core.fields import DIRECTION_NAMES
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.progress import logger
from hedgerow.core.transforms import merge_repeats, take_edges
from hedgerow.io import records
from hedgerow.io.capabilities import Capability
from hedgerow.io.formats import hypergraphx as hypergraphx_format
from hedgerow.io.interop.dropped_fields import warn_dropped_fields
from hedgerow.io.optional_imports import import_library
from hedgerow.io.records import Attrs, DirectedMembers, Records


def to_xgi(H: Hypergraph) -> Any:
    """Convert a hypergraph to XGI. Incidence weights and attributes are dropped, with a warning.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    xgi.Hypergraph or xgi.DiHypergraph
        Weights and times are the attributes ``weight`` and ``timestamp``.

    Raises
    ------
    MissingExtraError
        If XGI is not installed.
    InputError
        If only some incidences have a direction.
    """
    xgi = import_library("xgi")
    warn_dropped_fields(H, "XGI", Capability.INCIDENCE_WEIGHTS, Capability.INCIDENCE_ATTRS)
    other = xgi.Hypergraph() if H.directions is None else xgi.DiHypergraph()
    node_ids = H.node_ids.tolist()
    edge_ids = H.edge_ids.tolist()
    for node_id in node_ids:
        other.add_node(node_id)
    for edge_id, members in zip(edge_ids, records.list_edge_members(H, node_ids), strict=True):
        other.add_edge(members if H.directions is None else (members.tail, members.head), idx=edge_id)
    other.set_node_attributes(dict(zip(node_ids, records.to_attribute_dicts(H, "node"), strict=True)))
    other.set_edge_attributes(dict(zip(edge_ids, records.to_attribute_dicts(H, "edge"), strict=True)))
    for key, value in H.metadata.items():
        other[key] = value
    return other


def from_xgi(other: Any) -> Hypergraph:
    """Convert a hypergraph from XGI.

    Parameters
    ----------
    other : xgi.Hypergraph, xgi.DiHypergraph or xgi.SimplicialComplex
        The attributes ``weight`` and ``timestamp`` become weights and times.

    Returns
    -------
    Hypergraph
    """
    if hasattr(other.edges, "dimembers"):
        kind = "directed"
        sides_by_edge = other.edges.dimembers(dtype=dict)
        members_by_edge = {
            edge_id: DirectedMembers(*map(list, sides)) for edge_id, sides in sides_by_edge.items()
        }
    else:
        kind = "asc" if hasattr(other, "add_simplex") else "undirected"
        members_by_edge = other.edges.members(dtype=dict)
    nodes, edges = (Records(list(view), [view[key] for key in view]) for view in (other.nodes, other.edges))
    metadata = dict(other._net_attr)  # XGI has no public way to list them.
    incidences = records.flatten_edges(members_by_edge.items())
    return records.build_hypergraph(nodes, edges, *incidences, kind=kind, metadata=metadata)


def to_hypernetx(H: Hypergraph) -> Any:
    """Convert a hypergraph to HyperNetX. Isolated nodes, empty edges and metadata are dropped, with a warning.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    hypernetx.Hypergraph
        Attributes, times and directions are its properties.

    Raises
    ------
    MissingExtraError
        If HyperNetX is not installed.
    """
    hypernetx = import_library("hypernetx")
    pandas = import_library("pandas")
    warn_dropped_fields(
        H, "HyperNetX", Capability.ISOLATED_NODES, Capability.EMPTY_EDGES, Capability.METADATA
    )

    def build_frame(rows: list[Attrs], **id_columns: Any) -> Any:
        weights = [attrs.pop("weight", 1.0) for attrs in rows]
        return pandas.DataFrame({**id_columns, "weight": weights, "misc_properties": rows})

    incidence_attrs = records.to_attribute_dicts(H, "incidence")
    records.add_direction_attributes(H, incidence_attrs)
    return hypernetx.Hypergraph(
        build_frame(incidence_attrs, edges=H.edge_ids[H.owners], nodes=H.node_ids[H.members]),
        node_properties=build_frame(records.to_attribute_dicts(H, "node"), uid=H.node_ids),
        edge_properties=build_frame(records.to_attribute_dicts(H, "edge"), uid=H.edge_ids),
        misc_cell_properties_col="misc_properties",
        misc_properties_col="misc_properties",
    )


def from_hypernetx(other: Any) -> Hypergraph:
    """Convert a hypergraph from HyperNetX.

    Parameters
    ----------
    other : hypernetx.Hypergraph
        Weights that are all 1, its default, are omitted.

    Returns
    -------
    Hypergraph
    """
    frame = other.incidences.to_dataframe
    incidence_attrs = _list_properties(frame)
    directions = [
        attrs.pop("direction") if attrs.get("direction") in tuple(DIRECTION_NAMES) else None
        for attrs in incidence_attrs
    ]
    edge_ids = [edge_id for edge_id, _ in frame.index]
    node_ids = [node_id for _, node_id in frame.index]
    return records.build_hypergraph(
        _collect_sorted_records(other.nodes.to_dataframe, node_ids),
        _collect_sorted_records(other.edges.to_dataframe, edge_ids),
        edge_ids,
        Records(node_ids, incidence_attrs),
        directions,
        kind="directed" if any(directions) else "undirected",
    )


def _list_properties(frame: Any) -> list[Attrs]:
    if (frame["weight"] == 1).all():
        frame = frame.drop(columns="weight")
    return [(row.pop("misc_properties", None) or {}) | row for row in frame.to_dict("records")]


def _collect_sorted_records(frame: Any, incidence_ids: list[Any]) -> Records:
    """Return records by first appearance in `incidence_ids`. HyperNetX's own order varies between processes."""
    ids = list(frame.index)
    ranks = {value: rank for rank, value in enumerate(dict.fromkeys(incidence_ids))}
    frame = frame.iloc[
        sorted(range(len(ids)), key=lambda index: (ranks.get(ids[index], len(ranks)), repr(ids[index])))
    ]
    return Records(list(frame.index), _list_properties(frame))


def to_hypergraphx(H: Hypergraph) -> Any:
    """Convert a hypergraph to Hypergraphx.

    Duplicate edges are merged into weights. Empty edges and incidence weights and attributes are dropped. Each of
    these logs a warning.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    hypergraphx.Hypergraph or hypergraphx.DirectedHypergraph

    Raises
    ------
    MissingExtraError
        If Hypergraphx is not installed.
    InputError
        If the node ids have several types, or only some incidences have a direction.
    """
    hypergraphx = import_library("hypergraphx")
    if len(set(map(type, H.node_ids.tolist()))) > 1:
        raise InputError("Hypergraphx sorts ids, so it cannot hold numbers beside names. Make all ids text.")
    warn_dropped_fields(
        H, "Hypergraphx", Capability.EMPTY_EDGES, Capability.INCIDENCE_WEIGHTS, Capability.INCIDENCE_ATTRS
    )
    H = take_edges(H, H.sizes > 0)
    if duplicate_count := int((find_first_occurrences(H, directed=True) != np.arange(H.n_edges)).sum()):
        logger.warning(
            "Hypergraphx has no repeats: %s became weights.", counted(duplicate_count, "repeated group")
        )
        H = merge_repeats(H)
    hypergraph_class = hypergraphx.Hypergraph if H.directions is None else hypergraphx.DirectedHypergraph
    other = hypergraph_class(weighted=H.edge_weights is not None, hypergraph_metadata=dict(H.metadata))
    for node_id, attrs in zip(H.node_ids.tolist(), records.to_attribute_dicts(H, "node"), strict=True):
        other.add_node(node_id, metadata=attrs)
    for members, attrs in hypergraphx_format.list_edges(H):
        weight = None if H.edge_weights is None else attrs.pop("weight", 1.0)
        other.add_edge(
            tuple(members if H.directions is None else map(tuple, members)), weight=weight, metadata=attrs
        )
    return other


def from_hypergraphx(other: Any) -> Hypergraph:
    """Convert a hypergraph from Hypergraphx.

    Parameters
    ----------
    other : object
        A plain, directed, temporal or multiplex hypergraph. Layers become the edge attribute ``layer``.

    Returns
    -------
    Hypergraph
    """
    key_attribute = {"TemporalHypergraph": "time", "MultiplexHypergraph": "layer"}.get(type(other).__name__)
    edges = []
    for key, metadata in other.get_edges(metadata=True).items():
        attrs = dict(metadata)
        members = key
        if key_attribute is not None:
            attrs[key_attribute], members = key if isinstance(key[1], tuple) else key[::-1]
        if other.is_weighted():
            attrs["weight"] = (
                other.get_weight(members, attrs[key_attribute]) if key_attribute else other.get_weight(key)
            )
        edges.append((members, attrs))
    if all(attrs.get("weight") == 1 for _, attrs in edges):
        for _, attrs in edges:
            del attrs["weight"]
    return hypergraphx_format.build_hypergraph(
        other.get_nodes(metadata=True), edges, other.get_hypergraph_metadata()
    )
