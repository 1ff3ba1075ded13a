"""GraphML: a bipartite graph, an ordinary graph, or a graph with ``hyperedge`` elements."""

import re
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers.expat import ErrorString
from xml.sax.saxutils import escape, quoteattr

from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.bipartite import SIDE_ATTRIBUTE, build_file_graph, convert_file_graph, rename_vertices
from hedgerow.io.graph import Graph
from hedgerow.io.records import Attrs
from hedgerow.io.size_limits import MARKUP_BYTES_PER_CELL, check_cell_count
from hedgerow.io.source import PathLike, Source

type _Hyperedge = tuple[str | None, Attrs, list[tuple[int, str | None]]]
"""The id, the attributes, and the vertex index and type of each endpoint."""

_INVALID_XML_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NAMESPACE = "urn:hedgerow"
"""Of the XML attribute ``type``, which gives the type of a value that differs from that of its key."""

_ENDPOINT_DIRECTIONS = frozendict({"out": "tail", "in": "head"})
_VALUE_PARSERS: frozendict[str, Callable[[str], Any]] = frozendict(
    boolean=lambda text: text.strip().lower() in ("true", "1"), int=int, long=int, float=float, double=float
)


def read_hypergraph(source: Source) -> Hypergraph:
    """Read the first graph in the file as a hypergraph."""
    return convert_file_graph(read_graph(source))


