"""The diffusion of random vectors along the edges, which is `FastEmbedding` without features."""

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, SparseArray
from hedgerow.core.numerics.linalg import compute_principal_components
from hedgerow.core.operators import Operator
from hedgerow.core.runtime.parallel import open_row_pool
from hedgerow.core.runtime.progress import track_items
from hedgerow.embedding.kernels.diffusion import FIXED_POINT_ONE, average_into_edges, average_into_nodes


def diffuse_noise(P: Operator, rank: int, n_steps: int, rng: np.random.Generator) -> FloatArray:
    """Return the principal components of the mean of `n_steps` steps of the walk `P` from Gaussian columns.

    After each step the columns are centred and the rows normalised. Memory traffic dominates, so a step is two
    passes over int16 values: from nodes to edges, and back.
    """
    n_nodes, n_edges = P.left.shape
    total = rng.standard_normal((n_nodes, 2 * rank), dtype=np.float32)
    total *= FIXED_POINT_ONE / max(total.max(), -total.min())
    node_values = total.astype(np.int16)
    edge_values = np.empty((n_edges, 2 * rank), dtype=np.int16)
    total.fill(0)
    self_loops = np.zeros(n_nodes, dtype=np.float32) if P.diagonal is None else P.diagonal
    looped_nodes = np.flatnonzero(self_loops)
    edge_mass = P.left.sum(axis=0)
    to_edges = _get_kernel_arrays(P.right)
    to_nodes = _get_kernel_arrays(P.left)
    with open_row_pool() as map_rows:
        for _ in track_items(range(n_steps), "Diffusing"):
            sums = map_rows(average_into_edges, n_edges, *to_edges, node_values, edge_mass, edge_values)
            column_sums = np.sum(sums, axis=0) + self_loops[looped_nodes] @ node_values[looped_nodes]
            mean = (column_sums / n_nodes).astype(np.float32)
            map_rows(
                average_into_nodes, n_nodes, *to_nodes, edge_values, self_loops, mean, node_values, total
            )
    del edge_values, node_values
    total /= n_steps * FIXED_POINT_ONE
    return compute_principal_components(total, rank, random_state=rng)


def _get_kernel_arrays(matrix: SparseArray) -> tuple[Array, Array, Array]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data
