"""Parsing of a column whose cells are lists of members."""

import re
from typing import Any

import numpy as np
import polars as pl

from hedgerow.core import ids
from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError
from hedgerow.core.messages import Argument, Message
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.io.delimiters import DELIMITER_NAMES, STRAY_RATIO, choose_delimiter
from hedgerow.io.tabular import authors
from hedgerow.io.tabular.column_names import is_author_column
from hedgerow.io.tabular.column_parsing import factorize_column, is_missing
from hedgerow.io.tabular.list_literals import has_list_literals, parse_list_literals
from hedgerow.io.tabular.options import DISABLED
from hedgerow.io.tabular.producers import Producer
from hedgerow.io.tabular.table import Table

_MIN_DELIMITED_FRACTION = 0.25
"""Fraction of the cells that must contain a delimiter for a column to count as one of lists."""

_CHOOSE_DELIMITER = t"Choose with {Argument('member_sep')}."


def is_list_column(column: pl.Series, delimiters: str = ";|") -> bool:
    """Return whether `column` has a list type, list literals, or many cells with one of `delimiters`."""
    if column.dtype != pl.String:
        return isinstance(column.dtype, pl.List | pl.Array)
    delimited_count = int(column.str.contains(rf"\S\s*[{delimiters}]\s*\S").sum())
    return delimited_count >= _MIN_DELIMITED_FRACTION * max(column.count(), 1) or has_list_literals(column)


def parse_lists(
    table: Table, column: pl.Series, sep: str | None = None, producer: Producer | None = None
) -> tuple[IntArray, IntArray, Array, list[str]]:
    """Return the CSR ``indptr`` and codes, the unique ids, and notes for a column of lists.

    The authors of a `producer` that exports their ids carry those until `authors.resolve_authors`.

    Examples
    --------
    >>> column = pl.Series("authors", ["Smith, J.; Lee, K.", "Lee, K."])
    >>> parse_lists(Table(column.to_frame()), column)[2].tolist()
    ['Smith, J.', 'Lee, K.']
    """
    notes: list[str] = []
    if column.dtype == pl.Object:
        cells: list[Any] = [[] if cell is None else cell for cell in column.to_list()]
        return *_factorize_rows(table, [cell if isinstance(cell, list) else [cell] for cell in cells]), notes
    if sep == DISABLED and not column.dtype.is_nested():
        is_present = ~is_missing(column)
        indptr = build_indptr(is_present.to_numpy().astype(np.int64))
        return indptr, *factorize_column(column.filter(is_present), is_text=table.is_text), notes
    if isinstance(column.dtype, pl.Array):
        column = column.arr.to_list()
    is_producer_authors = producer is not None and column.name == producer.authors
    is_text = not isinstance(column.dtype, pl.List)
    if is_text:
        column = column.cast(pl.String).str.strip_chars()
        if is_authors := is_producer_authors or is_author_column(column.name):
            column = authors.clean_author_lists(column, notes)
        if sep is None and has_list_literals(column):
            return *_factorize_rows(table, parse_list_literals(table, column)), notes
        if sep is None and producer is not None and column.name in (producer.authors, producer.keywords):
            column, sep = _get_producer_delimiter(column, producer)
        if sep is None:
            column, sep = _rewrite_delimiters(table, column, is_authors and not is_producer_authors, notes)
        member = pl.element().str.strip_chars()
        column = column.str.split(sep).list.eval(member.filter(member != ""))
    if producer and is_producer_authors and producer.author_ids and producer.author_ids not in table.damages:
        author_ids = table.frame[producer.author_ids]
        column = authors.attach_author_ids(
            column.cast(pl.List(pl.String)), author_ids, producer.delimiter or ";"
        )
    sizes = column.list.len().fill_null(0)
    indptr = build_indptr(sizes.to_numpy().astype(np.int64))
    members = column.filter(sizes > 0).explode()
    if len(missing_indices := is_missing(members).arg_true()):
        raise _make_missing_member_error(table, indptr, missing_indices[0])
    return indptr, *factorize_column(members, is_text=is_text), notes


