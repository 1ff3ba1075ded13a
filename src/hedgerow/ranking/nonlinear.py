"""Two nonlinear eigenvectors of Tudisco and Higham: node-edge centrality, and the core-periphery score."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
lazy import polars as pl

from hedgerow.core.array_types import FloatArray, SparseArray
from hedgerow.core.errors import InputError, check_choice
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.numerics.fixed_point import (
    LOG_EPSILON,
    compute_segment_log_softmax,
    compute_segment_max,
    solve_fixed_point,
)
from hedgerow.core.operators import weights
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.ranking.components import convert_if_tall, split_components
from hedgerow.ranking.methods import PRESETS, USED_FIELDS


@dataclass(frozen=True, eq=False)
class NodeEdgeScores(HTMLReprMixin):
    """The result of `node_edge_scores`. Each array sums to 1, unless there are no edges.

    Parameters
    ----------
    nodes : ndarray of shape (n_nodes,)
        The score of each node.
    edges : ndarray of shape (n_edges,)
        The score of each edge.
    """

    nodes: FloatArray
    edges: FloatArray

    def to_dict(self) -> dict[str, list[float]]:
        """Convert to plain values.

        Returns
        -------
        dict
            ``nodes`` and ``edges``, as lists.
        """
        return {"nodes": self.nodes.tolist(), "edges": self.edges.tolist()}

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table. `Hypergraph.node_frame` and `Hypergraph.edge_frame` give ids instead of indices.

        Returns
        -------
        polars.DataFrame
            ``level`` (``"node"`` or ``"edge"``), ``index`` and ``score``.
        """
        return pl.concat(
            pl.DataFrame({"score": scores}).with_row_index().select(pl.lit(level).alias("level"), pl.all())
            for level, scores in (("node", self.nodes), ("edge", self.edges))
        )


def _build_edge_matrix(H: Hypergraph) -> SparseArray:
    return convert_if_tall(
        sparse.csr_array((np.ones(H.n_incidences), H.members, H.indptr), (H.n_edges, H.n_nodes))
    )


@declare_used_fields(*USED_FIELDS["node-edge"])
def node_edge_scores(
    H: Hypergraph, *, preset: str = "linear", max_iter: int = 1000, tol: float = 1e-7
) -> NodeEdgeScores:
    """Score nodes by their edges and edges by their members: x ∝ g(B W y), y ∝ ψ(Bᵀ N φ(x)).

    Components are treated as in `eigenvector`. An iteration costs O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights W and node weights N are used.
    preset : {"linear", "log-exp", "max"}, default="linear"
        An edge scores the sum of its members' scores, their product, or approximately their maximum.
    max_iter : int, default=1000
        The maximum number of iterations. A warning is logged if it is reached.
    tol : float, default=1e-7
        The convergence tolerance.

    Returns
    -------
    NodeEdgeScores
        x and y.

    Raises
    ------
    InputError
        If `preset` is unknown.

    References
    ----------
    Tudisco and Higham (2021), *Node and edge nonlinear eigenvector centrality for hypergraphs*.

    Examples
    --------
    >>> node_edge_scores(Hypergraph.from_edges([["a", "b"], ["b", "c"]])).nodes.round(3).tolist()
    [0.25, 0.5, 0.25]
    """
    check_choice("preset", preset, PRESETS)
    components = split_components(H, min_size=1)
    edges = np.zeros(H.n_edges)
    if not components.H.n_edges:
        return NodeEdgeScores(np.zeros(H.n_nodes), edges)
    member_exponent, node_exponent = PRESETS[preset]
    gather = _build_edge_matrix(components.H)
    node_weights = weights(H, "node")
    edge_weights = weights(components.H)
    scatter = gather.T
    edge_weights = edge_weights / edge_weights.max()

    def score_edges(log_scores: FloatArray) -> FloatArray:
        if not member_exponent:
            products = gather @ (node_weights * log_scores)
            return np.exp(products - compute_segment_max(products, components.edge_labels))  # type: ignore[no-any-return]
        sums: FloatArray = gather @ (
            node_weights
            * np.exp(member_exponent * (log_scores - compute_segment_max(log_scores, components.labels)))
        )
        return sums if member_exponent == 1 else sums ** (1 / member_exponent)

    def update(log_scores: FloatArray) -> FloatArray:
        return node_exponent * np.log(scatter @ (edge_weights * score_edges(log_scores)) + LOG_EPSILON)  # type: ignore[no-any-return]

    # Products can have several fixed points, and extrapolation might jump from one to another.
    history_size = 8 if member_exponent else 0
    log_scores = solve_fixed_point(
        update,
        components.labels,
        "Node-edge centrality",
        max_iter=max_iter,
        tol=tol,
        history_size=history_size,
    )
    edge_scores = score_edges(log_scores)
    scales = safe_divide(
        components.weight_fractions,
        np.bincount(components.edge_labels, edge_scores, len(components.weight_fractions)),
    )
    edges[(H.sizes > 0) & (weights(H) > 0)] = edge_scores * scales[components.edge_labels]
    return NodeEdgeScores(components.combine_scores(np.exp(log_scores)), edges)


