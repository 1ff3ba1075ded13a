"""GML, the Graph Modelling Language: nested lists of keys and values."""

import re
import sys
from contextlib import suppress
from html.entities import name2codepoint
from typing import Any

from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.bipartite import build_file_graph, convert_file_graph, rename_vertices
from hedgerow.io.graph import Graph
from hedgerow.io.records import Attrs
from hedgerow.io.size_limits import check_nesting_depth
from hedgerow.io.source import PathLike, Source, get_line_number

type _Items = list[tuple[str, Any, int]]
"""The entries of a list: key, value, and offset in the text."""

_TOKEN = re.compile(
    r'#[^\n]*+|(?P<end>\])|(?P<key>[A-Za-z_]\w*+)\s*+(?:(?P<list>\[)|"(?P<text>[^"]*+)"|(?P<bare>[^\s\[\]"]++))|\S'
)
_ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#x([0-9a-fA-F]{1,6})|(\w{2,8}));")
_INVALID_CHARACTER = re.compile("[\0\ud800-\udfff]")


def read_hypergraph(source: Source) -> Hypergraph:
    """Read the first graph in the file as a hypergraph."""
    return convert_file_graph(read_graph(source))


def read_graph(source: Source) -> Graph:
    """Read the first graph in the file. Vertices are named by ``label``, else by ``name``, else by ``id``."""
    text = source.utf8.decode()
    items = next(
        (value for key, value, _ in _parse_items(text) if key == "graph" and isinstance(value, list)), None
    )
    if items is None:
        raise InputError("Expected 'graph [ ... ]'. Save the file again as GML.", line=1)

    def list_elements(element_key: str) -> list[tuple[Attrs, int]]:
        matches = [(value, offset) for key, value, offset in items if key == element_key]
        return [
            (_convert_items(value) if isinstance(value, list) else {}, offset) for value, offset in matches
        ]

    metadata = _convert_items([item for item in items if item[0] not in ("node", "edge", "multigraph")])
    graph = Graph(is_directed=metadata.pop("directed", 0) == 1, metadata=metadata)
    index_by_id: dict[str, int] = {}
    for attrs, offset in list_elements("node"):
        if "id" not in attrs or (vertex_id := str(attrs.pop("id"))) in index_by_id:
            raise InputError("Each node needs a unique id. Give it one.", line=get_line_number(text, offset))
        index_by_id[vertex_id] = len(index_by_id)
        graph.attrs.append(attrs)
    for attrs, offset in list_elements("edge"):
        source_id, target_id = (str(attrs.pop(key, "")) for key in ("source", "target"))
        if source_id not in index_by_id or target_id not in index_by_id:
            message = "An edge's source and target must be the ids of nodes. Correct it."
            raise InputError(message, line=get_line_number(text, offset))
        graph.links.append((index_by_id[source_id], index_by_id[target_id], attrs))
    graph.names = list(index_by_id)
    if not rename_vertices(graph, "label"):
        rename_vertices(graph, "name")
    return graph


def _parse_items(text: str) -> _Items:
    stack: list[_Items] = [[]]
    for match in _TOKEN.finditer(text):
        if match["list"]:
            children: _Items = []
            stack[-1].append((match["key"], children, match.start()))
            stack.append(children)
            check_nesting_depth(len(stack))
        elif match["key"]:
            value = (
                _ENTITY.sub(_decode_entity, match["text"])
                if match["bare"] is None
                else _parse_scalar(match["bare"])
            )
            stack[-1].append((match["key"], value, match.start()))
        elif match["end"] and len(stack) > 1:
            stack.pop()
        elif not match[0].startswith("#"):
            message = "Expected a key and its value. Check the quotes and brackets."
            raise InputError(message, line=get_line_number(text, match.start()))
    if len(stack) > 1:
        _, _, offset = stack[-2][-1]
        message = "This list is not closed. Check that the file was saved completely."
        raise InputError(message, line=get_line_number(text, offset))
    return stack[0]


def _decode_entity(match: re.Match[str]) -> str:
    """Return the character of an entity. `html.unescape` would remap control characters to Windows-1252."""
    decimal, hexadecimal, name = match.groups()
    if name:
        code_point = name2codepoint.get(name, 0)
    elif decimal:
        code_point = int(decimal)
    else:
        code_point = int(hexadecimal, 16)
    is_valid = code_point <= sys.maxunicode and not _INVALID_CHARACTER.match(chr(code_point))
    return chr(code_point) if is_valid else match[0]


def _parse_scalar(token: str) -> Any:
    for number_type in (int, float):
        with suppress(ValueError):
            return number_type(token)
    return token


def _convert_items(items: _Items) -> Attrs:
    """Return `items` as a dictionary, in which a repeated key has a list of values."""
    values_by_key: dict[str, list[Any]] = {}
    for key, value, _ in items:
        values_by_key.setdefault(key, []).append(_convert_items(value) if isinstance(value, list) else value)
    return {key: values[0] if len(values) == 1 else values for key, values in values_by_key.items()}


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write the bipartite graph, in ASCII as the format requires."""
    graph = build_file_graph(H, _INVALID_CHARACTER, identifier_keys=True)
    lines = [f"graph [ {_format_attributes(graph.metadata)}"]
    for index, (name, attrs) in enumerate(zip(graph.names, graph.attrs, strict=True)):
        lines.append(f"  node [ {_format_attributes({'id': index, 'label': name} | attrs)} ]")
    for u, v, attrs in graph.links:
        lines.append(f"  edge [ {_format_attributes({'source': u, 'target': v} | attrs)} ]")
    write_bytes(path, ["\n".join([*lines, "]\n"]).encode()])


def _format_attributes(attrs: Attrs) -> str:
    return " ".join(f"{key} {_format_scalar(value)}" for key, value in attrs.items())


def _format_scalar(value: str | float) -> str:
    if isinstance(value, str):
        return '"' + re.sub(r'[^ -~]|["&]', lambda match: f"&#{ord(match[0])};", value) + '"'
    # A real number requires a decimal point, even before an exponent.
    return str(int(value)) if isinstance(value, int) else re.sub(r"^(-?\d+)e", r"\1.0e", repr(value)).upper()
