"""A map of points, colored by class."""

from collections.abc import Sequence

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.plotting.palette import GREY, PALETTE, get_color
from hedgerow.report.blocks import Map

MAX_POINTS = 5000
"""The most points that a map draws. More make a browser slow to pan and zoom."""


def select_top_points(importance: Array, max_points: int = MAX_POINTS) -> IntArray:
    """Return the indices of the `max_points` most important points, in ascending order."""
    return np.sort(np.argsort(-importance, kind="stable")[:max_points])


def build_node_map(
    positions: FloatArray,
    nodes: IntArray,
    classes: IntArray,
    class_names: Sequence[str],
    *,
    importance: Array | None = None,
    other: str = "Other",
    caption: str = "",
) -> Map:
    """Place `nodes`, which are indices into the page's dataset, at (n, 2) `positions`.

    Class ``c`` has the ``c``-th color and name. Classes past the palette or the names, and -1, are grey and
    called `other`. A point's area grows with its `importance`.
    """
    n_colored = min(len(class_names), len(PALETTE))
    classes = np.where(classes < n_colored, classes, -1)
    radii = np.full(len(nodes), np.clip(70 / np.sqrt(len(nodes) + 1), 2, 5.5))
    coordinates: FloatArray = np.asarray(positions, dtype=np.float64)
    if len(nodes):
        coordinates = 0.5 + safe_divide(coordinates - _find_center(coordinates), np.ptp(coordinates, axis=0))
        if importance is not None and np.ptp(importance) > 0:
            radii += np.clip(250 / np.sqrt(len(nodes)), 4, 8) * np.sqrt(importance / importance.max())
    points = {
        "nodes": nodes.tolist(),
        "x": coordinates[:, 0].round(4).tolist(),
        "y": coordinates[:, 1].round(4).tolist(),
        "radii": radii.round(2).tolist(),
        "colors": [get_color(code if n_colored else 0) for code in classes.tolist()],
    }
    legend = [(class_names[code], get_color(code)) for code in np.unique(classes[classes >= 0]).tolist()]
    if legend and (classes < 0).any():
        legend.append((other, GREY))
    return Map(points, legend, caption)


def _find_center(coordinates: FloatArray) -> FloatArray:
    return np.asarray((coordinates.min(axis=0) + coordinates.max(axis=0)) / 2)
