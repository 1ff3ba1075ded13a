"""The Z- and H-eigenvectors of the adjacency tensor, which is never built.

Each edge is padded to the largest size r of its component, by repeating its members in every way.
"""

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import LimitError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import gather_row_indices
from hedgerow.core.numerics.fixed_point import LOG_EPSILON, compute_segment_max, solve_fixed_point
from hedgerow.core.operators import weights
from hedgerow.core.runtime.progress import logger
from hedgerow.core.transforms import merge_repeats
from hedgerow.ranking.components import split_components
from hedgerow.ranking.kernels.tensor_derivatives import compute_log_derivatives
from hedgerow.ranking.methods import USED_FIELDS
from hedgerow.ranking.perron import compute_block_perron_vectors, compute_perron_vector

MAX_PADDING = 100
"""The maximum difference of the edge sizes in a component. Beyond it, the series coefficients underflow."""

MIN_OPERATION_BUDGET = 5e8
OPERATIONS_PER_INCIDENCE = 4000
"""An iteration may take this many operations for each incidence, or `MIN_OPERATION_BUDGET` if that is more."""
_OPERATIONS_PER_DERIVATIVE = 50
"""The fixed cost of one derivative, besides its products of series."""


class _AdjacencyTensor:
    """The implicit adjacency tensor, as the logarithms of the first or second derivatives of each edge's form."""

    def __init__(self, H: Hypergraph, *, second_order: bool) -> None:
        H = merge_repeats(H.replace(edge_weights=weights(H)))
        self.components = split_components(H)
        H = self.components.H
        self.H = H
        self.orders = compute_segment_max(H.sizes.astype(np.float64), self.components.edge_labels)
        self._padding = (self.orders - H.sizes).astype(np.int64)
        _check_padding_cost(H, self._padding, second_order)
        self._second_order = second_order
        self._lengths = H.sizes * (H.sizes + 1) // 2 if second_order else H.sizes
        # At x = 1 an edge gives each of its members its weight.
        unit_derivatives = self._evaluate_derivatives(np.zeros(H.n_nodes), False, H.n_incidences)[
            H.indptr[:-1]
        ]
        self._scales = np.repeat(np.log(weights(H)) - unit_derivatives, self._lengths)

    def _evaluate_derivatives(self, log_scores: FloatArray, second_order: bool, n_values: int) -> FloatArray:
        out = np.empty(n_values)
        compute_log_derivatives(self.H.indptr, self.H.members, self._padding, log_scores, second_order, out)
        return out

    def compute_log_terms(self, log_scores: FloatArray) -> FloatArray:
        return self._scales + self._evaluate_derivatives(log_scores, self._second_order, len(self._scales))


def _check_padding_cost(H: Hypergraph, padding: IntArray, second_order: bool) -> None:
    n_derivatives = H.sizes * (H.sizes / 2 if second_order else 1.0)
    n_operations = n_derivatives @ ((padding + 1) ** 2 + _OPERATIONS_PER_DERIVATIVE)
    budget = max(MIN_OPERATION_BUDGET, OPERATIONS_PER_INCIDENCE * H.n_incidences)
    if padding.max(initial=0) > MAX_PADDING or n_operations > budget:
        raise LimitError(
            t"This centrality pads every edge to the largest size, {H.sizes.max():,}, which costs too much. Use "
            t"{Argument('method', 'eigenvector')} or {Argument('method', 'node-edge')}, or remove the largest edges."
        )


