"""Delimited text as a table, with an optional title, and empty, short or damaged rows."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Literal

import polars as pl

from hedgerow.core.errors import InputError
from hedgerow.core.messages import Argument
from hedgerow.io.size_limits import check_cell_count
from hedgerow.io.tabular.dialect import DelimitedText, iter_records
from hedgerow.io.tabular.formula_escaping import unescape_formulas
from hedgerow.io.tabular.header_detection import SAMPLE_ROWS, describe_title_rows, detect_header_row
from hedgerow.io.tabular.row_repair import align_rows
from hedgerow.io.tabular.table import Table, drop_empty_cells

type Repair = Literal["none", "align", "widen"]
"""What becomes of a row that is wider than the first: an error, a row aligned with the header, or more columns."""


def load_table(
    text: DelimitedText, expected_names: Collection[str], *, keep_empty: bool = False, repair: Repair = "none"
) -> Table:
    """Return the cells as strings, from the header on. With `keep_empty`, rows of empty cells are kept."""
    data, sep = text.data, text.sep
    if sep == " " and b'"' not in data:
        data = re.sub(rb"(?m)^ +| +$", b"", re.sub(rb"[ \t]{2,}|\t", b" ", data))
    is_well_quoted = _is_well_quoted(data, sep)
    # Tab-separated text is often written without quoting, so that a quote is an ordinary character.
    has_quoting = is_well_quoted or sep != "\t" or _is_valid_csv(data, sep) or _has_quoted_header(data)
    stray_quotes: dict[int, int] = {}

    def iter_rows(first_line: int, keep_empty: bool) -> Iterator[tuple[int, list[str]]]:
        strays = None if repair == "none" else stray_quotes
        records = iter_records(data, sep, has_quoting=has_quoting, keep_empty=keep_empty, stray_quotes=strays)
        return ((line, row) for line, row in records if line >= first_line)

    sample = list(islice(iter_rows(1, False), SAMPLE_ROWS))
    header_index = detect_header_row([row for _, row in sample], expected_names)
    header_line, header = sample[header_index]
    body = data.split(b"\n", header_line - 1)[-1]
    check_cell_count(len(header) * body.count(b"\n"), len(body))

    def get_line(record_index: int) -> int:
        return next((line for line, _ in islice(iter_rows(header_line, keep_empty), record_index, None)), 1)

    notes = list(describe_title_rows(header_index))
    damages: dict[int, tuple[int, str]] = {}
    frame = _try_parse_with_polars(body, sep, len(header), keep_empty) if is_well_quoted else None
    needs_strip = frame is None or _may_have_padding(body, sep)
    if frame is None:
        records = list(iter_rows(header_line, keep_empty))
        lines = [line for line, _ in records]
        rows = [row for _, row in records]
        if repair == "align":
            damages, repair_notes = align_rows(rows, lines, sep, len(body))
            notes += repair_notes
        width = max(map(len, rows)) if repair == "widen" else len(rows[0])
        check_cell_count(width * len(rows), len(body))
        frame = _build_frame(rows, lines, width, sep)
    if stray_quotes := {column: line for column, line in stray_quotes.items() if line > header_line}:
        notes.append(f"Kept a quote that is not escaped, on line {min(stray_quotes.values()):,}.")
        damages |= {
            column: (line, "A quoted cell has a stray quote") for column, line in stray_quotes.items()
        }
    frame = drop_empty_cells(frame, strip=needs_strip, keep_empty=keep_empty)
    if b"'" in body:
        frame = frame.select(unescape_formulas(pl.all()))
    return Table(
        frame,
        is_text=True,
        record_unit="line",
        get_record_number=get_line,
        decimal=None if sep == ";" else ".",
        notes=tuple(notes),
        text=body,
        damages={f"column_{index + 1}": line for index, line in damages.items()},
    )


def _has_quoted_header(data: bytes) -> bool:
    return re.match(rb'"[^"\n]*"\t"', data) is not None


def _may_have_padding(body: bytes, sep: str) -> bool:
    return not body.isascii() or any(byte in body for byte in set(b' \t\v\f"') - set(sep.encode()))


def _is_valid_csv(data: bytes, sep: str) -> bool:
    try:
        return all(True for _ in iter_records(data, sep))
    except InputError:
        return False


def _is_well_quoted(data: bytes, sep: str) -> bool:
    """Return whether quotes enclose only whole cells, as the parser of Polars assumes."""
    if b'"' not in data:
        return True
    cell_byte = rb"[^\n" + re.escape(sep.encode()) + rb"]"
    return (
        re.fullmatch(rb'(?:[^"]*+(?<!%s)(?:"[^"]*+")++(?!%s))*+[^"]*+' % (cell_byte, cell_byte), data)
        is not None
    )


def _make_string_schema(width: int) -> dict[str, type[pl.String]]:
    return {str(index): pl.String for index in range(width)}


def _try_parse_with_polars(body: bytes, sep: str, width: int, keep_empty: bool) -> pl.DataFrame | None:
    try:
        frame = pl.read_csv(body, has_header=False, separator=sep, schema=_make_string_schema(width))
    except pl.exceptions.PolarsError:
        return None
    # Polars cannot distinguish a blank line from a row of empty cells.
    is_empty_row = pl.all_horizontal(pl.all().str.strip_chars().fill_null("") == "")
    return None if keep_empty and frame.select(is_empty_row.any()).item() else frame


def _build_frame(rows: list[list[str]], lines: list[int], width: int, sep: str) -> pl.DataFrame:
    for line, row in zip(lines, rows, strict=True):
        if any(map(str.strip, row[width:])):
            raise InputError(
                t"The row has {len(row)} cells, but the first has {width}. Put quotes around a cell that holds "
                t"{sep!r}, or choose the separator with {Argument('sep')}.",
                line=line,
            )
        row[:] = row[:width] + [""] * (width - len(row))
    return pl.DataFrame(rows, schema=_make_string_schema(width), orient="row")
