"""Lists as JSON, Python, NumPy and R print them."""

import re
from contextlib import suppress
from typing import Any

import msgspec
import polars as pl

from hedgerow.io.tabular.table import Table

_LITERAL = r"(?s)^(?:\[.*\]|\{.*\}|\(.*,.*\)|\(\)|(?:array|frozenset|set|list)\(.*\))$"
_R_VECTOR = r"(?s)^(?:c\(.*\)|(?:character|integer|numeric)\(0\))$"
_CONSTRUCTOR = re.compile(r"(?s)(?:array|frozenset|set|list)\((.*?)(?:,\s*dtype=[^)]*)?\)")
_NUMPY_SCALAR = re.compile(r"""np\.\w+\(("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^()'"]*+)\)""")
_ITEM = re.compile(
    r"""\s*+(?:(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)')(?:\s*+(?:,|$)|\s++(?=["'.]))|([^,"'][^,]*+)(?:,|$))"""
)
_SPACED_NUMBERS = re.compile(r"[-\d.\s]+")
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,17})(?:\.0?|L)?")
_R_RANGE = re.compile(r"(\d{1,9}):(\d{1,9})")
_MAX_RANGE_LENGTH = 1000
_MISSING_CELLS = ("NA", "NULL", "None", "nan", "NaN", "null")
_PRECHECK_ROWS = 20


class _Unquoted(str):
    """An item without quotes, which becomes an integer if all such items of its column are."""


def has_list_literals(column: pl.Series) -> bool:
    """Return whether all cells of a string column are bracketed lists, or any is a vector of R."""
    if column.str.starts_with("c(").any() and column.str.contains(_R_VECTOR).any():
        return True
    for cells in (column.drop_nulls().head(_PRECHECK_ROWS), column):
        is_literal = cells.str.contains(_LITERAL)
        if not (is_literal | cells.is_in(_MISSING_CELLS)).all():
            return False
    return is_literal.any()


def parse_list_literals(table: Table, column: pl.Series) -> list[list[Any]]:
    """Return the items of each cell. Numbers keep their text, so that ``1.10`` and ``1.1`` are different codes.

    Examples
    --------
    >>> column = pl.Series(["['a' 'b']", 'c("b", "c")', "{'d'}"])
    >>> parse_list_literals(Table(column.to_frame()), column)
    [['a', 'b'], ['b', 'c'], ['d']]
    """
    with suppress(msgspec.DecodeError):
        document = column.fill_null("[]").str.join(",").item()
        rows: list[list[Any]] = msgspec.json.decode(f"[{document}]", type=list[list[int | str | None]])
        if len(rows) == len(column):
            return rows
    rows = [_parse_cell(table, row, cell) for row, cell in enumerate(column)]
    unquoted = {item for row in rows for item in row if type(item) is _Unquoted}
    if not unquoted:
        return rows
    matches = {item: match for item in unquoted if (match := _INTEGER.fullmatch(item))}
    if (
        len(matches) == len(unquoted)
        and len({item.partition(".")[2] for item in unquoted if "." in item}) < 2
    ):
        return [[int(matches[item][1]) if type(item) is _Unquoted else item for item in row] for row in rows]
    return [[item if item is None else str(item) for item in row] for row in rows]


def _parse_cell(table: Table, row: int, cell: str | None) -> list[Any]:
    if not cell or cell in _MISSING_CELLS or cell in ("character(0)", "integer(0)", "numeric(0)"):
        return []
    if constructor := _CONSTRUCTOR.fullmatch(cell):
        cell = constructor[1] if constructor[1][:1] in ("[", "{") else f"[{constructor[1]}]"
    elif cell.startswith("c(") and cell.endswith(")"):
        cell = cell[1:]
    elif (span := _R_RANGE.fullmatch(cell)) and 0 < int(span[2]) - int(span[1]) < _MAX_RANGE_LENGTH:
        return list(range(int(span[1]), int(span[2]) + 1))
    elif cell[0] + cell[-1] not in ("[]", "{}", "()"):
        return [_Unquoted(cell)]  # R prints a vector of length 1 as its item.
    content = cell[1:-1].strip()
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(f"[{content}]", type=list[int | str | None])
    if "np." in content:
        content = _NUMPY_SCALAR.sub(r"\1", content)
    if _SPACED_NUMBERS.fullmatch(content):
        content = ",".join(content.split())
    items = []
    offset = 0
    while offset < len(content):
        match = _ITEM.match(content, offset)
        if match is None or (match[3] or "").strip().partition(" ")[0] == "...":
            raise table.make_row_error(
                row, f"The list {content[:60]!r} is malformed or abbreviated. Check its quotes and commas."
            )
        items.append(_parse_item(match))
        offset = match.end()
    return items


def _parse_item(match: re.Match[str]) -> str | None:
    double_quoted, single_quoted, unquoted = match.groups()
    if unquoted is None:
        return re.sub(r"\\([\\'\"])", r"\1", single_quoted if double_quoted is None else double_quoted)
    return None if unquoted.strip() in ("None", "nan", "null") else _Unquoted(unquoted.strip())
