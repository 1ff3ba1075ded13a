"""Windows: the small sub-hypergraphs that Janus is trained on, each a random walk from one edge."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from hedgerow import measures
from hedgerow.core.algorithms.components import components
from hedgerow.core.algorithms.random_walks import sample_edge_walks
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import gather_row_indices
from hedgerow.core.transforms import dual


@dataclass(frozen=True)
class Batch:
    """Some windows: their ``nodes`` (windows × rows) and ``edges`` (windows × columns).

    The cell in row ``rows[i]`` and column ``columns[i]`` is on; both count through the whole batch.
    """

    nodes: Tensor
    edges: Tensor
    rows: Tensor
    columns: Tensor


class Windows:
    """For each edge, the edges of a walk on the line graph from it, and the nodes that stand as its rows.

    With ``rows`` a window has that many nodes: those that it touches, or a random choice of them, and then
    others. Without, it has all nodes, and memory is spent on them only a batch at a time. With ``visits``
    there are about two windows for each edge, and each edge occurs about in proportion to its entry.
    """

    def __init__(
        self,
        H: Hypergraph,
        length: int,
        rows: int | None,
        rng: np.random.Generator,
        visits: FloatArray | None = None,
    ) -> None:
        self.H = H
        starts = np.arange(H.n_edges)
        if visits is not None:
            starts = np.repeat(starts, np.maximum(np.round(2 * visits / visits.mean()), 1).astype(np.int64))
        jump = 0.1 if components(H).any() else 0.0
        # The unbiased walk visits an edge in proportion to its number of neighbors.
        weights = None if visits is None else visits / np.maximum(measures.neighbour_counts(dual(H)), 1)
        self.edges = sample_edge_walks(H, starts, length, rng, p=2, q=0.5, jump=jump, target_weights=weights)
        self.nodes: IntArray = np.broadcast_to(np.arange(H.n_nodes), (len(starts), H.n_nodes))
        if rows is not None and rows < H.n_nodes:
            blocks = np.array_split(self.edges, -(-len(starts) // 4096))
            self.nodes = np.concatenate([self._choose_rows(block, rows, rng) for block in blocks])

    def __len__(self) -> int:
        return len(self.edges)

    def gather_incidences(self, edges: IntArray) -> tuple[IntArray, IntArray]:
        """Return the members of some edges, and for each the index of its edge in the flattened array."""
        flat = edges.ravel()
        return self.H.members[gather_row_indices(self.H.indptr, flat)], np.repeat(
            np.arange(len(flat)), self.H.sizes[flat]
        )

    def _choose_rows(self, edges: IntArray, rows: int, rng: np.random.Generator) -> IntArray:
        n, (members, columns) = self.H.n_nodes, self.gather_incidences(edges)
        others = rng.permutation(n)[(rng.integers(n, size=(len(edges), 1)) + np.arange(rows)) % n]
        touched = columns // edges.shape[1] * n + members
        keys, first = np.unique(
            np.append(touched, np.arange(len(edges))[:, None] * n + others), return_index=True
        )
        ranked = keys[np.lexsort((rng.random(len(keys)), first >= len(touched), keys // n))]
        starts = np.searchsorted(keys, np.arange(len(edges)) * n)
        nodes: IntArray = ranked[starts[:, None] + np.arange(rows)] % n
        return np.sort(nodes, axis=1)

    def build_batch(self, window_indices: IntArray, device: torch.device) -> Batch:
        """Return the windows at these indices."""
        nodes = self.nodes[window_indices]
        edges = self.edges[window_indices]
        n = self.H.n_nodes
        members, columns = self.gather_incidences(edges)
        keys = (np.arange(len(window_indices))[:, None] * n + nodes).ravel()
        cell_keys = columns // edges.shape[1] * n + members
        rows = np.minimum(np.searchsorted(keys, cell_keys), len(keys) - 1)
        is_row = keys[rows] == cell_keys
        return Batch(*(torch.tensor(a, device=device) for a in (nodes, edges, rows[is_row], columns[is_row])))

    def split_indices(self, size: int) -> list[IntArray]:
        """Return the indices of all windows, ``size`` at a time."""
        return np.array_split(np.arange(len(self)), -(-len(self) // size))
