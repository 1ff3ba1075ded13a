"""Conversion between a hypergraph and its bipartite incidence graph."""

import re
from collections.abc import Mapping
from typing import Any

from hedgerow.core.errors import InputError
from hedgerow.core.fields import DIRECTION_NAMES, Level
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import format_ids, parse_ids
from hedgerow.core.messages import Argument, Message
from hedgerow.io import json_codec, records
from hedgerow.io.graph import Graph
from hedgerow.io.records import Attrs, Records

SIDE_ATTRIBUTE = "bipartite"
"""The vertex attribute that is 0 for a node and 1 for an edge, as in NetworkX. In igraph it is ``type``."""

_PREFIX_ATTRIBUTE = "group_prefix"
"""The graph attribute that holds the prefix which makes edge names differ from node names."""

_RESERVED_KEY = re.compile(
    rf"{SIDE_ATTRIBUTE}|direction|id|key|label|name|source|target|type|attr_.*", re.DOTALL
)


def build_bipartite_graph(H: Hypergraph, *, identifier_keys: bool = False) -> Graph:
    """Return a graph of the nodes, then the edges, with one link for each incidence.

    A reserved attribute name is escaped. With `identifier_keys`, so is any that is not an ASCII identifier.
    """

    def list_attributes(level: Level) -> list[Attrs]:
        keys = {name: _escape_key(name, identifier_keys) for name in getattr(H, f"{level}_attrs")}
        rows = records.to_attribute_dicts(H, level)
        return [{keys.get(name, name): value for name, value in attrs.items()} for attrs in rows]

    link_attrs = list_attributes("incidence")
    records.add_direction_attributes(H, link_attrs)
    links = list(zip(H.members.tolist(), (H.owners + H.n_nodes).tolist(), link_attrs, strict=True))
    vertex_attrs = [attrs | {SIDE_ATTRIBUTE: 0} for attrs in list_attributes("node")]
    vertex_attrs += [attrs | {SIDE_ATTRIBUTE: 1} for attrs in list_attributes("edge")]
    return Graph([*H.node_ids.tolist(), *H.edge_ids.tolist()], vertex_attrs, links)


def _escape_key(name: str, identifier_keys: bool) -> str:
    is_valid = not identifier_keys or re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name)
    if is_valid and not _RESERVED_KEY.fullmatch(name):
        return name
    return "attr_" + re.sub(r"[^A-Za-z0-9]", lambda match: f"_{ord(match[0]):x}_", name)


def _unescape_key(key: Any) -> Any:
    if not str(key).startswith("attr_"):
        return key
    return re.sub(r"_([0-9a-f]{1,5})_", lambda match: chr(int(match[1], 16)), key.removeprefix("attr_"))


def _unescape_attributes(attrs: Mapping[Any, Any], excluded_key: str | None) -> Attrs:
    return {_unescape_key(key): value for key, value in attrs.items() if key != excluded_key}


def build_file_graph(H: Hypergraph, unsafe: re.Pattern[str], *, identifier_keys: bool = False) -> Graph:
    """Return the bipartite graph with unique string names and scalar attributes, none of which matches `unsafe`."""
    graph = build_bipartite_graph(H, identifier_keys=identifier_keys)
    node_names = format_ids(H.node_ids, "node", unsafe)
    edge_names = format_ids(H.edge_ids, "edge", unsafe)
    prefix = ""
    used_names = set(node_names)
    while not used_names.isdisjoint(prefix + name for name in edge_names):
        prefix += "g"
    graph.names = node_names + [prefix + name for name in edge_names]
    graph.metadata = {_PREFIX_ATTRIBUTE: prefix}
    for attrs in [*graph.attrs, *(link_attrs for _, _, link_attrs in graph.links)]:
        for key, value in attrs.items():
            if not isinstance(value, str | int | float):
                attrs[key] = json_codec.encode_json(value).decode()
            if unsafe.search(f"{key}{attrs[key]}"):
                raise InputError(
                    f"This format cannot hold a character in the attribute {key!r}. Write .hif.json."
                )
    return graph


