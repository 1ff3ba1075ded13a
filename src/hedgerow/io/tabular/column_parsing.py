"""Parsing of a column as ids, as numbers or as an attribute."""

from contextlib import suppress

import numpy as np
import polars as pl

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.errors import InputError, check_choice
from hedgerow.core.ids import factorize, to_object_array
from hedgerow.core.messages import Argument
from hedgerow.io.tabular.table import Table

CANONICAL_INTEGER = r"^(?:0|-?[1-9][0-9]*)$"

SPREADSHEET_ERRORS = ("#div/0!", "#value!", "#ref!", "#num!")

_MISSING_MARKERS = (
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "-",
    "?",
    "\\n",
    "<na>",
    "nat",
    *SPREADSHEET_ERRORS,
)
"""Strings that denote a missing number or date. For ids, see `hedgerow.io.tabular.missing_values`."""

_NUMBER_PATTERNS = frozendict(
    {
        ".": r"^[+-]?(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?(?:[eE][+-]?\d+)?%?$",
        ",": r"^[+-]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:[eE][+-]?\d+)?%?$",
    }
)
"""The syntax of a number, for each decimal mark."""

_PRECHECK_ROWS = 20
"""Number of rows on which a pattern is tried before a whole column is converted."""


def is_missing(column: pl.Series) -> pl.Series:
    """Return which cells are null, NaN or empty strings."""
    if column.dtype.is_float():
        return column.is_nan().fill_null(True)
    return (column == "").fill_null(True) if column.dtype == pl.String else column.is_null()


