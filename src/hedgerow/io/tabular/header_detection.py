"""The row at which a table starts, below any title, and whether that row is a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from hedgerow.core.errors import InputError, counted
from hedgerow.io.tabular.column_names import count_known_names, normalize_column_name

SAMPLE_ROWS = 100
"""Number of rows from which the delimiter and the first row are detected."""

BINARY_MARKS = frozendict(
    dict.fromkeys(["1", "1.0", "x", "y", "yes", "true", "t", "✓"], "1")
    | dict.fromkeys(["0", "0.0", "n", "no", "false", "f", "?"], "0")
)
"""What each lowercase cell of a table of 0 and 1 stands for."""

NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")

_LIST_DELIMITER = re.compile(r"\s*[;|,]\s*")
_MAX_TITLE_ROWS = 30
_LOOKAHEAD_ROWS = 6
"""Number of rows, from a candidate without known names on, that are searched for one with such names."""


def detect_header_row(rows: Sequence[Sequence[str | None]], expected_names: Collection[str]) -> int:
    """Return the index of the first of the non-empty `rows` that is neither a title nor a comment."""
    if not rows:
        raise InputError("The table is empty. Check that it was saved completely.")
    candidates = rows[:_MAX_TITLE_ROWS]
    if expected := set(map(normalize_column_name, expected_names)):
        for index, row in enumerate(candidates):
            if expected <= {normalize_column_name(cell) for cell in row if cell}:
                return index
    if (
        len(rows[0]) > 1
        and count_known_names(rows[0]) == len(rows[0])
        and len(rows) > 1
        and count_known_names(rows[1]) < 2
    ):
        return 0  # The header of baskets may be narrower than its rows.
    filled_indices = [
        [index for index, cell in enumerate(row) if cell and cell.strip()] or [0] for row in rows
    ]
    modal_width = Counter(map(len, reversed(filled_indices))).most_common(1)[0][0]
    first_column = min(indices[0] for indices in filled_indices)
    known_counts = list(map(count_known_names, candidates))
    for index, (row, filled) in enumerate(zip(candidates, filled_indices, strict=False)):
        if (row[0] or "").startswith(("# ", "% ", "%%")) or (
            row[0] in ("#", "%") and len(row) != modal_width
        ):
            continue
        width = len(filled)
        if filled[0] == first_column + 1 and (width > 1 or modal_width == 2):
            width += 1  # A header may leave its first cell empty, as pandas does above its index.
        is_mostly_filled = len(row) >= modal_width and 2 * width > modal_width
        if width >= modal_width or (width > 1 and (known_counts[index] > 1 or is_mostly_filled)):
            if known_counts[index]:
                return index
            lookahead = enumerate(known_counts[index : index + _LOOKAHEAD_ROWS], index)
            return next((later_index for later_index, count in lookahead if count > 1), index)
    return 0


def describe_title_rows(row_count: int) -> tuple[str, ...]:
    """Return the note, if any, that counts the rows above the header."""
    return (f"Skipped {counted(row_count, 'row')} above the table.",) if row_count else ()


def is_header(rows: Sequence[Sequence[str]]) -> bool | None:
    """Return whether the first of `rows` names the columns, or None if the other rows give no evidence.

    Examples
    --------
    >>> is_header([["x", "y"], ["1", "tea"], ["2", "jam"]]), is_header([["tea", "jam"], ["jam", "tea"]])
    (True, False)
    """
    first, *body = rows
    body = [row for row in body if row != first]
    cells = list(filter(None, first))
    if len(cells) > 2 and cells == list(map(str, range(len(cells)))) and not _has_number_column(body, first):
        return True  # pandas numbers the columns that have no names.
    if count_known_names(cells) == len(cells) > 1:
        return True
    values = {cell for row in body for cell in row}
    if 2 * sum(cell in values or bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells) - (
        len(cells) > 2
    ):
        return has_binary_body(rows) and not all(cell.lower() in BINARY_MARKS for cell in first[1:])
    if count_known_names([cell for cell in cells if cell not in values]) > 1 or has_binary_body(rows):
        return True
    text_columns = [index for index, cell in enumerate(first) if cell and not NUMBER.fullmatch(cell)]
    if values.isdisjoint(cells) and any(_is_number_column(body, index) for index in text_columns):
        return True
    return True if values.isdisjoint(cells) and _has_named_list_column(body, first) else None


def _has_named_list_column(body: Sequence[Sequence[str]], first: Sequence[str]) -> bool:
    """Return whether a column has mostly lists, below a word that is no list and is in none of them."""
    for index, name in enumerate(first):
        lists = [_LIST_DELIMITER.split(row[index]) for row in body if len(row) == len(first)]
        is_word = bool(name) and not re.search(r"[\d;|,]", name) and not any(name in items for items in lists)
        if is_word and len(first) > 1 and 2 * sum(len(items) > 1 for items in lists) > len(body) > 1:
            return True
    return False


def _has_number_column(body: Sequence[Sequence[str]], first: Sequence[str]) -> bool:
    return any(_is_number_column(body, index) for index, cell in enumerate(first) if cell)


def _is_number_column(body: Sequence[Sequence[str]], index: int) -> bool:
    cells = [row[index] for row in body if index < len(row) and row[index]]
    return 2 * len(cells) > len(body) > 1 and all(map(NUMBER.fullmatch, cells))


def has_binary_body(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether all cells after the first row and the first column are empty, or marks for 0 and 1."""
    marks = {cell.lower() for row in rows[1:] for cell in row[1:]} - {""}
    is_rectangular = len({len(row) for row in rows[1:]}) == 1 and len(rows[0]) > 2
    return len(rows) > 2 and is_rectangular and bool(marks) and marks <= BINARY_MARKS.keys()
