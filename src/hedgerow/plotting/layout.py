"""The geometry of a drawing, in pixels: positions, and outlines that exclude non-members."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import ConvexHull
lazy import igraph

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph

_CLEARANCE_PIXELS = 12
_BLOCKED_SEGMENT_COST = 1e6


def compute_layout(
    H: Hypergraph, spacing: float, rng: np.random.Generator, *, with_edges: bool
) -> FloatArray:
    """Return Kamada-Kawai positions, about `spacing` or more apart, of the nodes and, with `with_edges`, the edges."""

    n_vertices = H.n_nodes + H.n_edges
    n_points = n_vertices if with_edges else H.n_nodes
    if n_points < 2:
        return np.zeros((n_points, 2))
    graph = igraph.Graph(n_vertices, np.column_stack([H.members, H.owners + H.n_nodes]).tolist())
    # Unconnected components would be placed a whole diameter apart.
    components = sorted(graph.connected_components(), key=len)
    anchors = rng.choice(components[-1], len(components) - 1).tolist()
    graph.add_edges([(component[0], anchor) for component, anchor in zip(components, anchors, strict=False)])
    start = rng.standard_normal((n_vertices, 2)) * np.sqrt(n_vertices)
    points: FloatArray = np.array(graph.layout_kamada_kawai(seed=start.tolist()).coords)[:n_points]
    points += 1e-3 * rng.standard_normal(points.shape)
    points -= points.mean(axis=0)
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    points *= 0.62 * spacing * np.sqrt(n_points) / np.sqrt(np.square(points).sum(axis=1).mean())
    for _ in range(40):
        points = push_apart(points, spacing, 0.4)
    return np.asarray(points)


def push_apart(points: FloatArray, spacing: float | FloatArray, rate: float) -> FloatArray:
    """Move points that are closer than `spacing`, a number or a matrix, apart by `rate` times the overlap."""
    offsets = points[:, None] - points
    lengths = np.linalg.norm(offsets, axis=2) + np.eye(len(points)) * spacing
    return np.asarray(points + rate * np.einsum("ij,ijk->ik", np.maximum(spacing / lengths - 1, 0), offsets))


def compute_outline_radii(H: Hypergraph) -> FloatArray:
    """Return each outline's distance from its members, by greedy coloring, so that intersecting edges differ."""
    levels = np.full(H.n_edges, -1)
    is_intersecting = (H.incidence.T @ H.incidence).toarray() > 0
    for edge in np.argsort(H.sizes, kind="stable"):
        levels[edge] = min(set(range(H.n_edges)) - set(levels[is_intersecting[edge]].tolist()))
    return np.asarray(24 + levels * min(5, 24 / max(int(levels.max(initial=0)), 1)), dtype=float)


def compute_outline(points: FloatArray, members: IntArray, radius: float) -> tuple[list[FloatArray], bool]:
    """Return polygons that cover `members` if dilated by `radius`, and whether they avoid all other nodes.

    They are the convex hull if that avoids the other nodes, and otherwise a minimum spanning tree of the members.
    """
    member_points = points[members]
    other_points = np.delete(points, members, axis=0)

    def is_clear(start: FloatArray, stop: FloatArray) -> bool:
        direction = stop - start
        fractions = np.clip(
            (other_points - start) @ direction / max(float(direction @ direction), 1e-9), 0, 1
        )
        return bool(
            (
                np.linalg.norm(other_points - start - fractions[:, None] * direction, axis=1)
                > radius + _CLEARANCE_PIXELS
            ).all()
        )

    if len(member_points) < 3:
        return [member_points], is_clear(member_points[0], member_points[-1])
    hull = ConvexHull(member_points, qhull_options="QJ")
    corners = member_points[hull.vertices]
    encloses_other = ((other_points @ hull.equations[:, :2].T + hull.equations[:, 2]) < 0).all(axis=1).any()
    if not encloses_other and all(map(is_clear, corners, np.roll(corners, 1, axis=0), strict=True)):
        return [corners], True
    costs = np.zeros((len(member_points), len(member_points)))
    for a, b in combinations(range(len(member_points)), 2):
        costs[a, b] = np.linalg.norm(member_points[a] - member_points[b])
        if not is_clear(member_points[a], member_points[b]):
            costs[a, b] += _BLOCKED_SEGMENT_COST
    tree = minimum_spanning_tree(costs).tocoo()
    segments = [member_points[[a, b]] for a, b in zip(tree.row, tree.col, strict=True)]
    return segments, tree.data.max() < _BLOCKED_SEGMENT_COST


def select_non_overlapping_labels(points: FloatArray, lengths: IntArray, order: IntArray) -> list[int]:
    """Return the points, in `order`, whose label of `lengths` characters does not overlap an earlier label."""
    selected: list[int] = []
    for point in order.tolist():
        offsets = np.abs(points[selected] - points[point])
        if ((offsets[:, 0] > 3.4 * (lengths[selected] + lengths[point]) + 4) | (offsets[:, 1] > 14)).all():
            selected.append(point)
    return selected
