"""Reading candidate edges."""

from contextlib import suppress
from functools import partial

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices_by_text
from hedgerow.core.transforms import filter_nodes, take_edges
from hedgerow.io.api import read
from hedgerow.io.detection import get_format_by_suffix
from hedgerow.io.source import PathLike
from hedgerow.io.tabular.column_names import MEMBER_LIST_NAMES, match_columns

_QUERY_DELIMITERS = ("\t", ";", ",", " ")


def read_candidates(
    path: PathLike,
    H: Hypergraph,
    *,
    encoding: str | None = None,
    members: str | None = None,
    group: str | None = None,
    member: str | None = None,
    member_sep: str | None = None,
) -> Hypergraph:
    """Read edges to score against `H`, in their order.

    The ids of `H` resolve what the file leaves ambiguous: a first line that names one of its nodes is an edge and
    not a header.

    Parameters
    ----------
    path : str or os.PathLike
        Any file that `hedgerow.read` accepts.
    H : Hypergraph
        The history.
    encoding : str, optional
        The text encoding. Default: UTF-8.
    members, group, member, member_sep : str, optional
        As for `hedgerow.read`. They are used only if the file has those columns.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If the file cannot be read, or if none of its members is a node of `H`.
    """
    candidates = None
    if path != "-":
        candidates = _read_headerless(path, H, encoding)
        if candidates is None and (members or group or member or member_sep):
            with suppress(InputError):
                candidates = read(
                    path,
                    encoding=encoding,
                    members=members,
                    group=group,
                    member=member,
                    member_sep=member_sep,
                )
    if candidates is None:
        candidates = read(path, encoding=encoding)
    first_ids = _get_first_edge(candidates)
    if (
        len(first_ids) == 1
        and not _has_any_node(H, first_ids)
        and match_columns([str(first_ids[0])], MEMBER_LIST_NAMES)
    ):
        candidates = take_edges(candidates, np.arange(1, candidates.n_edges))
    candidates = filter_nodes(candidates, min_degree=1)
    if not _has_any_node(H, candidates.node_ids):
        examples = ""
        if candidates.n_nodes and H.n_nodes:
            examples = (
                f" They look like {candidates.node_ids.item(0)!r}, and its nodes like {H.node_ids.item(0)!r}."
            )
        raise InputError(
            f"no member of a candidate is in the data.{examples} Separate the members with ';'.", path=path
        )
    return candidates


def read_queries(path: PathLike, H: Hypergraph, *, encoding: str | None = None) -> Hypergraph:
    """Read sets of nodes of `H`, in their order, for `Recommender.recommend`.

    A few short lines cannot show their delimiter: ``whole milk`` may be one name or two. So the reading that finds
    the most nodes of `H` is used.

    Parameters
    ----------
    path : str or os.PathLike
        One query a line, or any file that `read_candidates` accepts.
    H : Hypergraph
        The history.
    encoding : str, optional
        The text encoding. Default: UTF-8.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If the file cannot be read, or if none of its members is a node of `H`.
    """
    readings = []
    for sep in _QUERY_DELIMITERS if path != "-" else ():
        with suppress(InputError):
            readings.append(read(path, format="lines", sep=sep, encoding=encoding))
    readings = [edges for edges in readings if _compute_known_fraction(H, edges) > 0]
    try:
        readings.insert(0, read_candidates(path, H, encoding=encoding))
    except InputError:
        if not readings:
            raise
    return max(readings, key=partial(_compute_known_fraction, H))


def _compute_known_fraction(H: Hypergraph, edges: Hypergraph) -> float:
    """Return the fraction of the incidences of `edges` whose node is in `H`."""
    return float(np.mean((find_indices_by_text(H.node_ids, edges.node_ids) >= 0)[edges.members]))


def _read_headerless(path: PathLike, H: Hypergraph, encoding: str | None) -> Hypergraph | None:
    """Return a delimited file as one edge a line if its first line names a node of `H`, else None."""
    with suppress(InputError):
        if get_format_by_suffix(path) in ("csv", "tsv"):
            edges = read(path, format="lines", encoding=encoding)
            if _has_any_node(H, _get_first_edge(edges)):
                return edges
    return None


def _get_first_edge(edges: Hypergraph) -> Array:
    return edges.node_ids[edges.members_of(0)] if edges.n_edges else edges.node_ids[:0]


def _has_any_node(H: Hypergraph, node_ids: Array) -> bool:
    return bool((find_indices_by_text(H.node_ids, node_ids) >= 0).any())
