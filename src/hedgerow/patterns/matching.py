"""The edges that a list of nodes resembles: over-representation analysis."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln
lazy import polars as pl

from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray
from hedgerow.core.errors import InputError, counted, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices_by_text, to_id_array
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.progress import logger
from hedgerow.patterns.false_discovery import compute_q_values
from hedgerow.patterns.tables import SUMMARY_ROWS, format_members

_SIGNIFICANCE_LEVEL = 0.05
_RELATIVE_TOLERANCE = 1e-17


@dataclass(frozen=True, eq=False)
class Matches(HTMLReprMixin):
    """The result of `match_edges`. Its arrays are in edge order, and its frame is by ascending p-value.

    Parameters
    ----------
    overlaps : Hypergraph
        The data's edges, restricted to the query.
    sizes : ndarray of int
        The size of each edge within the background.
    expected : ndarray of float
        The overlap that a random query of this size has.
    p_values, q_values : ndarray of float
        The hypergeometric upper tail, and its Benjamini-Hochberg adjustment over all edges.
    query_size, background_size : int
        The numbers of distinct nodes that were tested.
    ignored : list
        The ids of the query that are not in the background.
    """

    overlaps: Hypergraph
    sizes: IntArray
    expected: FloatArray
    p_values: FloatArray
    q_values: FloatArray
    query_size: int
    background_size: int
    ignored: list[Any]

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each edge.

        Returns
        -------
        polars.DataFrame
            The columns ``edge``, ``size``, ``overlap``, ``expected``, ``p_value``, ``q_value`` and ``members``,
            which lists the overlap.
        """
        frame = self.overlaps.edge_frame(
            size=self.sizes,
            overlap=self.overlaps.sizes,
            expected=self.expected,
            p_value=self.p_values,
            q_value=self.q_values,
        )
        frame = frame.with_columns(format_members("members", self.overlaps))
        return frame.sort("p_value", "overlap", descending=[False, True], maintain_order=True)

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow match`` prints as JSON.

        Returns
        -------
        dict
            The sizes of the query and the background, the ignored ids, the number of edges with a q-value of at
            most 0.05, and the first 20 rows.
        """
        return {
            "query_size": self.query_size,
            "background_size": self.background_size,
            "ignored": self.ignored,
            "significant": int(np.count_nonzero(self.q_values <= _SIGNIFICANCE_LEVEL)),
            "best": self.to_frame().head(SUMMARY_ROWS).to_dicts(),
        }


@declare_used_fields()
def match_edges(
    H: Hypergraph, query: Iterable[Hashable], *, background: Iterable[Hashable] | None = None
) -> Matches:
    """Test each edge for a larger overlap with `query` than a random list has. For gene sets, this is enrichment.

    Parameters
    ----------
    H : Hypergraph
        The edges to compare with.
    query : iterable of node ids
        The list. Duplicates count once, and ids outside the background are ignored, with a notice.
    background : iterable of node ids, optional
        The nodes that `query` could have held, which may include ids that `H` lacks. Edges are restricted to it.
        Default: the nodes of `H`.

    Returns
    -------
    Matches

    Raises
    ------
    InputError
        If no id of `query` is both in the background and a node of `H`.

    Examples
    --------
    >>> H = Hypergraph.from_edges({"vowels": list("aeiou"), "start": list("abcde"), "end": list("vwxyz")})
    >>> match_edges(H, ["e", "i", "o"]).to_frame().select("edge", "overlap", "members").row(0)
    ('vowels', 3, 'e;i;o')
    """
    query_ids = _to_distinct_ids(query)
    background_ids = H.node_ids if background is None else _to_distinct_ids(background)
    background_indices = find_indices_by_text(background_ids, query_ids)
    ignored = query_ids[background_indices < 0].tolist()
    tested = np.unique(background_indices[background_indices >= 0])
    sizes = H.sizes
    query_nodes = tested
    if background is not None:
        background_nodes = find_indices_by_text(H.node_ids, background_ids)
        query_nodes = background_nodes[tested]
        sizes = np.diff(_find_incidences(H, background_nodes)[1])
    if not (query_nodes >= 0).any():
        raise InputError(
            f"No id of the query is in the data{'' if background is None else ' and in the background'}. "
            f"The query's ids look like {listing(query_ids[:3].tolist()) or 'nothing'}, "
            f"and the data's like {listing(H.node_ids[:3].tolist())}.",
            parameter="query",
        )
    if ignored:
        logger.warning(
            "Ignored %s that the background lacks: %s.", counted(len(ignored), "id"), listing(ignored)
        )
    incidences, indptr = _find_incidences(H, query_nodes)
    overlaps = Hypergraph(indptr, H.members[incidences], H.node_ids, H.edge_ids)
    p_values = _compute_hypergeometric_tails(overlaps.sizes, sizes, len(tested), len(background_ids))
    return Matches(
        overlaps=overlaps,
        sizes=sizes,
        expected=sizes * len(tested) / len(background_ids),
        p_values=p_values,
        q_values=compute_q_values(p_values * H.n_edges),
        query_size=len(tested),
        background_size=len(background_ids),
        ignored=ignored,
    )


def _to_distinct_ids(ids: Iterable[Hashable]) -> Array:
    return to_id_array(dict.fromkeys([ids] if isinstance(ids, str) else to_id_array(ids).tolist()))


def _find_incidences(H: Hypergraph, nodes: IntArray) -> tuple[IntArray, IntArray]:
    """Return the incidences of those `nodes` that are not negative, and where each edge starts among them."""
    is_selected: BoolArray = np.zeros(H.n_nodes, bool)
    is_selected[nodes[nodes >= 0]] = True
    incidences = np.flatnonzero(is_selected.take(H.members))
    return incidences, np.searchsorted(incidences, H.indptr)


def _compute_hypergeometric_tails(
    overlaps: IntArray, sizes: IntArray, draws: int, population: int
) -> FloatArray:
    """Return P(X >= overlap) for each edge. ``scipy.stats.hypergeom.sf`` gives the same, far more slowly."""
    keys, inverse = np.unique(sizes * (draws + 1) + overlaps, return_inverse=True)
    sizes, overlaps = np.divmod(keys, draws + 1)
    log_factorials = gammaln(np.arange(population + 1) + 1)

    def compute_log_binomial(n: IntArray | int, k: IntArray | int) -> Any:
        return log_factorials[n] - log_factorials[k] - log_factorials[n - k]

    # Each sum runs away from the mean, so that its terms decrease: upwards, or else downwards for the complement.
    is_upper = overlaps * population > sizes * draws
    values = np.where(is_upper, overlaps, overlaps - 1)
    sums = np.zeros(len(keys))
    active = np.arange(len(keys))
    while len(active := active[_is_in_support(values[active], sizes[active], draws, population)]):
        terms = np.exp(
            compute_log_binomial(sizes[active], values[active])
            + compute_log_binomial(population - sizes[active], draws - values[active])
            - compute_log_binomial(population, draws)
        )
        sums[active] += terms
        values[active] += np.where(is_upper[active], 1, -1)
        active = active[terms > _RELATIVE_TOLERANCE * sums[active]]
    return np.where(is_upper, np.minimum(sums, 1), 1 - sums)[inverse]


def _is_in_support(values: IntArray, sizes: IntArray, draws: int, population: int) -> BoolArray:
    return (values >= np.maximum(sizes + draws - population, 0)) & (values <= np.minimum(sizes, draws))