@declare_used_fields(*USED_FIELDS["node-edge"])
def node_edge(H: Hypergraph, *, preset: str = "linear") -> FloatArray:
    """Compute the node scores of `node_edge_scores`.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights W and node weights N are used.
    preset : {"linear", "log-exp", "max"}, default="linear"
        As for `node_edge_scores`.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores, which sum to 1.

    Raises
    ------
    InputError
        If `preset` is unknown.
    """
    return node_edge_scores(H, preset=preset).nodes


@declare_used_fields(*USED_FIELDS["core-periphery"])
def core_periphery(
    H: Hypergraph, *, q: float = 10.0, p: float = 11.0, max_iter: int = 1000, tol: float = 1e-9
) -> FloatArray:
    """Compute the x ≥ 0 with ‖x‖_p = 1 that maximizes Σ_e w_e ‖x_e‖_q / |e|.

    The q-norm approximates a maximum, so the highest scores go to a small set of nodes that intersects most
    edges. The solution is unique for any number of components. An iteration costs O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    q : float, default=10.0
        The order of the norm within an edge.
    p : float, default=11.0
        The order of the norm of x.
    max_iter : int, default=1000
        The maximum number of iterations. A warning is logged if it is reached.
    tol : float, default=1e-9
        The convergence tolerance.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores. An isolated node has 0.

    Raises
    ------
    InputError
        Unless 1 <= q < p.

    References
    ----------
    Tudisco and Higham (2023), *Core-periphery detection in hypergraphs*.

    Examples
    --------
    >>> int(core_periphery(Hypergraph.from_edges([[0, 1], [1, 2], [1, 3, 4]])).argmax())
    1
    """
    if not 1 <= q < p:
        raise InputError(f"q and p must satisfy 1 <= q < p; got q={q!r} and p={p!r}.")
    edge_weights = safe_divide(weights(H), H.sizes)
    gather = _build_edge_matrix(H)
    if not edge_weights.any():
        return np.zeros(H.n_nodes)
    scatter = gather.T
    edge_weights = edge_weights / edge_weights.max()
    labels = np.zeros(H.n_nodes, dtype=np.int64)

    def update(log_scores: FloatArray) -> FloatArray:
        norms = gather @ np.exp(q * (log_scores - log_scores.max())) + LOG_EPSILON
        log_gradient = np.log(scatter @ (edge_weights * norms ** (1 / q - 1)) + LOG_EPSILON)
        return ((q - 1) * log_scores + log_gradient) / (p - 1)  # type: ignore[no-any-return]

    log_scores = solve_fixed_point(update, labels, "The core-periphery score", max_iter=max_iter, tol=tol)
    scores: FloatArray = np.exp(compute_segment_log_softmax(p * log_scores, labels) / p) * (
        scatter @ edge_weights > 0
    )
    return scores
