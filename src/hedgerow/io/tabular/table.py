"""A frame that tracks the origin of its rows, for error messages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from string.templatelib import Template

import numpy as np
import polars as pl

from hedgerow.core.array_types import IntArray
from hedgerow.core.errors import InputError, listing
from hedgerow.core.suggestions import suggest_names
from hedgerow.io.tabular.column_names import find_column_name
from hedgerow.io.tabular.missing_values import is_shown_missing

MAX_LISTED_COLUMNS = 30
"""Maximum number of column or sheet names in a message."""

_MAX_CELL_REPR_LENGTH = 80
_TOTAL_LABEL = r"(?i)^(?:(?:sub|grand)[ -]?)?totals?:?$|^sum:?$"


@dataclass(frozen=True)
class Table:
    """A frame, with what is known about its source.

    Attributes
    ----------
    frame : polars.DataFrame
        The cells. An empty cell is null.
    is_text : bool
        Whether the source is untyped, so that every column holds strings.
    record_unit : {"line", "row", "record"}
        What the source counts its records in.
    get_record_number : callable
        Maps the index of a source record to its number in `record_unit`.
    record_indices : ndarray of int or None
        The source record of each row. None if no row was removed.
    decimal : str or None
        The decimal mark that the source implies, or None if either is likely.
    notes : tuple of str
        What was inferred or skipped.
    damages : mapping of str to (int, str)
        For each column that a stray quote or a surplus cell affects, the first line where it does, and the cause.
    text : bytes
        The source, if it is delimited text.
    """

    frame: pl.DataFrame
    is_text: bool = False
    record_unit: str = "row"
    get_record_number: Callable[[int], int] = int
    record_indices: IntArray | None = None
    decimal: str | None = "."
    notes: tuple[str, ...] = ()
    damages: Mapping[str, tuple[int, str]] = frozendict()
    text: bytes = field(default=b"", repr=False)

    def make_row_error(self, row: int, message: str | Template) -> InputError:
        """Return an error that locates `row` in the source."""
        number = self.get_record_number(row if self.record_indices is None else int(self.record_indices[row]))
        if self.record_unit == "line":
            return InputError(message, line=number)
        return InputError(f"{self.record_unit} {number}: ", message)

    def raise_for_invalid_rows(
        self, is_invalid: pl.Series, column: pl.Series, predicate: str | Template
    ) -> None:
        """Raise `InputError` for the first invalid cell of `column`, if any. `predicate` completes the sentence."""
        if is_invalid.any():
            row = is_invalid.arg_true()[0]
            cell = "The empty cell" if column[row] is None else repr(column[row])[:_MAX_CELL_REPR_LENGTH]
            raise self.make_row_error(row, t"{cell} in column {column.name!r} {predicate}")

    def shows_missing(self, marker: str, names: list[str]) -> bool:
        """Return whether the table shows `marker` to be a missing value: by its text, or in a column of numbers."""
        for column in self.frame.select(pl.col(pl.String)):
            others = column.filter(column != marker)
            if 2 < len(others) < column.count() and not others.cast(pl.Float64, strict=False).has_nulls():
                return True
        return is_shown_missing(self.text, marker, names)

    def add_notes(self, *notes: str) -> Table:
        """Return the table with `notes` appended."""
        return replace(self, notes=(*self.notes, *notes))

    def drop_rows(self, is_dropped: pl.Series, description: str | None = None) -> Table:
        """Return the table without some rows. With a `description`, a note counts them."""
        if not is_dropped.any():
            return self
        indices = np.arange(len(is_dropped)) if self.record_indices is None else self.record_indices
        table = replace(
            self, frame=self.frame.filter(~is_dropped), record_indices=indices[~is_dropped.to_numpy()]
        )
        return table if description is None else table.add_notes(f"{description}: {is_dropped.sum():,}.")

    def with_column_names(self, names: Iterable[str]) -> Table:
        """Return the table with its columns renamed, in order."""
        renames = dict(zip(self.frame.columns, names, strict=True))
        damages = {renames[name]: line for name, line in self.damages.items() if name in renames}
        return replace(self, frame=self.frame.rename(renames), damages=damages)

    def with_header(self) -> Table:
        """Return the table with the first row as its column names, and without later repetitions of that row."""
        header = self.frame.row(0)
        unique_names: dict[str, None] = {}
        for number, cell in enumerate(header, 1):
            name = cell or f"column_{number}"
            while name in unique_names:
                name = f"{name}_{number}"
            unique_names[name] = None
        table = self.with_column_names(unique_names)
        frame = table.frame
        indices = (
            np.arange(frame.height, dtype=np.int32) if self.record_indices is None else self.record_indices
        )
        body = replace(table, frame=frame[1:], record_indices=indices[1:])
        if len(header) < 2 or not (body.frame[:, 0] == (header[0] or "")).any():
            return body
        is_header = pl.all_horizontal(pl.nth(index).eq_missing(cell) for index, cell in enumerate(header))
        return body.drop_rows(body.frame.select(is_header).to_series(), "Repeats of the header skipped")

    def drop_total_rows(self, id_columns: Sequence[str] = ()) -> Table:
        """Drop the rows labeled as totals that lack one of `id_columns` or, without those, a last row so labeled."""
        if not self.is_text or self.frame.is_empty():
            return self
        if not id_columns:
            if not self.frame[-1:, 0].str.contains(_TOTAL_LABEL).any():
                return self
            is_total = pl.int_range(pl.len()) == pl.len() - 1
        elif any(self.frame[name].has_nulls() for name in id_columns):
            is_labeled = pl.any_horizontal(pl.all().str.contains(_TOTAL_LABEL))
            is_total = is_labeled & pl.any_horizontal(self.frame[name].is_null() for name in id_columns)
        else:
            return self
        return self.drop_rows(
            self.frame.select(is_total).to_series().fill_null(False), "Rows of totals skipped"
        )

    def get_column(self, name: str) -> pl.Series:
        """Return the column `name`. Case, whitespace and punctuation need not match."""
        columns = self.frame.columns
        if (match := find_column_name(columns, name)) is None:
            choices = listing(columns, MAX_LISTED_COLUMNS)
            raise InputError(
                f"There is no column {name!r}.{suggest_names(name, columns)} Choose from: {choices}."
            )
        return self.frame[match]

    def get_columns(self, names: str | Sequence[str]) -> list[pl.Series]:
        """Return the columns of a list of names, or of text such as ``from,to`` or ``Item 1..Item 9``."""
        columns = self.frame.columns
        if not isinstance(names, str):
            return [self.get_column(str(name)) for name in names]
        if names in columns or ("," not in names and ".." not in names):
            return [self.get_column(names)]
        selected = []
        for name in names.split(","):
            first, _, last = name.partition("..")
            start, stop = (columns.index(self.get_column(end.strip()).name) for end in (first, last or first))
            selected += columns[min(start, stop) : max(start, stop) + 1]
        return [self.frame[name] for name in dict.fromkeys(selected)]

    def check_undamaged(self, name: str) -> None:
        """Raise `InputError` if a stray quote or a surplus cell affects the column `name`."""
        if name in self.damages:
            line, cause = self.damages[name]
            raise InputError(
                f"{cause}, which affects column {name!r}. "
                "Put quotes around a cell that holds the separator, and write a quote inside it twice.",
                line=line,
            )


def drop_empty_cells(frame: pl.DataFrame, *, strip: bool = True, keep_empty: bool = False) -> pl.DataFrame:
    """Make blank cells null. Drop all-null columns, keeping the numbers, and all-null rows unless `keep_empty`."""
    if strip:
        frame = frame.select(pl.all().str.strip_chars().replace("", None))
    frame = pl.DataFrame(
        [column.alias(f"column_{number}") for number, column in enumerate(frame, 1) if column.count()]
    )
    if not keep_empty and frame.width and all(column.has_nulls() for column in frame):
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    return frame
