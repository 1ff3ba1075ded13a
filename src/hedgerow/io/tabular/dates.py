"""Parsing of a column of times. An ambiguous order of day and month is an error."""

import re
from datetime import datetime

import numpy as np
import polars as pl

from hedgerow.core.array_types import Array, FloatArray
from hedgerow.core.errors import InputError, counted
from hedgerow.core.messages import Argument, Message
from hedgerow.io.tabular.column_names import normalize_column_name
from hedgerow.io.tabular.column_parsing import (
    is_missing,
    parse_numbers,
    replace_missing_markers,
    try_parse_numbers,
)
from hedgerow.io.tabular.table import Table

_DATETIME_PATTERN = (
    r"(?i)^(?<date>.*?)(?:(?:T|,? +(?:at )?)(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)"
    r"(?::(?<second>[0-5]\d(?:[.,]\d+)?))?\s*(?:(?<meridiem>[ap])\.?m\.?)?"
    r"\s*(?:Z|UTC|GMT)?(?:(?<offset_sign>[+-])(?<offset_hours>\d\d):?(?<offset_minutes>\d\d)?)?(?: \(\w+\))?)?$"
)
_IGNORED_TOKENS = re.compile(
    r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b"
)
"""A weekday, an ordinal suffix, or the t of Sept."""

_UNAMBIGUOUS_FORMATS = ["%Y %m %d", "%Y %m", "%m %Y", "%Y"] + [
    template.replace("M", month_name)
    for month_name in ("%b", "%B")
    for template in ("%d M %Y", "M %d %Y", "%d M %y", "M %d %y", "M %Y", "%Y M %d", "%Y M")
]
_DAY_FIRST_FORMATS = ["%d %m %Y", "%d %m %y", *_UNAMBIGUOUS_FORMATS]
_MONTH_FIRST_FORMATS = ["%m %d %Y", "%m %d %y", *_UNAMBIGUOUS_FORMATS]

_SERIAL_EPOCH = np.datetime64("1899-12-30", "us")
_DETECTED_SERIAL_DAYS = (25_000, 60_000)
"""The open interval, from 1968 to 2064, in which the numbers of a date column are taken as serial days."""

_MAX_SERIAL_DAY = 2_958_466
"""The day after 9999-12-31, the last date of a spreadsheet."""

_SECONDS_PER_DAY = 86_400
_UNIX_SECONDS = (3e8, 4.2e9)
"""The interval, from 1979 to 2103, in which numbers are taken as Unix times."""

_UNIX_UNITS = frozendict(seconds=1, milliseconds=10**3, microseconds=10**6, nanoseconds=10**9)
_PRECHECK_ROWS = 1000
"""If most of this many first rows repeat another, only the distinct texts are parsed."""

_MIN_SPAN_RATIO = 2
_TWO_DIGIT_DATE = r"^\d\d\D\d\d?\D\d\d$"


def parse_times(
    table: Table, column: pl.Series, date_format: str | None = None, decimal: str | None = None
) -> tuple[Array, list[str]]:
    """Return `column` as numbers or ``datetime64``, and notes. A missing time is NaN or NaT.

    Times with an offset are converted to UTC.

    Examples
    --------
    >>> column = pl.Series("when", ["31/01/2024 2:30 PM", "1 Feb 2024"])
    >>> parse_times(Table(column.to_frame()), column)[0].astype("datetime64[m]").astype(str).tolist()
    ['2024-01-31T14:30', '2024-02-01T00:00']
    """
    if column.dtype == pl.String and 2 * column.head(_PRECHECK_ROWS).n_unique() < min(
        len(column), _PRECHECK_ROWS
    ):
        is_first = column.is_first_distinct()
        unique_texts = column.filter(is_first)
        times, notes = _parse_partial_times(table.drop_rows(~is_first), unique_texts, date_format, decimal)
        times = times[column.replace_strict(unique_texts, np.arange(len(unique_texts))).to_numpy()]
    else:
        times, notes = _parse_partial_times(table, column, date_format, decimal)
    if missing_count := np.count_nonzero(times != times):
        notes.append(f"{counted(int(missing_count), 'row has', 'rows have')} no time in {column.name!r}.")
    return times, notes