def factorize_column(column: pl.Series, *, is_text: bool) -> tuple[IntArray, Array]:
    """Return the codes, by first appearance, and the unique ids of a column without nulls.

    With `is_text`, strings become integers if all are canonical integers.
    """
    if column.dtype.is_signed_integer() and column.dtype != pl.Int128:
        return factorize(column.to_numpy())
    if column.dtype.is_temporal():
        column = column.cast(pl.String)
    if column.dtype != pl.String:
        return factorize(column.to_list())
    if is_text and (integers := _try_parse_integers(column)) is not None:
        return factorize(integers.to_numpy())
    # The rows of an edge are mostly adjacent, and comparing neighbors is cheaper than hashing each.
    if column.head(_PRECHECK_ROWS).rle_id().max() in range(_PRECHECK_ROWS // 2):
        is_run_start = column.ne_missing(column.shift())
        codes, ids = _factorize_strings(column.filter(is_run_start))
        return codes[np.cumsum(is_run_start.to_numpy()) - 1], ids
    return _factorize_strings(column)


def _factorize_strings(column: pl.Series) -> tuple[IntArray, Array]:
    # Polars encodes its own strings without creating a Python object for each row.
    unique_ids = column.unique(maintain_order=True)
    codes = column.cast(pl.Enum(unique_ids)).to_physical().to_numpy().astype(np.int32)
    return codes, to_object_array(unique_ids.to_list())


def _try_parse_integers(column: pl.Series) -> pl.Series | None:
    if not column.head(_PRECHECK_ROWS).str.contains(CANONICAL_INTEGER).all():
        return None
    integers = column.cast(pl.Int64, strict=False)
    if integers.null_count() > column.null_count():
        return None
    # A non-canonical integer starts with a sign or a zero, and so sorts before "1".
    return integers if column.filter(column < "1").str.contains(CANONICAL_INTEGER).all() else None


def replace_missing_markers(column: pl.Series) -> pl.Series:
    """Return a string column with null in place of ``NA``, ``#DIV/0!`` and the like."""
    if not (column.str.len_bytes() <= max(map(len, _MISSING_MARKERS))).any():
        return column
    return column.set(column.str.to_lowercase().is_in(_MISSING_MARKERS).fill_null(False), None)


def parse_numbers(table: Table, column: pl.Series, decimal: str | None = None) -> FloatArray:
    """Return `column` as floats, NaN where missing. Accepts decimal commas, digit grouping, currencies and percents."""
    if (values := try_parse_numbers(table, column, decimal)) is not None:
        return values
    if column.dtype == pl.String:
        text = _normalize_number_text(column)
        best_parse = min(_parse_with_each_mark(text, decimal), key=pl.Series.null_count)
        is_invalid = best_parse.is_null() & text.is_not_null()
        table.raise_for_invalid_rows(is_invalid, column, "is not a number. Correct or empty it.")
    raise InputError(f"Column {column.name!r} holds {column.dtype}, not numbers. Choose another.")


def try_parse_numbers(table: Table, column: pl.Series, decimal: str | None = None) -> FloatArray | None:
    """Return `parse_numbers` of a numeric column, and None for any other. An ambiguous decimal mark raises."""
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
        return column.cast(pl.Float64).to_numpy()
    if column.dtype != pl.String:
        return None
    if decimal is not None:
        check_choice("decimal", decimal, _NUMBER_PATTERNS)
    floats = column.cast(pl.Float64, strict=False)
    if (decimal or table.decimal) == "." and floats.null_count() == column.null_count():
        return floats.to_numpy()
    text = _normalize_number_text(column)
    parses = [
        values for values in _parse_with_each_mark(text, decimal) if values.null_count() == text.null_count()
    ]
    if len(parses) == 2 and (table.decimal is None or text.str.contains(",").any()):
        hint = t"Choose with {Argument('decimal', '.')} or {Argument('decimal', ',')}"
        table.raise_for_invalid_rows(
            parses[0] != parses[1], column, t"could have a decimal or a thousands mark. {hint}"
        )
    return parses[0].to_numpy() if parses else None


def _normalize_number_text(column: pl.Series) -> pl.Series:
    """Remove currency signs and grouping spaces, and convert accounting parentheses to a minus sign."""
    text = replace_missing_markers(column).str.normalize("NFKC")
    text = text.str.replace_all(r"[\p{Sc}]|\b[\s'’](\d{3})|\s+(%)", "$1$2").str.strip_chars()
    return text.str.replace("−", "-").str.replace(r"^\((.*)\)$", "-$1")


def _parse_with_each_mark(text: pl.Series, decimal: str | None) -> list[pl.Series]:
    """Return `text` parsed with the mark `decimal`, or with each mark. A cell that does not match is null."""
    divisors = text.str.ends_with("%").replace_strict(
        {True: 100, False: 1}, default=None, return_dtype=pl.Int64
    )
    parses = []
    for mark in decimal or _NUMBER_PATTERNS:
        digits = text.str.replace_all("," if mark == "." else ".", "", literal=True).str.replace(",", ".")
        values = digits.str.strip_suffix("%").cast(pl.Float64, strict=False) / divisors
        parses.append(values.set(~text.str.contains(_NUMBER_PATTERNS[mark]).fill_null(True), None))
    return parses


def parse_finite_numbers(table: Table, column: pl.Series, decimal: str | None = None) -> FloatArray:
    """Return `parse_numbers`, after checking that no value is infinite."""
    values = parse_numbers(table, column, decimal)
    table.raise_for_invalid_rows(pl.Series(np.isinf(values)), column, "is infinite. Correct or empty it.")
    return values


def parse_attribute(table: Table, column: pl.Series, decimal: str | None = None) -> Array:
    """Return `column` as an attribute. Text becomes numbers only if that loses nothing."""
    if table.is_text and column.count():
        if (integers := _try_parse_integers(column)) is not None:
            column = integers
        elif _is_losslessly_numeric(column):
            with suppress(InputError):
                values = try_parse_numbers(table, column, decimal)
                if values is not None and np.isfinite(values).any():
                    return values
    is_exact = (column.dtype.is_integer() and column.dtype != pl.Int128) or column.dtype == pl.Boolean
    if (
        column.dtype.is_float()
        or column.dtype in (pl.Date, pl.Datetime)
        or (is_exact and not column.has_nulls())
    ):
        return column.to_numpy()
    return to_object_array(column.to_list())


def _is_losslessly_numeric(column: pl.Series) -> bool:
    """Return whether the text looks numeric, with no plus sign, leading zero or run of 16 digits."""
    looks_numeric = column.head(_PRECHECK_ROWS).str.contains(r"^[-\d.,eE+]+$|^\D{1,4}$").all()
    return looks_numeric and not column.str.contains(r"^(?:\+|0\d|-?\d{16})").any()
