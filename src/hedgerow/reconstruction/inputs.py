"""Conversion of any representation of a graph to `Pairs`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import Array, FloatArray
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import factorize, parse_ids, validate_unique_ids
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.transforms import clique_projection
from hedgerow.io.api import load_graph
from hedgerow.io.graph import EdgeList, Graph, convert_igraph, convert_networkx
from hedgerow.io.source import PathLike, Source
from hedgerow.io.tabular.options import ReadOptions
from hedgerow.reconstruction.pairs import Pairs
from hedgerow.reconstruction.simplification import simplify_edge_list
lazy from hedgerow.io.inputs.edge_list import LinkColumns, convert_edge_frame, read_edge_list

_WEIGHT_ATTRIBUTES = ("weight", "count", "value")


def as_pairs(graph: Any, *, weight: str | None = None, count_repeats: bool = False) -> Pairs:
    """Convert a graph to a simple undirected graph.

    Weights become counts if they are positive integers and not all 1. Those of a repeated pair are summed, unless
    the graph lists the same weight in both directions.

    Parameters
    ----------
    graph : object
        Rows ``(a, b)`` or ``(a, b, weight)``, also as an array or a frame; a mapping from ``(a, b)`` to weight; an
        adjacency matrix; a NetworkX or igraph graph; a path; or a `Hypergraph`, for its clique projection.
    weight : str, optional
        The column or edge attribute of the weights. Default: one named ``weight``, ``count`` or ``value``.
    count_repeats : bool, default=False
        Whether each row of an unweighted graph is one co-occurrence.

    Returns
    -------
    Pairs
        Its ``notes`` list what was merged or dropped.

    Raises
    ------
    InputError
        If `graph` has none of these forms, or has a missing id or a non-numeric weight.

    Examples
    --------
    >>> pairs = as_pairs([("a", "b"), ("b", "a"), ("c", "c")])
    >>> pairs.n_nodes, pairs.n_pairs, len(pairs.notes)
    (3, 1, 3)
    """
    if isinstance(graph, Pairs):
        return graph
    if isinstance(graph, str | os.PathLike):
        return read_pairs(graph, weight=weight, count_repeats=count_repeats)
    if isinstance(graph, Hypergraph):
        with warn_ignored_fields(graph, "Reconstruction", ("edge_weights",)):
            return simplify_edge_list(_convert_matrix(sparse.triu(clique_projection(graph)), graph.node_ids))
    if sparse.issparse(graph) or _is_dense_adjacency(graph):
        return simplify_edge_list(_convert_matrix(graph, np.arange(graph.shape[0])))
    if hasattr(graph, "columns"):
        edge_list = convert_edge_frame(graph, weight)
    elif isinstance(graph, Graph):
        edge_list = _convert_graph(graph, weight)
    elif hasattr(graph, "get_edgelist"):
        edge_list = _convert_graph(convert_igraph(graph), weight)
    elif hasattr(graph, "adj"):
        edge_list = _convert_graph(convert_networkx(graph), weight)
    else:
        edge_list = _convert_rows(graph)
    return simplify_edge_list(edge_list, count_repeats=count_repeats)


def read_pairs(
    path: PathLike,
    *,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    count_repeats: bool = False,
    header: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
    sep: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Pairs:
    """Read a graph from GraphML, GML, an adjacency matrix (``.mtx``, ``.npz``) or an edge list.

    In an edge list, a row with one id is an isolated node. So are the unused numbers of a list that starts with
    ``# nodes N edges E``.

    Parameters
    ----------
    path : str or os.PathLike
        The file, or ``"-"`` for standard input.
    source, target : str, optional
        The endpoint columns, by name or by number from 1. Default: inferred from the header, or else the first two.
    weight : str, optional
        The column or edge attribute of the weights. Default: inferred from the header, or else a numeric third
        column, unless it holds years or timestamps.
    count_repeats : bool, default=False
        Whether each row of an unweighted graph is one co-occurrence.
    header : bool, optional
        Whether the first row holds the column names. Default: detected.
    format, encoding, sep, sheet, decimal : str, optional
        As for `hedgerow.read`.

    Returns
    -------
    Pairs
        Its ``notes`` list what was inferred, merged or dropped.

    Raises
    ------
    InputError
        If the file is missing or malformed, or its columns are ambiguous.
    """
    file = Source(path, encoding)
    with file.attach_path_to_errors():
        if (graph := load_graph(file, format)) is not None:
            if all(isinstance(name, str) for name in graph.names):
                graph.names = parse_ids(graph.names).tolist()
            edge_list = _convert_graph(graph, weight)
        else:
            options = ReadOptions(sep=sep, sheet=sheet, decimal=decimal)
            edge_list = read_edge_list(
                file, LinkColumns(source, target, weight), options, format=format, header=header
            )
        return simplify_edge_list(edge_list, count_repeats=count_repeats)


def _is_dense_adjacency(graph: Any) -> bool:
    """Two or three rows of an edge list can be square too, so a matrix that small must be symmetric and hollow."""
    if not isinstance(graph, np.ndarray) or graph.ndim != 2 or graph.dtype.kind not in "biuf":
        return False
    is_square = graph.shape[0] == graph.shape[1]
    return is_square and (len(graph) > 3 or bool((graph == graph.T).all() and not graph.diagonal().any()))


def _convert_matrix(matrix: Any, node_ids: Array) -> EdgeList:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"A graph's matrix is square, but this has shape {matrix.shape}.")
    adjacency = sparse.csr_array(matrix, dtype=float, copy=True)
    adjacency.sum_duplicates()
    adjacency.eliminate_zeros()
    entries = (adjacency if (adjacency != adjacency.T).nnz else sparse.triu(adjacency)).tocoo()
    return EdgeList(node_ids, np.column_stack([entries.row, entries.col]), entries.data)


def _convert_graph(graph: Graph, weight: str | None) -> EdgeList:
    endpoints = np.array([(u, v) for u, v, _ in graph.links], dtype=np.int64).reshape(-1, 2)
    weights = _extract_weights([attrs for _, _, attrs in graph.links], weight)
    return EdgeList(validate_unique_ids(graph.names, "node"), endpoints, weights)


def _extract_weights(link_attrs: Sequence[Mapping[str, Any]], name: str | None) -> FloatArray | None:
    keys = sorted({key for attrs in link_attrs for key in attrs}, key=str)
    if name is not None and name not in keys:
        raise InputError(f"No pair has an attribute {name!r}. Choose from: {keys}.", parameter="weight")
    key_by_lowercase = {str(key).lower(): key for key in keys}
    key = name or next(filter(None, map(key_by_lowercase.get, _WEIGHT_ATTRIBUTES)), None)
    if key is None:
        return None
    values = [attrs.get(key) for attrs in link_attrs]
    try:
        return np.array(values, dtype=float)
    except TypeError, ValueError:
        invalid_value = next(value for value in values if not isinstance(value, Real | None))
        raise InputError(f"A weight must be a number, but one is {invalid_value!r}. Correct it.") from None


def _convert_rows(rows: Any) -> EdgeList:
    weights: FloatArray | None = None
    ids: Any
    if isinstance(rows, np.ndarray) and rows.dtype.kind == "i" and rows.ndim == 2 and rows.shape[1] in (2, 3):
        ids = rows[:, :2].ravel()
        weights = rows[:, 2].astype(float) if rows.shape[1] == 3 else None
    elif isinstance(rows, Iterable):
        if isinstance(rows, Mapping):
            rows = [(*key, value) if isinstance(key, tuple) else key for key, value in rows.items()]
        elif isinstance(rows, np.ndarray):
            rows = rows.tolist()
        rows = [_validate_row(row, index) for index, row in enumerate(rows)]
        ids = [node_id for row in rows for node_id in row[:2]]
        if any(len(row) == 3 for row in rows):
            values: list[Any] = [row[2] if len(row) == 3 else {} for row in rows]
            weights = _extract_weights(
                [value if isinstance(value, Mapping) else {"weight": value} for value in values], None
            )
    else:
        raise InputError(
            f"Expected pairs, a sparse matrix, or a NetworkX or igraph graph, not {type(rows).__name__}."
        )
    codes, node_ids = factorize(ids, lambda index: f"Pair {index // 2}")
    return EdgeList(node_ids, codes.reshape(-1, 2), weights)


def _validate_row(row: Any, index: int) -> Any:
    if isinstance(row, set | frozenset) and len(row) == 2:
        return sorted(row, key=repr)
    if not isinstance(row, tuple | list | np.ndarray) or len(row) not in (2, 3):
        raise InputError(f"Pair {index} is {row!r}, but each must be (a, b) or (a, b, weight).")
    return row
