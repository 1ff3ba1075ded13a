"""Checks that a small file cannot cause a large allocation."""

from hedgerow.core import limits
from hedgerow.core.errors import InputError

MARKUP_BYTES_PER_CELL = 100
"""Divisor of a JSON or XML file's size in `check_cell_count`, since markup is far larger than its values."""


def check_decompressed_size(decompressed_bytes: int, compressed_bytes: int) -> None:
    """Raise `LimitError` if the decompressed size or the compression ratio exceeds its limit."""
    max_bytes = min(max(limits.FREE_BYTES, limits.MAX_RATIO * compressed_bytes), limits.MAX_BYTES)
    hint = "If you trust the file, decompress it first."
    limits.check_limit("bytes once decompressed", decompressed_bytes, max_bytes, hint)


def check_cell_count(cell_count: int, file_bytes: int) -> None:
    """Raise `LimitError` if a table spans far more cells than a file of `file_bytes` can fill."""
    max_cells = max(limits.FREE_CELLS, limits.MAX_CELLS_PER_BYTE * file_bytes)
    hint = "Remove the columns that are nearly empty."
    limits.check_limit("cells for a file of this size", cell_count, max_cells, hint)


def check_declared_count(quantity_name: str, declared_count: int, file_bytes: int) -> None:
    """Raise if a count in a header is negative, or far more than a file of `file_bytes` can list."""
    if declared_count < 0:
        raise InputError(f"The header declares {declared_count} {quantity_name}. Correct it.")
    hint = "Correct the header, or number the ids consecutively."
    limits.check_limit(f"{quantity_name} declared", declared_count, limits.MAX_UNLISTED + file_bytes, hint)


def check_nesting_depth(depth: int) -> None:
    """Raise `LimitError` if a JSON or GML document is nested too deeply."""
    limits.check_limit("levels of nesting", depth, limits.MAX_DEPTH, "Flatten the attributes.")
