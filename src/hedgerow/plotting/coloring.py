"""The color classes of a drawing's nodes or edges, from an attribute or from labels."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import is_missing
from hedgerow.core.labels import Labels, align_labels
from hedgerow.core.messages import Argument
from hedgerow.plotting.palette import PALETTE

_N_QUANTILES = 5


@dataclass(frozen=True, eq=False)
class Coloring:
    """A class for each node or edge, as `level` says. Class -1 is a missing value or one past the palette."""

    level: str
    codes: IntArray
    names: list[str]


def build_coloring(H: Hypergraph, color_by: str | Labels) -> Coloring:
    """Return the classes of an attribute, of ``"time"``, or of node labels. Many numbers are binned by quantile."""
    if not isinstance(color_by, str):
        return _encode_values("node", align_labels(H, color_by), allow_bins=False)
    columns = {} if H.times is None else {"time": ("edge", H.times)}
    columns |= {name: ("edge", values) for name, values in H.edge_attrs.items()}
    columns |= {name: ("node", values) for name, values in H.node_attrs.items()}
    if color_by not in columns:
        choices = f"Its other columns are {listing(columns, 20)}." if columns else "It has no other columns."
        raise InputError(t"The data has no column {color_by!r} for {Argument('color_by')}. {choices}")
    return _encode_values(*columns[color_by], allow_bins=True)


def _encode_values(level: str, values: Array, *, allow_bins: bool) -> Coloring:
    cells = values.tolist()
    rows = np.flatnonzero([not is_missing(cell) for cell in cells])
    present = [cells[row] for row in rows.tolist()]
    is_ordered = values.dtype.kind == "M" or all(isinstance(cell, Real) for cell in present)
    distinct, inverse, counts = np.unique(
        present if is_ordered else list(map(str, present)), return_inverse=True, return_counts=True
    )
    names = list(map(_format_value, distinct.tolist()))
    if is_ordered and allow_bins and len(distinct) > len(PALETTE):
        _, starts, classes = np.unique(
            (counts.cumsum() - counts) * _N_QUANTILES // len(rows), return_index=True, return_inverse=True
        )
        limits = zip(starts, [*starts[1:] - 1, -1], strict=True)
        names = [" to ".join(dict.fromkeys([names[first], names[last]])) for first, last in limits]
    elif is_ordered and len(distinct) <= len(PALETTE):
        classes = np.arange(len(distinct))
    else:
        kept = np.argsort(-counts, kind="stable")[: len(PALETTE)]
        classes = np.full(len(distinct), -1)
        classes[kept] = np.arange(len(kept))
        names = [names[index] for index in kept]
    codes = np.full(len(cells), -1)
    codes[rows] = classes[inverse]
    return Coloring(level, codes, names)


def _format_value(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