def convert_file_graph(graph: Graph) -> Hypergraph:
    """Invert `build_file_graph`. The names of each side become integers if all of them can."""
    prefix = str(graph.metadata.pop(_PREFIX_ATTRIBUTE, ""))
    graph.names = [
        name.removeprefix(prefix) if attrs.get(SIDE_ATTRIBUTE) == 1 else name
        for name, attrs in zip(graph.names, graph.attrs, strict=True)
    ]
    H = convert_graph(graph)
    node_ids, edge_ids = (parse_ids(list(map(str, ids.tolist()))) for ids in (H.node_ids, H.edge_ids))
    return H.replace(node_ids=node_ids, edge_ids=edge_ids)


def rename_vertices(graph: Graph, key: str) -> bool:
    """Name the vertices by the attribute `key` if it is unique within each side, and return whether it is."""
    side_key = _find_side_key(graph) or ""
    names = [attrs.get(key) for attrs in graph.attrs]
    if not all(isinstance(name, str | int) and name != "" for name in names):
        return False
    if len({(str(attrs[key]), attrs.get(side_key) in (1, "1")) for attrs in graph.attrs}) < len(names):
        return False
    graph.names = [str(attrs.pop(key)) for attrs in graph.attrs]
    return True


def _find_side_key(graph: Graph) -> str | None:
    for key in (SIDE_ATTRIBUTE, "type"):
        sides = [attrs.get(key) for attrs in graph.attrs]
        if not all(side in (0, 1, "0", "1") for side in sides):
            continue
        # Any graph may have an attribute named "type", so that one must also be a valid 2-coloring.
        if key == SIDE_ATTRIBUTE or all(sides[u] != sides[v] for u, v, _ in graph.links):
            return key
    return None


def convert_graph(graph: Graph) -> Hypergraph:
    """Return the hypergraph of a bipartite graph. For any other graph, each link becomes an edge."""
    if (side_key := _find_side_key(graph)) is None:
        return _convert_links_to_edges(graph)
    is_edge = [attrs[side_key] in (1, "1") for attrs in graph.attrs]

    def collect_records(side: bool) -> Records:
        indices = [index for index, vertex_side in enumerate(is_edge) if vertex_side == side]
        attrs = [_unescape_attributes(graph.attrs[index], side_key) for index in indices]
        return Records([graph.names[index] for index in indices], attrs)

    # Links that all start on one side carry no direction.
    has_directions = graph.is_directed and len({is_edge[source] for source, _, _ in graph.links}) == 2
    edge_ids = []
    node_ids = []
    incidence_attrs = []
    directions = []
    for source, target, attrs in graph.links:
        if is_edge[source] == is_edge[target]:
            raise InputError(
                f"The link from {graph.names[source]!r} to {graph.names[target]!r} stays on one side. "
                f"Give each node {side_key} 0 and each group {side_key} 1."
            )
        node, edge = (target, source) if is_edge[source] else (source, target)
        edge_ids.append(graph.names[edge])
        node_ids.append(graph.names[node])
        if attrs.get("direction") in tuple(DIRECTION_NAMES):
            incidence_attrs.append(_unescape_attributes(attrs, "direction"))
            directions.append(attrs["direction"])
        else:
            incidence_attrs.append(_unescape_attributes(attrs, None))
            link_direction = "head" if is_edge[source] else "tail"
            directions.append(link_direction if has_directions else None)
    hint = t"{Argument('transpose', True)} exchanges them"
    return records.build_hypergraph(
        collect_records(False),
        collect_records(True),
        edge_ids,
        Records(node_ids, incidence_attrs),
        directions,
        kind="directed" if any(directions) else "undirected",
        metadata=graph.metadata,
        notes=[Message(t"Read vertices with {side_key} 0 as nodes and 1 as groups ({hint}).")],
    )


def _convert_links_to_edges(graph: Graph) -> Hypergraph:
    link_count = len(graph.links)
    return records.build_hypergraph(
        Records(graph.names, graph.attrs),
        Records(range(link_count), [attrs for _, _, attrs in graph.links]),
        [index for index in range(link_count) for _ in range(2)],
        Records([graph.names[endpoint] for link in graph.links for endpoint in link[:2]]),
        ["tail", "head"] * link_count if graph.is_directed else (),
        kind="directed" if graph.is_directed else "undirected",
        metadata=graph.metadata,
        notes=[
            "This is an ordinary graph, so each link is a group. 'hedgerow reconstruct' finds larger ones."
        ],
    )
