"""The JSON format of XGI."""

from typing import Any

from msgspec import Struct

from hedgerow.core.errors import counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import format_ids, parse_ids
from hedgerow.io import json_codec, records
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.records import DirectedMembers, Records
from hedgerow.io.source import PathLike, Source


class DatasetCollection(Struct):
    """A file that only points to other files."""

    datasets: dict[str, dict[str, Any]]


class _Document(Struct, rename="kebab"):
    edge_dict: dict[str, list[int | str] | DirectedMembers]
    node_data: dict[str, dict[str, Any]] = {}
    edge_data: dict[str, dict[str, Any]] = {}
    hypergraph_data: dict[str, Any] = {}
    type: str = "hypergraph"


def read_hypergraph(source: Source) -> Hypergraph:
    """Read a document. Its ids are strings, which become integers if all of them can."""
    document = json_codec.decode_document(source.utf8, _Document)
    incidence_edge_ids, incidences, directions = records.flatten_edges(document.edge_dict.items())
    edge_ids = list(document.edge_dict)
    notes = []
    if unused_count := len(document.edge_data.keys() - document.edge_dict.keys()):
        notes.append(f"Ignored {counted(unused_count, 'key')} of edge-data with no group in edge-dict.")
    undirected_kind = "asc" if document.type == "simplicial-complex" else "undirected"
    H = records.build_hypergraph(
        Records(list(document.node_data), list(document.node_data.values())),
        Records(edge_ids, list(map(document.edge_data.get, edge_ids))),
        incidence_edge_ids,
        Records(list(map(str, incidences.ids))),
        directions,
        kind="directed" if any(directions) else undirected_kind,
        metadata=document.hypergraph_data,
        notes=notes,
    )
    return H.replace(node_ids=parse_ids(H.node_ids.tolist()), edge_ids=parse_ids(H.edge_ids.tolist()))


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write a document."""
    node_names = format_ids(H.node_ids, "node")
    edge_names = format_ids(H.edge_ids, "edge")
    document = _Document(
        edge_dict=dict(zip(edge_names, records.list_edge_members(H, node_names), strict=True)),
        node_data=dict(zip(node_names, records.to_attribute_dicts(H, "node"), strict=True)),
        edge_data=dict(zip(edge_names, records.to_attribute_dicts(H, "edge"), strict=True)),
        hypergraph_data=dict(H.metadata),
    )
    write_bytes(path, [json_codec.encode_json(document), b"\n"])
