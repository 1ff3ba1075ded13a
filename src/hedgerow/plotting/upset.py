"""The counts of an UpSet plot: how many nodes are in each exact combination of edges."""

from dataclasses import dataclass

import numpy as np

from hedgerow.core.array_types import BoolArray, IntArray
from hedgerow.core.errors import counted
from hedgerow.core.transforms import take_edges
from hedgerow.plotting.equivalence import find_equivalent_nodes
from hedgerow.plotting.selection import Selection

MAX_ROWS = 50
"""A plot of more edges keeps the largest, and its caption says so."""
MAX_COLUMNS = 40
"""A plot of more combinations keeps the largest, and its caption says so."""


@dataclass(frozen=True, eq=False)
class UpSet:
    """A row for each of ``edges``, by decreasing size, and a column for each combination, by decreasing count.

    ``columns`` has the nodes of each combination, and ``matrix[row, column]`` whether they are in that edge. All
    indices refer to the ``H`` of the `Selection`.
    """

    edges: IntArray
    columns: list[IntArray]
    matrix: BoolArray
    caption: str


def count_intersections(selection: Selection) -> UpSet:
    """Count the nodes in each exact combination of the selected edges."""
    H = selection.H
    edges = np.argsort(-H.sizes, kind="stable")[:MAX_ROWS]
    rows = take_edges(H, edges)
    combinations = [nodes for nodes in find_equivalent_nodes(rows) if rows.degrees[nodes[0]]]
    combinations.sort(key=lambda nodes: (-len(nodes), -rows.degrees[nodes[0]]))
    columns = combinations[:MAX_COLUMNS]
    caption = f"{selection.caption} Each bar counts the nodes that are in exactly the groups marked below it."
    if len(edges) < H.n_edges:
        caption += f" Only the {len(edges)} largest groups are considered."
    if len(columns) < len(combinations):
        caption += (
            f" Shown: the {len(columns)} largest of {len(combinations):,} combinations, "
            f"with {counted(sum(map(len, columns)), 'node')}."
        )
    first_nodes = np.array([nodes[0] for nodes in columns], dtype=np.int64)
    return UpSet(edges, columns, rows.incidence[first_nodes].toarray().T > 0, caption)
