"""The check of a size limit, and the limits that several packages share.

A limit of one method is a constant of its module. ``docs/limits.md`` lists them all.
"""

from string.templatelib import Template

from hedgerow.core.errors import LimitError
lazy from hedgerow.core.array_types import IntArray

MAX_PAIRS = 400_000_000
"""Maximum number of entries of a clique projection or line graph, estimated before it is built."""

MAX_BYTES = 16 * 2**30
"""Maximum decompressed size of a file."""

FREE_BYTES = 2**27
"""Decompressed size below which `MAX_RATIO` is not checked."""

MAX_RATIO = 200
"""Maximum compression ratio of a file. Real data stays under 30."""

MAX_DEPTH = 100
"""Maximum nesting depth of a JSON or GML file."""

FREE_CELLS = 50_000_000
"""Cell count below which `MAX_CELLS_PER_BYTE` is not checked."""

MAX_CELLS_PER_BYTE = 100
"""Maximum number of cells of a sheet, a Parquet file or a set of attributes, for each byte of the file."""

MAX_UNLISTED = 20_000_000
"""Maximum number of nodes or edges that a header may declare beyond those that fit in the file."""


def check_limit(quantity_name: str, amount: float, limit: float, hint: str | Template) -> None:
    """Raise `LimitError`, with `hint` as the alternative, if `amount` exceeds `limit`."""
    if amount > limit:
        raise LimitError(t"Too many {quantity_name}: {amount:,.0f}, and the limit is {limit:,.0f}. {hint}")


def estimate_pair_count(block_sizes: IntArray, order: int) -> float:
    """Return an upper bound on the entries of a square matrix of this `order` that is a union of full blocks."""
    return min(float((block_sizes.astype(float) ** 2).sum()), float(order) ** 2)
