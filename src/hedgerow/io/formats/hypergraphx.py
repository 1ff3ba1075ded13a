"""The JSON format and the data model of Hypergraphx."""

from typing import Any

from msgspec import Struct

from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.io import json_codec, records
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.records import TIME_ATTRIBUTE, Attrs, DirectedMembers, Records
from hedgerow.io.source import PathLike, Source


class _Record(Struct, omit_defaults=True):
    hypergraph_type: str | None = None
    hypergraph_metadata: dict[str, Any] | None = None
    type: str | None = None
    idx: int | str | None = None
    interaction: list[int | str | list[int | str]] | None = None
    metadata: dict[str, Any] | None = None


def read_hypergraph(source: Source) -> Hypergraph:
    """Read a plain, directed, temporal or multiplex hypergraph."""
    nodes = {}
    edges = []
    metadata: Attrs = {}
    for index, record in enumerate(json_codec.decode_document(source.utf8, list[_Record])):
        metadata = metadata or record.hypergraph_metadata or {}
        if record.type == "node" and record.idx is not None:
            nodes[record.idx] = record.metadata
        elif record.type == "edge" and record.interaction is not None:
            edges.append((record.interaction, record.metadata))
        elif record.hypergraph_type is None:
            raise InputError(
                f'[{index}]: expected a node with "idx" or an edge with "interaction". Correct it.'
            )
    return build_hypergraph(nodes, edges, metadata)


def build_hypergraph(nodes: dict[Any, Any], edges: list[tuple[Any, Any]], metadata: Attrs) -> Hypergraph:
    """Build a hypergraph from node attributes by id, and edges as ``(members, attributes)``."""
    edge_attrs = [dict(attrs or {}) for _, attrs in edges]
    if all("time" in attrs and TIME_ATTRIBUTE not in attrs for attrs in edge_attrs):
        for attrs in edge_attrs:
            attrs[TIME_ATTRIBUTE] = attrs.pop("time")
    stored_ids = [attrs.get("id") for attrs in edge_attrs]
    has_ids = set(map(type, stored_ids)) <= {int, str} and len(set(stored_ids)) == len(stored_ids)
    edge_ids = [attrs.pop("id") for attrs in edge_attrs] if has_ids else list(range(len(edges)))
    member_lists = [
        DirectedMembers(*map(list, members)) if _is_directed(members) else members for members, _ in edges
    ]
    return records.build_hypergraph(
        Records(list(nodes), list(nodes.values())),
        Records(edge_ids, edge_attrs),
        *records.flatten_edges(zip(edge_ids, member_lists, strict=True)),
        kind="directed" if any(_is_directed(members) for members, _ in edges) else "undirected",
        metadata={key: value for key, value in metadata.items() if key not in ("weighted", "type")},
    )


def _is_directed(members: Any) -> bool:
    return len(members) == 2 and all(isinstance(side, list | tuple) for side in members)


def list_edges(H: Hypergraph) -> list[tuple[Any, Attrs]]:
    """Return each edge as ``(members, attributes)``, with a non-default id as the attribute ``id``."""
    member_lists = records.list_edge_members(H, H.node_ids.tolist())
    if H.directions is not None:
        member_lists = [[members.tail, members.head] for members in member_lists]
    edge_attrs = records.to_attribute_dicts(H, "edge")
    if H.edge_ids.tolist() != list(range(H.n_edges)):
        if "id" in H.edge_attrs:
            raise InputError(
                "The group ids would take the place of the attribute 'id'. Rename the attribute."
            )
        edge_attrs = [
            attrs | {"id": edge_id} for attrs, edge_id in zip(edge_attrs, H.edge_ids.tolist(), strict=True)
        ]
    return list(zip(member_lists, edge_attrs, strict=True))


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write a document."""
    records.check_json_ids(H.edge_ids, "edge")
    records.check_json_ids(H.node_ids, "node")
    type_name = "Hypergraph" if H.directions is None else "DirectedHypergraph"
    nodes = zip(H.node_ids.tolist(), records.to_attribute_dicts(H, "node"), strict=True)
    document = [
        _Record(type_name, {**H.metadata, "weighted": H.edge_weights is not None, "type": type_name}),
        *(_Record(type="node", idx=node_id, metadata=attrs) for node_id, attrs in nodes),
        *(_Record(type="edge", interaction=members, metadata=attrs) for members, attrs in list_edges(H)),
    ]
    write_bytes(path, [json_codec.encode_json(document), b"\n"])
