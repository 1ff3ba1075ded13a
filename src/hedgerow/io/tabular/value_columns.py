"""The columns of a table that hold no ids: times, weights, directions and attributes."""

from collections.abc import Collection

import numpy as np
import polars as pl

from hedgerow.core.array_types import Array
from hedgerow.core.errors import InputError, counted
from hedgerow.core.fields import DIRECTION_NAMES
from hedgerow.core.messages import Argument, Message
from hedgerow.io.tabular.column_names import TIME_NAMES, match_columns, normalize_column_name
from hedgerow.io.tabular.column_parsing import SPREADSHEET_ERRORS, parse_attribute, parse_finite_numbers
from hedgerow.io.tabular.dates import parse_times
from hedgerow.io.tabular.options import DISABLED, ReadOptions
from hedgerow.io.tabular.table import Table


class ValueColumns:
    """The columns that hold no ids. A ``pop_`` method consumes one, and those that remain are attributes."""

    def __init__(self, table: Table, options: ReadOptions, id_columns: Collection[str]) -> None:
        self.notes = list(table.notes)
        self.time_column: str | None = None
        self._table = table
        self._options = options
        used = {*id_columns, options.time, options.weight}
        self._unused = [name for name in table.frame.columns if name not in used]

    def pop_times(self) -> Array | None:
        """Return the times of the named column or, of those with a usual name, of the first with fewest missing."""
        if self._options.time == DISABLED:
            return None
        explicit_name = self._options.time
        names = [name for tier in TIME_NAMES for name in match_columns(self._unused, [tier])]
        failures = []
        for name in (
            [explicit_name]
            if explicit_name
            else sorted(names, key=lambda name: self._table.frame[name].null_count())
        ):
            try:
                times, notes = parse_times(
                    self._table, self._table.frame[name], self._options.date_format, self._options.decimal
                )
            except InputError as error:
                if explicit_name:
                    raise
                failures.append(Message(t"Column {name!r} is not used for times; {error.located_message}"))
                continue
            self.notes += notes
            self.time_column = name
            if not explicit_name:
                self.consume_column(name, "times")
            return times
        self.notes += failures[-1:]
        return None

    def find_weights(self, *default_names: str) -> tuple[str, Array] | None:
        """Return the name and the values of the first column with one of `default_names` that is mostly numbers."""
        normalized_names = set(map(normalize_column_name, default_names))
        for name in self._unused if self._options.weight != DISABLED else ():
            if normalize_column_name(name) not in normalized_names:
                continue
            try:
                return name, self._parse_weights(name)
            except InputError as error:
                if _is_mostly_numeric(self._table.frame[name]):
                    hint = t"To read without weights, add {Argument('weight', DISABLED)}."
                    raise InputError(error.message, " ", hint, line=error.line) from None
                self.notes.append(
                    Message(t"Column {name!r} is not used for weights; {error.located_message}")
                )
        return None

    def pop_named_weights(self) -> Array | None:
        """Return the weights of the column that the options name, if they do."""
        name = self._options.weight
        return None if name is None or name == DISABLED else self._parse_weights(name)

    def pop_default_weights(self, *default_names: str) -> Array | None:
        """Return the values of `find_weights`, and consume their column."""
        if (found := self.find_weights(*default_names)) is None:
            return None
        self.consume_column(found[0], "weights")
        return found[1]

    def consume_column(self, name: str, role: str) -> None:
        """Record that the column `name` was inferred for `role`, so that it is no attribute."""
        self._unused.remove(name)
        self.notes.append(f"Took the {role} from {name!r}.")

    def _parse_weights(self, name: str) -> Array:
        column = self._table.frame[name]
        weights = parse_finite_numbers(self._table, column, self._options.decimal)
        if column.dtype == pl.String and (missing_count := int(np.isnan(weights).sum())):
            is_error = column.str.to_lowercase().is_in(SPREADSHEET_ERRORS).fill_null(False)
            self._table.raise_for_invalid_rows(is_error, column, "is not a number. Correct or empty it.")
            if is_marker := (pl.Series(np.isnan(weights)) & column.is_not_null()).arg_true().to_list():
                message = f"The weight is missing, and counts as 1 ({counted(missing_count, 'row')} in all)."
                self.notes.append(self._table.make_row_error(is_marker[0], message).located_message)
        return weights

    def pop_directions(self) -> Array | None:
        """Return the bits of a column ``direction`` that holds only their names."""
        for name in match_columns(self._unused, ["direction"]):
            column = self._table.frame[name]
            if column.dtype != pl.String or not column.count():
                continue
            names = column.str.to_lowercase()
            if names.is_in(list(DIRECTION_NAMES)).all():
                self._unused.remove(name)
                return names.replace_strict(dict(DIRECTION_NAMES), default=0).to_numpy()
        return None

    def parse_attributes(self) -> dict[str, Array]:
        """Return the columns that remain."""
        frame = self._table.frame
        return {
            name: parse_attribute(self._table, frame[name], self._options.decimal) for name in self._unused
        }


def _is_mostly_numeric(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype.is_numeric()
    return 2 * int(column.str.contains(r"^[-+]?[\d.,]+$").sum()) > column.count()
