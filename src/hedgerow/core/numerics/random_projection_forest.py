"""Approximate nearest neighbors by a random projection forest."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_no_allocation
from hedgerow.core.numerics.linalg import normalize_rows
from hedgerow.core.runtime.parallel import open_row_pool, parallel_map
from hedgerow.core.runtime.progress import track_stage

_MAX_LEAF_SIZE = 768
_BLOCK_ROWS = 1024


def search_forest(
    points: FloatArray, k: int, tree_rngs: list[np.random.Generator]
) -> tuple[IntArray, FloatArray]:
    """Return for each unit row of `points` the `k` nearest rows that share a leaf with it, unsorted."""
    indices = np.full((len(points), k), -1, dtype=np.int32)
    cosines = np.full(indices.shape, -np.inf, dtype=np.float32)
    with track_stage("Finding neighbors", len(tree_rngs)) as advance, open_row_pool(block=8) as map_leaves:
        for leaves in parallel_map(_build_leaves, tree_rngs, points, max(_MAX_LEAF_SIZE, 8 * k)):
            map_leaves(_search_leaves, len(leaves), leaves, points, indices, cosines)
            advance()
    return indices, cosines


def _build_leaves(rng: np.random.Generator, points: FloatArray, max_leaf_size: int) -> list[IntArray]:
    leaves: list[IntArray] = []
    pending = [rng.permutation(len(points))]
    while pending:
        if len(rows := pending.pop()) <= max_leaf_size:
            leaves.append(rows)
            continue
        direction = _find_split_direction(points[rng.choice(rows, 256)], rng)
        projections = np.concatenate(
            [points[block] @ direction for block in np.array_split(rows, len(rows) // 512)]
        )
        # Cutting at a rank keeps the tree shallow even when many rows are equal.
        split_rank = int(np.clip((projections < 0).sum(), len(rows) // 4, len(rows) * 3 // 4))
        order = np.argpartition(projections, split_rank)
        pending += [rows[order[:split_rank]], rows[order[split_rank:]]]
    return leaves


def _find_split_direction(sample: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Return the normal of a plane between two centres, after a few steps of spherical 2-means."""
    centers = sample[rng.choice(len(sample), 2, replace=False)]
    for _ in range(2):
        side = sample @ (centers[0] - centers[1]) > 0
        centers = normalize_rows(np.array([side, ~side], dtype=sample.dtype) @ sample)
    direction: FloatArray = centers[0] - centers[1]
    return direction


def _search_leaves(
    start: int, stop: int, leaves: list[IntArray], points: FloatArray, indices: IntArray, cosines: FloatArray
) -> None:
    for rows in leaves[start:stop]:
        leaf_points = points[rows]
        for offset in range(0, len(rows), _BLOCK_ROWS):
            block = slice(offset, offset + _BLOCK_ROWS)
            _update_neighbor_heaps(leaf_points[block] @ leaf_points.T, rows[block], rows, indices, cosines)


@njit_no_allocation
def _update_neighbor_heaps(
    block: FloatArray, rows: IntArray, columns: IntArray, indices: IntArray, cosines: FloatArray
) -> None:
    """Push each of `columns` onto the neighbor heap of each of `rows`: a min-heap by cosine, without duplicates."""
    k = indices.shape[1]
    for i in range(len(rows)):
        row = rows[i]
        heap_indices = indices[row]
        heap_cosines = cosines[row]
        min_cosine = heap_cosines[0]
        heap_size = 0 if heap_indices[0] < 0 else k
        for j in range(len(columns)):
            value = block[i, j]
            column = columns[j]
            if value <= min_cosine or column == row:
                continue
            duplicate_count = 0
            for position in range(heap_size):
                duplicate_count += heap_indices[position] == column
            if duplicate_count:
                continue
            position = 0
            while 2 * position + 1 < k:
                child = 2 * position + 1
                child += child + 1 < k and heap_cosines[child + 1] < heap_cosines[child]
                if heap_cosines[child] >= value:
                    break
                heap_indices[position] = heap_indices[child]
                heap_cosines[position] = heap_cosines[child]
                position = child
            heap_indices[position] = column
            heap_cosines[position] = value
            min_cosine = heap_cosines[0]