def _parse_partial_times(
    table: Table, column: pl.Series, date_format: str | None, decimal: str | None
) -> tuple[Array, list[str]]:
    is_null = is_missing(replace_missing_markers(column) if column.dtype == pl.String else column)
    if not is_null.any():
        return _parse_complete_times(table, column, date_format, decimal)
    if is_null.all():
        raise InputError(f"Column {column.name!r} has no times. Choose another.")
    present, notes = _parse_complete_times(
        table.drop_rows(is_null), column.filter(~is_null), date_format, decimal
    )
    times = np.full(len(column), np.datetime64("NaT", "us") if present.dtype.kind == "M" else np.nan)
    times[~is_null.to_numpy()] = present
    return times, notes


def _parse_complete_times(
    table: Table, column: pl.Series, date_format: str | None, decimal: str | None
) -> tuple[Array, list[str]]:
    if column.dtype in (pl.Date, pl.Datetime):
        return column.to_numpy().astype("datetime64[us]"), []
    if date_format == "serial":
        return _parse_serial_dates(table, column, parse_numbers(table, column, decimal)), []
    notes: list[str] = []
    if date_format is None and table.is_text and normalize_column_name(column.name).endswith("date"):
        days = column.cast(pl.Float64, strict=False).to_numpy()
        is_serial = (days > _DETECTED_SERIAL_DAYS[0]) & (days < _DETECTED_SERIAL_DAYS[1])
        if len(days) and is_serial.all():
            hint = t"{Argument('date_format', 'number')} keeps the numbers"
            note = Message(
                t"Read {column.name!r} as a spreadsheet's serial days, counted from 1899-12-30 ({hint})."
            )
            return _parse_serial_dates(table, column, days), [note]
        if is_serial.any():
            hint = t"If they are a spreadsheet's serial days, add {Argument('date_format', 'serial')}."
            notes.append(Message(t"Kept the values of {column.name!r} as numbers. {hint}"))
    if (
        date_format in (None, "number")
        and (numbers := _try_parse_numeric_times(table, column, decimal)) is not None
    ):
        return (date_format is None and _try_parse_unix_times(column.name, numbers)) or (numbers, notes)
    if date_format == "number":
        return parse_numbers(table, column, decimal), []
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration, pl.Binary):
        raise InputError(f"Column {column.name!r} holds {column.dtype}, not times. Choose another.")
    return _parse_datetimes(table, column.cast(pl.String), date_format), []


def _try_parse_unix_times(name: str, numbers: Array) -> tuple[Array, list[str]] | None:
    for unit, per_second in _UNIX_UNITS.items() if len(numbers) else ():
        if _UNIX_SECONDS[0] < numbers.min() / per_second and numbers.max() / per_second < _UNIX_SECONDS[1]:
            hint = t"{Argument('date_format', 'number')} keeps the numbers"
            microseconds = np.rint(numbers * (1e6 / per_second)).astype(np.int64)
            return microseconds.view("datetime64[us]"), [
                Message(t"Read {name!r} as Unix time in {unit} ({hint}).")
            ]
    return None


def _parse_serial_dates(table: Table, column: pl.Series, days: FloatArray) -> Array:
    is_valid = (days >= 0) & (days < _MAX_SERIAL_DAY)
    table.raise_for_invalid_rows(pl.Series(~is_valid), column, "is not a serial day. Correct it.")
    return np.asarray(_SERIAL_EPOCH + np.rint(days * _SECONDS_PER_DAY).astype("timedelta64[s]"))


def _try_parse_numeric_times(table: Table, column: pl.Series, decimal: str | None) -> Array | None:
    if column.dtype.is_integer() or column.dtype == pl.String:
        integers = column.cast(pl.Int64, strict=False)
        if not integers.has_nulls():
            return integers.to_numpy()
    if (values := try_parse_numbers(table, column, decimal)) is not None:
        table.raise_for_invalid_rows(
            pl.Series(~np.isfinite(values)), column, "is infinite. Correct or empty it."
        )
    return values