def _get_producer_delimiter(column: pl.Series, producer: Producer) -> tuple[pl.Series, str | None]:
    """Return the column and the delimiter that `producer` writes, or None where only the cells can tell."""
    if column.name == producer.keywords:
        return column, producer.delimiter or ";"
    if producer.name == "PubMed" and authors.has_bare_initials(column):
        return authors.rewrite_pubmed_lists(column), ";"
    has_delimiter = producer.delimiter is not None and (
        column.str.contains(producer.delimiter, literal=True).any()
        or column.str.count_matches(",").max() in (0, 1)
    )
    return column, producer.delimiter if has_delimiter else None


def _make_missing_member_error(table: Table, indptr: IntArray, entry_index: int) -> InputError:
    row = int(np.searchsorted(indptr, entry_index, side="right")) - 1
    return table.make_row_error(row, "A member is missing. Fill it in or remove it.")


def _factorize_rows(table: Table, rows: list[list[Any]]) -> tuple[IntArray, IntArray, Array]:
    indptr = build_indptr(np.array([len(row) for row in rows], dtype=np.int64))
    members = [member for row in rows for member in row]
    try:
        codes, unique_ids = ids.factorize(members)
    except InputError:
        for index, member in enumerate(members):
            if ids.is_missing(member):
                raise _make_missing_member_error(table, indptr, index) from None
        raise
    return indptr, codes, ids.to_id_array(unique_ids)


def _rewrite_delimiters(
    table: Table, column: pl.Series, is_authors: bool, notes: list[str]
) -> tuple[pl.Series, str]:
    """Return the column and its delimiter. One that depends on context is rewritten to a single character."""

    def contains(text: str) -> pl.Series:
        return column.str.contains(text, literal=True)

    def report_choice(cells: pl.Series, delimiter: str, description: str) -> tuple[pl.Series, str]:
        notes.append(Message(t"Split {column.name!r} at {description} ({Argument('member_sep')} decides)."))
        return cells, delimiter

    if is_authors and authors.is_pubmed_style(column):
        return report_choice(authors.rewrite_pubmed_lists(column), ";", "commas and semicolons")
    text = column.str.join("\0").item().encode()
    delimiters = ";|\n\t,"
    if b";" in text and b"|" in text:
        rarer, commoner = sorted(";|", key=lambda delimiter: contains(delimiter).sum())
        if STRAY_RATIO * contains(rarer).sum() > contains(commoner).sum():
            predicate = t"is one of some lists with ';' and some with '|'. {_CHOOSE_DELIMITER}"
            table.raise_for_invalid_rows(contains(rarer), column, predicate)
        delimiters = delimiters.replace(rarer, "")
    delimiter = choose_delimiter(text, delimiters, b"\0")
    if delimiter not in (None, ","):
        return report_choice(column, delimiter, DELIMITER_NAMES[delimiter])
    if is_authors and b" and " in text:
        rewritten = column.str.replace_all(r",? and |, ", ";")
        # If every part has two words, no comma separates a surname from a first name.
        if not rewritten.str.contains(r"(?:^|;)[^; ]*(?:;|$)").any() and not contains(".,").any():
            return report_choice(rewritten, ";", "commas and 'and'")
        comma_counts = column.str.replace_all(r", [JS]r\b", "").str.count_matches(",")
        is_ambiguous = (comma_counts > 0) & (comma_counts != column.str.count_matches(" and ") + 1)
        # Among lists with commas, a rare "and" belongs to the name of a collective author.
        if STRAY_RATIO * contains(" and ").sum() > contains(",").sum():
            table.raise_for_invalid_rows(
                is_ambiguous, column, t"could be split at commas or at 'and'. {_CHOOSE_DELIMITER}"
            )
            return report_choice(column, " and ", "'and'")
    if delimiter == ",":
        if b"." not in text and not re.search(rb", (?:[JS]r|I[IV])", text):
            return report_choice(column, ",", "commas")
        return report_choice(authors.rewrite_comma_lists(column), "\0", "the commas between names")
    if b" " in text and not is_author_column(column.name):
        if column.str.contains(r"^[\d ]+$|^#\S+(?: +#\S+)*$").all():
            return report_choice(column, " ", "spaces")
        hint = t"If spaces separate members, add {Argument('member_sep', ' ')}."
        notes.append(Message(t"Each cell of {column.name!r} is one member. {hint}"))
    return column, "\0"
