"""Excel and OpenDocument workbooks."""

import io
import re
from collections.abc import Collection
from datetime import date
from typing import Any

import polars as pl
lazy import fastexcel
lazy import xlsxwriter

from hedgerow.core.errors import InputError, listing
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument, Message
from hedgerow.io.parse_errors import open_zip, translate_parse_errors
from hedgerow.io.size_limits import MARKUP_BYTES_PER_CELL, check_cell_count
from hedgerow.io.source import Source
from hedgerow.io.tabular.header_detection import (
    SAMPLE_ROWS,
    describe_title_rows,
    detect_header_row,
)
from hedgerow.io.tabular.table import MAX_LISTED_COLUMNS, Table, drop_empty_cells

# The limits of the file format.
_MAX_ROWS = 2**20
_MAX_COLUMNS = 2**14
_MAX_CELL_LENGTH = 2**15 - 1
_MAX_EXACT_NUMBER = 1e15
_MIN_EXACT_YEAR = 1901


def load_table(
    source: Source, sheet: str | None, expected_names: Collection[str], *, keep_empty: bool = False
) -> Table:
    """Return the cells of `sheet`, by default the largest visible one, as strings from the header on."""
    with translate_parse_errors("workbook", fastexcel.FastExcelError, pl.exceptions.PolarsError):
        if source.data.startswith(b"PK"):
            _check_sheet_extents(source.data)
        workbook = fastexcel.read_excel(source.data)
        if sheet is not None and sheet not in workbook.sheet_names:
            choices = listing(workbook.sheet_names, MAX_LISTED_COLUMNS)
            raise InputError(f"There is no sheet {sheet!r}. Choose from: {choices}.", parameter="sheet")
        names = workbook.sheet_names if sheet is None else [sheet]
        sheets = [workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        selected = max(sheets, key=lambda other: (other.visible == "visible", other.height * other.width))
        floats = workbook.load_sheet(selected.name, header_row=None, skip_rows=0, dtypes="float")
        cells = _restore_precision(selected.to_polars(), floats.to_polars())
    is_filled = pl.any_horizontal(
        pl.lit(False), *(pl.col(name).str.strip_chars() != "" for name in cells.columns)
    )
    row_numbers = cells.select(is_filled).to_series().arg_true() + 1
    frame = drop_empty_cells(cells)
    header_index = detect_header_row(frame.head(SAMPLE_ROWS).rows(), expected_names)
    notes = describe_title_rows(header_index)
    if len(sheets) > 1:
        note = Message(
            t"Read the sheet {selected.name!r}, the fullest of {len(sheets)} ({Argument('sheet')} decides)."
        )
        notes = (note, *notes)
    if keep_empty:
        frame = cells[row_numbers[header_index] - 1 :]
        row_numbers = pl.int_range(row_numbers[header_index], cells.height + 1, eager=True)
    else:
        frame = frame[header_index:]
        row_numbers = row_numbers[header_index:]
    frame = drop_empty_cells(frame, keep_empty=keep_empty)
    return Table(frame, is_text=True, get_record_number=row_numbers.item, notes=notes)


def _restore_precision(cells: pl.DataFrame, floats: pl.DataFrame) -> pl.DataFrame:
    """Return `cells` with every number in full: fastexcel rounds to nine decimals when it converts one to text."""
    columns = []
    for text, exact in zip(cells, floats, strict=True):
        is_rounded = (text.cast(pl.Float64, strict=False) != exact).fill_null(False)
        columns.append(text.zip_with(~is_rounded, exact.cast(pl.String)))
    return pl.DataFrame(columns)


def _check_sheet_extents(data: bytes) -> None:
    """Check each sheet's bounding box, which the parser allocates densely. Only long cell references are scanned."""
    with open_zip(data) as archive:
        for name in archive.namelist():
            xml = archive.read(name)
            if b"sheetData" in xml:
                column_letters = set(re.findall(rb"""\br=["']([A-Za-z]{2,})\d""", xml))
                row_numbers = set(re.findall(rb"""\br=["'][A-Za-z]*(\d{4,18})""", xml))
                width = max(
                    (_parse_column_letters(letters.upper()[:8]) for letters in column_letters), default=26
                )
                height = max(map(int, row_numbers), default=999)
                check_cell_count(width * height, len(xml) // MARKUP_BYTES_PER_CELL)


def _parse_column_letters(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def encode_workbook(frame: pl.DataFrame) -> bytes:
    """Return a workbook of one sheet. Strings are stored as such, so none becomes a formula or a link."""
    check_limit("rows for an Excel sheet", frame.height + 1, _MAX_ROWS, "Write CSV or Parquet instead.")
    check_limit("columns for an Excel sheet", frame.width, _MAX_COLUMNS, "Write CSV or Parquet instead.")
    buffer = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss", "remove_timezone": True}
    with xlsxwriter.Workbook(buffer, options) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column_index, column in enumerate(frame):
            values = column.fill_nan(None) if column.dtype.is_float() else column
            for row_index, value in enumerate([column.name, *values]):
                if _is_representable(value):
                    sheet.write(row_index, column_index, value)
                elif value is not None:
                    _write_text(sheet, row_index, column_index, str(value))
    return buffer.getvalue()


def _is_representable(value: object) -> bool:
    if isinstance(value, date):
        return value.year >= _MIN_EXACT_YEAR and not getattr(value, "microsecond", 0)
    return isinstance(value, int | float) and abs(value) < _MAX_EXACT_NUMBER


def _write_text(sheet: Any, row_index: int, column_index: int, text: str) -> None:
    check_limit("characters for an Excel cell", len(text), _MAX_CELL_LENGTH, "Write CSV instead.")
    # XlsxWriter treats <r>...</r> as raw markup, unless it is passed in fragments.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row_index, column_index, text[0], text[1], text[2:])
    else:
        sheet.write_string(row_index, column_index, text)