def read_graph(source: Source) -> Graph:
    """Read the first graph in the file. A ``hyperedge`` becomes a vertex on the side of the edges."""
    root = _parse_xml(source)
    if (graph_element := root.find("{*}graph")) is None:
        raise InputError("There is no <graph> in this file. Save it again as GraphML.")
    keys = {key.get("id"): key for key in root.iterfind("{*}key")}
    defaults = [(key, default) for key in keys.values() for default in key.iterfind("{*}default")]
    check_cell_count(len(defaults) * len(graph_element), len(source.data) // MARKUP_BYTES_PER_CELL)

    def parse_attributes(element: Element, domain: str) -> Attrs:
        entries = [(key, default) for key, default in defaults if key.get("for", "all") in (domain, "all")]
        for data in element.iterfind("{*}data"):
            if data.get("key") not in keys:
                raise InputError(f"The key {data.get('key')!r} is used but not declared. Add its <key>.")
            entries.append((keys[data.get("key")], data))
        return {
            key.get("attr.name", key.get("id", "")): _parse_value(key, data)
            for key, data in entries
            if not len(data)
        }

    is_directed = graph_element.get("edgedefault") == "directed"
    graph = Graph(is_directed=is_directed, metadata=parse_attributes(graph_element, "graph"))
    index_by_name: dict[str, int] = {}

    def get_or_add_vertex(name: str | None) -> int:
        if not name:
            raise InputError("A node has no id, or a link lacks one of its ends. Fill it in.")
        if name not in index_by_name:
            index_by_name[name] = len(graph.names)
            graph.names.append(name)
            graph.attrs.append({})
        return index_by_name[name]

    for node in graph_element.iterfind(".//{*}node"):
        graph.attrs[get_or_add_vertex(node.get("id"))] |= parse_attributes(node, "node")
    links = [
        (
            get_or_add_vertex(link.get("source")),
            get_or_add_vertex(link.get("target")),
            parse_attributes(link, "edge"),
        )
        for link in graph_element.iterfind(".//{*}edge")
    ]
    hyperedges: list[_Hyperedge] = []
    for element in graph_element.iterfind(".//{*}hyperedge"):
        endpoints = [
            (get_or_add_vertex(end.get("node")), end.get("type")) for end in element.iterfind("{*}endpoint")
        ]
        hyperedges.append((element.get("id"), parse_attributes(element, "hyperedge"), endpoints))
    if hyperedges:
        hyperedges += [(None, attrs, [(u, None), (v, None)]) for u, v, attrs in links]
        _add_hyperedges(graph, hyperedges)
    else:
        graph.links = links
        # igraph writes the ids n0, n1, ..., and the names as an attribute.
        if all(name == f"n{index}" for index, name in enumerate(graph.names)):
            rename_vertices(graph, "name")
    return graph


def _parse_xml(source: Source) -> Element:
    # The XML parser decodes a document that declares an encoding other than Unicode.
    declares_encoding = source.encoding is None and re.match(
        rb"<\?xml[^>]*encoding=.(?!(?i:utf))", source.data
    )
    data = source.data if declares_encoding else source.utf8.lstrip()
    if b"<!ENTITY" in data:
        raise InputError("The file defines XML entities, which can grow without bound. Remove its DOCTYPE.")
    try:
        return ElementTree.fromstring(data if declares_encoding else data.decode())
    except ElementTree.ParseError as error:
        raise InputError(
            f"This is not XML ({ErrorString(error.code)}). Save it again.", line=error.position[0]
        ) from None
    except LookupError, ValueError:
        raise InputError(
            t"The declared encoding is unknown. Name it with {Argument('encoding')}.", line=1
        ) from None


def _parse_value(key: Element, data: Element) -> Any:
    type_name = data.get(f"{{{_NAMESPACE}}}type", key.get("attr.type", "string"))
    text = data.text or ""
    if type_name not in _VALUE_PARSERS:
        return text
    try:
        return _VALUE_PARSERS[type_name](text) if text.strip() else None
    except ValueError:
        raise InputError(
            f"{text[:40]!r} is no {type_name}, as {key.get('attr.name')!r} must be. Correct it."
        ) from None


def _add_hyperedges(graph: Graph, hyperedges: list[_Hyperedge]) -> None:
    for attrs in graph.attrs:
        attrs[SIDE_ATTRIBUTE] = 0
    used_names = {name for name, _, _ in hyperedges}
    for index, (name, attrs, endpoints) in enumerate(hyperedges):
        default_name = str(index)
        while default_name in used_names:
            default_name += "_"
        for vertex, endpoint_type in endpoints:
            direction = _ENDPOINT_DIRECTIONS.get(endpoint_type or "")
            graph.links.append((vertex, len(graph.names), {"direction": direction} if direction else {}))
        graph.names.append(name or default_name)
        graph.attrs.append(attrs | {SIDE_ATTRIBUTE: 1})


def _get_type_name(value: object) -> str:
    return {bool: "boolean", int: "long", float: "double"}.get(type(value), "string")


def _infer_key_types(graph: Graph) -> dict[tuple[str, str], str]:
    """Return one type for each domain and attribute name: igraph rejects a name that is declared twice."""
    domains = {"graph": [graph.metadata], "node": graph.attrs, "edge": [attrs for _, _, attrs in graph.links]}
    key_types: dict[tuple[str, str], str] = {}
    for domain, rows in domains.items():
        for attrs in rows:
            for name, value in attrs.items():
                type_name = _get_type_name(value)
                previous = key_types.setdefault((domain, name), type_name)
                if previous != type_name:
                    key_types[domain, name] = (
                        "double" if {previous, type_name} == {"long", "double"} else "string"
                    )
    return key_types


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write the bipartite graph, which NetworkX, igraph and Gephi can open."""
    graph = build_file_graph(H, _INVALID_XML_CHARACTER)
    key_types = _infer_key_types(graph)
    key_ids = {key: f"d{index}" for index, key in enumerate(key_types)}

    def format_attributes(domain: str, attrs: Attrs) -> str:
        elements = []
        for name, value in attrs.items():
            type_name = _get_type_name(value)
            text = str(value).lower() if type_name == "boolean" else escape(str(value), {"\r": "&#13;"})
            type_override = "" if type_name == key_types[domain, name] else f' hedgerow:type="{type_name}"'
            elements.append(f'<data key="{key_ids[domain, name]}"{type_override}>{text}</data>')
        return "".join(elements)

    names = list(map(quoteattr, graph.names))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:hedgerow="{_NAMESPACE}">',
    ]
    for (domain, name), type_name in key_types.items():
        lines.append(
            f'<key id="{key_ids[domain, name]}" for="{domain}" attr.name={quoteattr(name)} attr.type="{type_name}"/>'
        )
    lines.append(f'<graph edgedefault="undirected">{format_attributes("graph", graph.metadata)}')
    for name, attrs in zip(names, graph.attrs, strict=True):
        lines.append(f"<node id={name}>{format_attributes('node', attrs)}</node>")
    for u, v, attrs in graph.links:
        lines.append(f"<edge source={names[u]} target={names[v]}>{format_attributes('edge', attrs)}</edge>")
    write_bytes(path, ["\n".join([*lines, "</graph>", "</graphml>\n"]).encode()])
