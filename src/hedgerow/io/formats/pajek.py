"""Pajek networks. In a two-mode network, the first mode holds the nodes and the second the edges."""

import re
from typing import Any

from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.io.bipartite import SIDE_ATTRIBUTE, convert_file_graph
from hedgerow.io.graph import Graph
from hedgerow.io.size_limits import check_declared_count
from hedgerow.io.source import Source

_VERTEX = re.compile(r'\d+(?:\s+(?:"([^"]*)"|(\S+)))?')
_COUNT = re.compile(r"[0-9]{1,18}")
_WEIGHT = re.compile(r"-?(?:[0-9]{1,30}\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?")
_LINK_SECTIONS = ("*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix")


def read_hypergraph(source: Source) -> Hypergraph:
    """Read the first network of the file. In one of a single mode, each link is an edge."""
    return convert_file_graph(read_graph(source))


def read_graph(source: Source) -> Graph:
    """Read the first network of the file. A name that two vertices of one mode share gets the vertex number."""
    graph = Graph()
    section = ""
    first_mode_count = 0
    matrix_row = 0
    for number, line in enumerate(source.read_lines(), 1):
        tokens = line.split()
        if not tokens or tokens[0].startswith("%"):
            continue
        try:
            if tokens[0].startswith("*"):
                section = tokens[0].lower()
                matrix_row = 0
                if graph.names and section not in _LINK_SECTIONS:
                    break
                if section == "*vertices":
                    first_mode_count = _declare_vertices(graph, tokens[1:], len(source.data))
            elif section == "*vertices":
                index = _parse_vertex(tokens[0], graph)
                label = _VERTEX.match(line.strip())
                graph.names[index] = (label and (label[1] or label[2] or "").strip()) or graph.names[index]
            elif section in _LINK_SECTIONS:
                graph.links += _parse_links(section, tokens, graph, matrix_row, first_mode_count)
                graph.is_directed |= not first_mode_count and section in ("*arcs", "*arcslist", "*matrix")
                matrix_row += 1
        except InputError as error:
            error.line = number
            raise
    if not graph.names:
        raise InputError("Expected a line such as '*Vertices 5 3'. Save the network again.")
    _number_duplicate_names(graph)
    return graph


def _declare_vertices(graph: Graph, tokens: list[str], file_bytes: int) -> int:
    """Add the vertices that a header declares, and return the size of the first mode, or 0 if there is only one."""
    counts = [int(token) for token in tokens[:2] if _COUNT.fullmatch(token)]
    if not counts or counts[-1] > counts[0]:
        raise InputError("Expected the number of vertices, and then that of the first mode. Correct it.")
    check_declared_count("vertices", counts[0], file_bytes)
    first_mode_count = counts[1] if len(counts) > 1 else 0
    graph.names = [str(number) for number in range(1, counts[0] + 1)]
    graph.attrs = [
        {SIDE_ATTRIBUTE: int(index >= first_mode_count)} if first_mode_count else {}
        for index in range(counts[0])
    ]
    return first_mode_count


def _parse_vertex(token: str, graph: Graph) -> int:
    if not _COUNT.fullmatch(token) or not 1 <= int(token) <= len(graph.names):
        raise InputError(f"{token[:40]!r} is not a vertex number from 1 to {len(graph.names):,}. Correct it.")
    return int(token) - 1


def _parse_links(
    section: str, tokens: list[str], graph: Graph, matrix_row: int, first_mode_count: int
) -> list[tuple[int, int, dict[str, Any]]]:
    if section == "*matrix":
        row_count = first_mode_count or len(graph.names)
        if (
            len(tokens) != len(graph.names) - first_mode_count
            or matrix_row >= row_count
            or not all(map(_WEIGHT.fullmatch, tokens))
        ):
            raise InputError("The matrix does not have one number for each pair of vertices. Correct it.")
        entries = enumerate(map(float, tokens), first_mode_count)
        return [
            (matrix_row, column, {} if weight == 1 else {"weight": weight})
            for column, weight in entries
            if weight
        ]
    source = _parse_vertex(tokens[0], graph)
    if section.endswith("list"):
        return [(source, _parse_vertex(token, graph), {}) for token in tokens[1:]]
    target = _parse_vertex(tokens[1] if len(tokens) > 1 else "", graph)
    has_weight = len(tokens) > 2 and _WEIGHT.fullmatch(tokens[2])
    return [(source, target, {"weight": float(tokens[2])} if has_weight else {})]


def _number_duplicate_names(graph: Graph) -> None:
    used_names = set()
    for index, attrs in enumerate(graph.attrs):
        while (attrs.get(SIDE_ATTRIBUTE), graph.names[index]) in used_names:
            graph.names[index] += f" ({index + 1})"
        used_names.add((attrs.get(SIDE_ATTRIBUTE), graph.names[index]))
