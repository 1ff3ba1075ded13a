"""Rows with a stray quote or with surplus cells, which stop the reading only if a column that is used is affected."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import counted
from hedgerow.io.size_limits import check_cell_count
from hedgerow.io.tabular.column_names import MEMBER_LIST_NAMES, match_columns, strip_column_number

_PROFILE_ROWS = 1000
_SHAPE_LENGTH = 8


def split_leniently(line: str, sep: str) -> tuple[list[str], list[int]]:
    """Return the cells of a line in which quotes are not escaped, and the indices of those that have such a quote.

    Examples
    --------
    >>> split_leniently('"On "Tea"",2005', ",")
    (['On "Tea"', '2005'], [0])
    """
    cells: list[str] = []
    stray_indices = []
    offset = 0
    last_closing = len(line) - 1 if line.endswith('"') else line.rfind('"' + sep)
    while offset <= len(line):
        if line.startswith('"', offset) and offset < last_closing:
            closing = line.find('"' + sep, offset + 1)
            stop = (last_closing if closing < 0 else closing) + 1
            cell = line[offset + 1 : stop - 1]
        else:
            stop = line.find(sep, offset) % (len(line) + 1)
            cell = line[offset:stop]
        if '"' in cell.replace('""', ""):
            stray_indices.append(len(cells))
        cells.append(cell if stray_indices[-1:] == [len(cells)] else cell.replace('""', '"'))
        offset = stop + 1
    return cells, stray_indices


def align_rows(
    rows: list[list[str]], lines: Sequence[int], sep: str, text_bytes: int
) -> tuple[dict[int, tuple[int, str]], list[str]]:
    """Make `rows`, the first of which is the header, no wider than it, in place.

    Return, for each column that a surplus cell may have shifted or split, the first line where it did and the
    cause; and notes.
    """
    header = rows[0]
    width = len(header)
    wide_indices = [index for index, row in enumerate(rows) if any(map(str.strip, row[width:]))]
    if not wide_indices:
        return {}, []
    if (stem := strip_column_number(header[-1])) and width > 1 and stem == strip_column_number(header[-2]):
        max_width = max(map(len, rows))
        check_cell_count(max_width * len(rows), text_bytes)
        header += [f"{stem} {number}" for number in range(width + 1, max_width + 1)]
        return {}, []
    is_systematic = len(wide_indices) == len(rows) - 1 and {len(row) for row in rows[1:]} == {width + 1}
    if is_systematic and _has_row_names(rows[1:]):
        header.insert(0, "")
        return {}, ["The header has no cell for the first column, as in R. Read that column as row names."]
    if is_systematic:
        header.append("")
        return {}, [
            "Every row is one cell wider than the header, so the columns after the surplus cell are shifted."
        ]
    if match_columns([header[-1]], MEMBER_LIST_NAMES) and width <= 2:
        for index in wide_indices:
            rows[index][width - 1 :] = [sep.join(rows[index][width - 1 :])]
        return {}, []
    wide = set(wide_indices)
    regular_rows = [row for index, row in enumerate(rows[1:], 1) if index not in wide][:_PROFILE_ROWS]
    shapes = [
        Counter(_get_shape(row[column]) for row in regular_rows if column < len(row))
        for column in range(width)
    ]
    fits = np.array([_fit_cells(rows[index], shapes) for index in wide_indices], dtype=float)
    if len(wide_indices) > len(regular_rows):
        fits[:] = fits.mean(axis=0)  # So many rows have one cause, on which they vote.
    first_lines: dict[int, tuple[int, str]] = {}
    for index, (fits_left, fits_right) in zip(wide_indices, fits, strict=True):
        row = rows[index]
        first, last = _locate_surplus(fits_left, fits_right)
        surplus_count = len(row) - width
        rows[index] = [*row[:first], *[""] * (last - first + 1), *row[last + surplus_count + 1 :]]
        for column in range(first, last + 1):
            first_lines.setdefault(
                column, (lines[index], f"The row has {len(row)} cells, but the header has {width}")
            )
    note = (
        f"{counted(len(wide_indices), 'row is', 'rows are')} wider than the header, the first on line "
        f"{lines[wide_indices[0]]:,}. Left out the cells that may be shifted, in {counted(len(first_lines), 'column')}."
    )
    return first_lines, [note]


def _has_row_names(rows: list[list[str]]) -> bool:
    """Return whether the first cells count the rows from 1, or are the unique labels of rows of 0 and 1."""
    first_cells = [row[0] for row in rows]
    is_binary = {cell for row in rows for cell in row[1:]} <= {"0", "1", "TRUE", "FALSE"}
    is_counter = first_cells == list(map(str, range(1, len(rows) + 1)))
    return len(rows) > 1 and (is_counter or (is_binary and len(set(first_cells)) == len(rows)))


def _get_shape(cell: str) -> str:
    """Return the start of `cell` with each run of digits as 9 and each run of words as a."""
    shape = re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", cell[:40].rstrip())
    return re.sub(r"\d+", "9", shape)[:_SHAPE_LENGTH]


def _fit_cells(row: list[str], shapes: list[Counter[str]]) -> list[list[bool]]:
    """Return whether each column gets a cell of a shape that it has, if `row` is aligned left and if it is right."""
    cell_shapes = list(map(_get_shape, row))
    alignments = (cell_shapes[: len(shapes)], cell_shapes[-len(shapes) :])
    return [[cell in shape for cell, shape in zip(cells, shapes, strict=True)] for cells in alignments]


def _locate_surplus(fits_left: FloatArray, fits_right: FloatArray) -> tuple[int, int]:
    """Return the first and last column that may have been split: those that fit best, and adjacent misfits."""
    scores = np.cumsum(fits_left) + np.cumsum(fits_right[::-1])[::-1]
    first, last = np.flatnonzero(np.isclose(scores, scores.max()))[[0, -1]].tolist()
    if first > 0 and not fits_left[first - 1]:
        first -= 1
    if last < len(scores) - 1 and not fits_right[last + 1]:
        last += 1
    return first, last
