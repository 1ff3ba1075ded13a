"""Degree and PageRank."""

from collections.abc import Hashable, Iterable

import numpy as np

from hedgerow.core.algorithms.components import components
from hedgerow.core.array_types import FloatArray
from hedgerow.core.directions import split_directions
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.operators import Operator, strengths, walk, weights
from hedgerow.core.runtime.progress import logger
from hedgerow.ranking.methods import USED_FIELDS

_MAX_SOLVER_DAMPING = 0.999
"""At a damping of 1 the linear system is singular."""
_MAX_SOLVER_DEGREE_RATIO = 1e8
"""Past this, the norm of conjugate gradients loses the nodes of highest weighted degree in rounding."""


@declare_used_fields(*USED_FIELDS["degree"])
def degree(H: Hypergraph) -> FloatArray:
    """Compute the weighted degree of each node.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The number of edges that contain each node, or their total weight.

    Examples
    --------
    >>> degree(Hypergraph.from_edges([["a", "b"], ["b"]])).tolist()
    [1.0, 2.0]
    """
    return strengths(H)


@declare_used_fields(*USED_FIELDS["pagerank"])
def pagerank(
    H: Hypergraph,
    *,
    damping: float = 0.85,
    sources: Iterable[Hashable] | None = None,
    max_iter: int = 1000,
    tol: float = 1e-10,
) -> FloatArray:
    """Compute PageRank with edge-dependent vertex weights: π = α πP + (1 − α) s.

    The walk selects one of a node's edges by edge weight, then one of that edge's members by incidence weight. An
    iteration costs O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge, incidence and node weights are used.
    damping : float, default=0.85
        α, the probability of not restarting. The walk always restarts from an isolated node.
    sources : iterable of node ids, optional
        The nodes at which the walk restarts. Default: any node, in proportion to its weight times the mean edge
        weight of its component, so that weights also count between components.
    max_iter : int, default=1000
        The maximum number of iterations. A warning is logged if it is reached.
    tol : float, default=1e-10
        The convergence tolerance.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores, which sum to 1.

    Raises
    ------
    InputError
        If `damping` is outside [0, 1], or `sources` is empty or has an unknown id.

    References
    ----------
    Chitra and Raphael (2019), *Random walks on hypergraphs with edge-dependent vertex weights*.

    Examples
    --------
    >>> pagerank(Hypergraph.from_edges([["a", "b"], ["b", "c"]])).round(4).tolist()
    [0.2625, 0.475, 0.2625]
    """
    return _solve_pagerank(
        H, walk(H, stay=False), damping, sources, max_iter, tol, H.incidence_weights is None
    )


@declare_used_fields(*USED_FIELDS["directed-pagerank"])
def compute_directed_pagerank(
    H: Hypergraph,
    *,
    damping: float = 0.85,
    sources: Iterable[Hashable] | None = None,
    max_iter: int = 1000,
    tol: float = 1e-10,
) -> FloatArray:
    """Compute `pagerank` for the walk that steps from the tail of an edge to its head.

    The walk restarts from a node that is in no tail. Without directions it equals `pagerank`.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Directions and all weights are used.
    damping, sources, max_iter, tol
        As for `pagerank`.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores, which sum to 1.

    Raises
    ------
    InputError
        As for `pagerank`.
    """
    tails, heads = split_directions(H)
    to_heads = walk(heads, stay=False).right
    step_weights = (weights(H) * (to_heads.sum(axis=1) > 0))[tails.owners]
    to_edges = tails.matrix(
        safe_divide(step_weights, np.bincount(tails.members, step_weights)[tails.members])
    )
    return _solve_pagerank(H, Operator(to_edges, to_heads), damping, sources, max_iter, tol, False)


def _solve_pagerank(
    H: Hypergraph,
    transitions: Operator,
    damping: float,
    sources: Iterable[Hashable] | None,
    max_iter: int,
    tol: float,
    is_reversible: bool,
) -> FloatArray:
    check_range("damping", damping, 0, 1)
    if sources is None:
        restart = _compute_restart_weights(H)
    else:
        restart = np.zeros(H.n_nodes)
        restart[H.node_positions(sources)] = 1
        if not restart.any():
            raise InputError("sources is empty. Pass at least one node id, or None.")
    restart = safe_divide(restart, restart.sum())
    if not H.n_nodes:
        return restart
    degrees = strengths(H)
    degrees = safe_divide(degrees, degrees.max())
    is_well_scaled = degrees.min(initial=1, where=degrees > 0) * _MAX_SOLVER_DEGREE_RATIO > 1
    if is_reversible and is_well_scaled and damping <= _MAX_SOLVER_DAMPING:
        scores, has_converged = _solve_symmetrized(transitions, degrees, restart, damping, max_iter, tol)
    else:
        scores, has_converged = _iterate_walk(transitions, restart, damping, max_iter, tol)
    if not has_converged:
        logger.warning(
            "PageRank did not converge in max_iter=%d iterations. Lower damping, or raise max_iter.", max_iter
        )
    return scores


def _solve_symmetrized(
    transitions: Operator, degrees: FloatArray, restart: FloatArray, damping: float, max_iter: int, tol: float
) -> tuple[FloatArray, bool]:
    """Solve (I − αPᵀ)x = s by conjugate gradients. For a reversible walk, D^(−1/2) Pᵀ D^(1/2) is symmetric."""
    roots = np.sqrt(np.where(degrees > 0, degrees, 1))
    tol = max(tol, 1e-100)  # Below that, the squared norm would underflow to 0.
    backward = transitions.T
    scores = restart.copy()
    residual = damping * (backward @ scores)
    direction = residual.copy()
    squared_norm = np.square(residual / roots).sum()
    for _ in range(max_iter):
        if np.abs(residual).sum() < tol:
            break
        image = direction - damping * (backward @ direction)
        step = squared_norm / ((direction / roots) @ (image / roots))
        scores += step * direction
        residual -= step * image
        previous_norm, squared_norm = squared_norm, np.square(residual / roots).sum()
        direction = residual + squared_norm / previous_norm * direction
    np.maximum(scores, 0, out=scores)
    return scores / scores.sum(), bool(np.abs(residual).sum() < tol)


def _iterate_walk(
    transitions: Operator, restart: FloatArray, damping: float, max_iter: int, tol: float
) -> tuple[FloatArray, bool]:
    backward = transitions.T
    scores = restart
    for _ in range(max_iter):
        previous = scores
        scores = damping * np.asarray(backward @ scores, dtype=np.float64)
        scores += max(1 - scores.sum(), 0) * restart
        if np.abs(scores - previous).sum() < tol:
            return scores, True
    return scores, False


def _compute_restart_weights(H: Hypergraph) -> FloatArray:
    """Return each node's weight times the mean edge weight over the incidences of its component.

    The walk never leaves a component, so only the restart distribution can weigh one against another.
    """
    restart = weights(H, "node")
    if H.edge_weights is not None and H.n_incidences:
        labels = components(H)
        mean_weights = safe_divide(np.bincount(labels, strengths(H)), np.bincount(labels, H.degrees))[labels]
        is_isolated = H.degrees == 0
        mean_weights[is_isolated] = mean_weights[~is_isolated].min()
        restart = restart * safe_divide(mean_weights, mean_weights.max())
    return restart if restart.any() else np.ones(H.n_nodes)