def _parse_datetimes(table: Table, column: pl.Series, date_format: str | None) -> Array:
    if date_format is not None and re.search("%[HIRTXc]", date_format):
        return _parse_dates(table, column, column, date_format).to_numpy()
    fields = column.str.extract_groups(_DATETIME_PATTERN).struct.unnest()
    dates = _parse_dates(table, column, fields["date"].fill_null(""), date_format)

    def get_number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    meridiem = pl.col("meridiem").str.to_lowercase()
    hour_of_half_day = get_number("hour") % 12
    hours = (
        pl.when(meridiem == "a").then(hour_of_half_day).when(meridiem == "p").then(hour_of_half_day + 12)
    ).otherwise(get_number("hour"))
    offset_sign = pl.when(pl.col("offset_sign") == "-").then(-1).otherwise(1)
    offset_minutes = offset_sign * (get_number("offset_hours") * 60 + get_number("offset_minutes"))
    minutes = hours * 60 + get_number("minute") - offset_minutes
    seconds = fields.select(minutes * 60 + get_number("second")).to_series().to_numpy()
    return np.asarray(dates.to_numpy() + np.rint(seconds * 1e6).astype("timedelta64[us]"))


def _parse_dates(
    table: Table, column: pl.Series, date_texts: pl.Series, date_format: str | None
) -> pl.Series:
    unique_texts = date_texts.unique(maintain_order=True)

    def parse_until_failure(texts: list[str], formats: list[str]) -> pl.Series:
        dates: list[datetime | None] = [None] * len(texts)
        for index, text in enumerate(texts):
            dates[index] = _try_formats(text, formats)
            if dates[index] is None:
                break
        return date_texts.replace_strict(unique_texts, pl.Series(dates, dtype=pl.Datetime("us")))

    if date_format is not None:
        parses = [parse_until_failure(unique_texts.to_list(), [date_format])]
    else:
        tokenized = [" ".join(re.findall(r"[^\W_]+", _IGNORED_TOKENS.sub("", text))) for text in unique_texts]
        parses = [parse_until_failure(tokenized, _DAY_FIRST_FORMATS)]
        # No country writes month.day.year with dots.
        if not unique_texts.str.contains(r"^\d+\. ?\d+\.").all():
            parses.append(parse_until_failure(tokenized, _MONTH_FIRST_FORMATS))
        if unique_texts.str.contains(_TWO_DIGIT_DATE).all():
            year_first = parse_until_failure(tokenized, ["%y %m %d"])
            if not year_first.has_nulls():
                _check_year_position(table, column, year_first, parses)
                if all(parse.has_nulls() for parse in parses):
                    return year_first
    parses.sort(key=pl.Series.null_count)
    hint = _format_hint(date_texts, "%d %m %Y", "%m %d %Y")
    table.raise_for_invalid_rows(parses[0].is_null(), column, t"is not a date or a number. {hint}")
    if not parses[-1].has_nulls():
        table.raise_for_invalid_rows(
            parses[0] != parses[-1], column, t"could have the day or the month first. {hint}"
        )
    return parses[0]


def _check_year_position(
    table: Table, column: pl.Series, year_first: pl.Series, year_last: list[pl.Series]
) -> None:
    """Raise if dates of three two-digit numbers could have the year at either end.

    With slashes or dots the year is last by convention, so it is in doubt only if that spreads the dates further.
    """
    for dates in year_last:
        if dates.has_nulls():
            continue
        if (
            column.str.contains(r"^\d\d-").any()
            or np.ptp(year_first.to_numpy()) < np.ptp(dates.to_numpy()) / _MIN_SPAN_RATIO
        ):
            hint = _format_hint(column, "%y %m %d", "%d %m %y")
            table.raise_for_invalid_rows(
                dates != year_first, column, t"could have the year first or last. {hint}"
            )


def _format_hint(date_texts: pl.Series, *formats: str) -> Message:
    """Return the advice to choose one of two `formats`, spelled with the delimiter and the year of the first date."""
    match = re.match(r"\d+([-./])\d+\1(\d+)", date_texts[0])
    year = "%y" if match and len(match[2]) == 2 else "%Y"
    first, second = (each.replace(" ", match[1] if match else "/").replace("%Y", year) for each in formats)
    return Message(
        t"Give its format, as in {Argument('date_format', first)} or {Argument('date_format', second)}."
    )


def _try_formats(text: str, formats: list[str]) -> datetime | None:
    for date_format in formats:
        try:
            parsed = datetime.strptime(text, date_format)
            offset = parsed.utcoffset()
            return parsed if offset is None else parsed.replace(tzinfo=None) - offset
        except ValueError, OverflowError, re.error:
            continue
    return None
