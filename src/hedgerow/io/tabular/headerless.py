"""The candidate readings of rows that have no header. They are proposed from the first rows, and judged on all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from hedgerow.io.tabular.header_detection import NUMBER
from hedgerow.io.tabular.options import ReadOptions

type Rows = Sequence[Sequence[str]]

EVIDENCE_ROWS = 500
"""Number of rows from which readings are proposed."""

_MIN_EVIDENCE_ROWS = 10
_MAX_MEAN_LIST_REPEATS = 10
_MIN_SHARED_FRACTION = 0.5
_MAX_DUPLICATE_FRACTION = 0.25
_SERIAL_ID = re.compile(r"(\D*)\d+")
_PERSONAL_NAME = re.compile(r"[A-Z][a-z.]+ [A-Z]")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d.*")
_LIST_CELL = re.compile(r"\S\s*[;|,]\s*\S|^\[.*\]$")


def has_shared_vocabulary(rows: Rows) -> bool:
    """Return whether the columns draw on one set of names, as baskets do and the fields of records do not.

    Examples
    --------
    >>> has_shared_vocabulary([["tea", "jam"], ["jam", "rye"]]), has_shared_vocabulary([["1", "tea"], ["1", "jam"]])
    (True, False)
    """
    counts = Counter(cell for row in rows for cell in row if cell)
    columns_by_value = defaultdict(set)
    for row in rows:
        for index, cell in enumerate(row):
            columns_by_value[cell].add(index)
    repeated = [value for value, count in counts.items() if count > 1]
    shared_count = sum(counts[value] for value in repeated if len(columns_by_value[value]) > 1)
    decimal_count = sum(count for value, count in counts.items() if "." in value and NUMBER.fullmatch(value))
    duplicate_count = counts.total() - sum(len(set(row) - {""}) for row in rows) - _count_padding(rows)
    is_measurement = max(decimal_count, duplicate_count) > _MAX_DUPLICATE_FRACTION * counts.total()
    own_values = {value for value in repeated if len(columns_by_value[value]) == 1}
    columns = [list(filter(None, column)) for column in zip_longest(*rows)]
    has_category_column = any(
        len(cells) >= _MIN_EVIDENCE_ROWS and own_values.issuperset(cells) for cells in columns
    )
    return (
        not is_measurement
        and not has_category_column
        and shared_count >= max(1, _MIN_SHARED_FRACTION * sum(map(counts.__getitem__, repeated)))
    )


def _count_padding(rows: Rows) -> int:
    return sum(
        max(0, row.count(row[-1]) - 1) for row in rows if row and row[-1] in ("NA", "NULL", "nan", "NaN")
    )


def is_ragged(rows: Rows) -> bool:
    """Return whether the rows differ in their number of cells so much that they are not the records of a table."""
    widths = Counter(map(len, rows))
    has_gaps = any(
        "" in row[: len(row) - list(map(bool, reversed(row))).index(True)] for row in rows if any(row)
    )
    return len(widths) > 1 and max(widths.values()) <= 0.8 * len(rows) and not has_gaps


def has_id_column(rows: Rows) -> bool:
    """Return whether the first cells are unique, occur nowhere else, and are unlike the other cells."""
    first_cells = [row[0] for row in rows]
    others = Counter(cell for row in rows for cell in row[1:] if cell)
    if len(rows) < 3 or len(set(first_cells)) < len(rows) or not others.keys().isdisjoint(first_cells):
        return False
    prefixes = {match and match[1] for match in map(_SERIAL_ID.fullmatch, first_cells)}
    other_prefixes = {match and match[1] for match in map(_SERIAL_ID.fullmatch, others)}
    if len(prefixes) == 1 and prefixes != {None}:
        return prefixes.isdisjoint(other_prefixes) and len(others) < others.total()
    return len(rows) >= _MIN_EVIDENCE_ROWS and 2 * len(others) <= others.total()


def has_timestamp_column(rows: Rows) -> bool:
    """Return whether the rows are equally wide with exactly one column of timestamps: records, and not baskets."""
    if len(rows) < _MIN_EVIDENCE_ROWS or len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return False
    return sum(all(map(_TIMESTAMP.fullmatch, cells)) for cells in zip(*rows, strict=True)) == 1


def propose_record_readings(rows: Rows, options: ReadOptions) -> Iterator[ReadOptions]:
    """Yield the readings of two columns whose values show their roles: a time or an id, and a list or a member."""
    if len(rows) < 2 or any(len(row) < 2 or any(row[2:]) for row in rows):
        return
    keys, values = ([row[index] for row in rows] for index in (0, 1))
    numbered = replace(options, no_header=True)
    has_numeric_keys = all(map(NUMBER.fullmatch, keys))
    if (
        has_numeric_keys
        and all(re.fullmatch(r"[\d ]+", value) for value in values)
        and " " in "".join(values)
    ):
        times = [float(key.replace(",", ".")) for key in keys]
        yield replace(numbered, members="2", **{"time" if times == sorted(times) else "group": "1"})  # type: ignore[arg-type]
    elif len(set(keys)) == len(keys):
        list_count = sum(bool(_LIST_CELL.search(value)) for value in values)
        is_label = _MAX_MEAN_LIST_REPEATS * len(set(values)) < len(rows)
        if 4 * list_count >= len(rows) and not is_label and not any(map(_LIST_CELL.search, keys)):
            yield replace(numbered, group="1", members="2")
        elif not list_count and options.member_sep is None and _are_spaced_lists(values):
            yield replace(numbered, group="1", members="2", member_sep=" ")
    elif has_numeric_keys and not any(map(NUMBER.fullmatch, values)):
        yield replace(numbered, group="1", member="2")


def _are_spaced_lists(cells: Sequence[str]) -> bool:
    """Return whether the cells have varying numbers of words, which recur although the cells hardly do."""
    lists = [cell.split() for cell in cells]
    words = Counter(word for items in lists for word in items)
    is_varied = len(set(map(len, lists))) > 1 and 2 * len(set(cells)) > len(cells)
    has_names = 2 * sum(bool(_PERSONAL_NAME.match(cell)) for cell in cells) > len(cells)
    return (
        is_varied and not has_names and words.total() >= 2 * len(cells) and 2 * words.total() > 3 * len(words)
    )


def propose_list_column(rows: Rows, options: ReadOptions) -> list[ReadOptions]:
    """Return a reading for each column of equally wide, tab-separated `rows` in which most cells are lists."""
    if len(rows) < 3 or len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return []
    numbers = [
        str(number)
        for number, cells in enumerate(zip(*rows, strict=True), 1)
        if 2 * sum(";" in cell or "|" in cell for cell in cells) > len(rows)
    ]
    return [replace(options, no_header=True, members=number) for number in numbers]