@declare_used_fields(*USED_FIELDS["h-eigenvector"])
def h_eigenvector(H: Hypergraph, *, max_iter: int = 1000, tol: float = 1e-8) -> FloatArray:
    """Compute the unique positive x with λ x_i^(r−1) = Σ_{e∋i} w_e Π_{j∈e∖i} x_j.

    Each edge is padded to the largest size r of its component, by repeating its members in every way. Components
    are treated as in `eigenvector`. An iteration costs O(Σ |e| (r − |e|)²).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    max_iter : int, default=1000
        The maximum number of iterations. A warning is logged if it is reached.
    tol : float, default=1e-8
        The convergence tolerance.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores, which sum to 1.

    Raises
    ------
    LimitError
        If the sizes in a component differ too much to pad the edges.

    References
    ----------
    Benson (2019), *Three hypergraph eigenvector centralities*; Aksoy, Amburg and Young (2024), *Scalable tensor
    methods for nonuniform hypergraphs*.

    Examples
    --------
    >>> x = h_eigenvector(Hypergraph.from_edges([[0, 1, 2], [0, 3, 4]]))
    >>> round(float(x[0] / x[1]) ** 3, 6)
    2.0
    """
    tensor = _AdjacencyTensor(H, second_order=False)
    H = tensor.H
    exponents = np.ones(H.n_nodes)
    if not H.n_edges:
        return np.zeros(H.n_nodes)
    exponents[H.members] = tensor.orders[H.owners] - 1

    def update(log_scores: FloatArray) -> FloatArray:
        terms = tensor.compute_log_terms(log_scores)
        node_maxima = np.zeros(H.n_nodes)
        incidence_maxima = compute_segment_max(terms, H.members)
        node_maxima[H.members] = incidence_maxima
        sums = np.bincount(H.members, np.exp(terms - incidence_maxima), H.n_nodes)
        # Without damping, the iteration oscillates on a bipartite graph.
        image: FloatArray = 0.2 * log_scores + 0.8 * (node_maxima + np.log(sums + LOG_EPSILON)) / exponents
        return image

    log_scores = solve_fixed_point(
        update, tensor.components.labels, "H-eigenvector centrality", max_iter=max_iter, tol=tol
    )
    return tensor.components.combine_scores(np.exp(log_scores))


@declare_used_fields(*USED_FIELDS["z-eigenvector"])
def z_eigenvector(H: Hypergraph, *, max_iter: int = 300, tol: float = 1e-8) -> FloatArray:
    """Compute an x ≥ 0 with λ x_i = Σ_{e∋i} w_e Π_{j∈e∖i} x_j.

    The solution is not unique. This is the one reached from uniform scores by x += ½ (Perron vector of T x^(r−2)
    − x); with large edges it concentrates on a few nodes. Padding and components are as in `h_eigenvector`. An
    iteration costs O(Σ |e|² (r − |e|)²).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    max_iter : int, default=300
        The maximum number of iterations. A warning is logged if it is reached.
    tol : float, default=1e-8
        The convergence tolerance.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores, which sum to 1.

    Raises
    ------
    LimitError
        If the sizes in a component differ too much to pad the edges.

    References
    ----------
    Benson and Gleich (2019), *Computing tensor Z-eigenvectors with dynamical systems*.

    Examples
    --------
    >>> x = z_eigenvector(Hypergraph.from_edges([[0, 1, 2, 3], [0, 4, 5, 6]]))
    >>> round(float(x[0] / x[1]) ** 2, 5)
    2.0
    """
    tensor = _AdjacencyTensor(H, second_order=True)
    H = tensor.H
    components = tensor.components
    if not H.n_edges:
        return np.zeros(H.n_nodes)
    first, second = _list_member_pairs(H)
    rows = components.sorted_indices[first]
    columns = components.sorted_indices[second]
    symmetry_factors = np.where(first == second, 0.5, 1.0)
    pair_labels = components.labels[first]
    order = np.argsort(components.sorted_indices)
    has_converged = dict[int, bool]()

    def update(log_scores: FloatArray) -> FloatArray:
        terms = tensor.compute_log_terms(log_scores)
        scores = np.exp(log_scores[order])
        values = symmetry_factors * np.exp(terms - compute_segment_max(terms, pair_labels))
        upper = sparse.csr_array((values, (rows, columns)), (H.n_nodes, H.n_nodes))
        for batch in components.iter_batches():
            block = upper[batch.nodes, batch.nodes]
            block = block + block.T
            if batch.is_dense:
                scores[batch.nodes] = compute_block_perron_vectors(block, batch.size)
            else:
                scores[batch.nodes], has_converged[batch.start] = compute_perron_vector(
                    block, scores[batch.nodes], 300, tol / 100
                )
        image: FloatArray = np.log(
            np.exp(log_scores) + components.normalize_scores(scores[components.sorted_indices]) + LOG_EPSILON
        )
        return image

    log_scores = solve_fixed_point(
        update, components.labels, "Z-eigenvector centrality", max_iter=max_iter, tol=tol, history_size=0
    )
    if not all(has_converged.values()):
        logger.warning("The last Perron vector did not converge, so the Z-eigenvector is approximate.")
    return components.combine_scores(np.exp(log_scores))


def _list_member_pairs(H: Hypergraph) -> tuple[IntArray, IntArray]:
    """Return the two ends of each pair i ≤ j of each edge, in the kernel's order."""
    incidences = np.arange(H.n_incidences)
    spans = np.column_stack([incidences, H.indptr[1:][H.owners]])
    return np.repeat(H.members, spans[:, 1] - incidences), H.members[
        gather_row_indices(spans.ravel(), 2 * incidences)
    ]
