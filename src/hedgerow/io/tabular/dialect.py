"""The delimiter, the quoting and the first rows of delimited text. This module does not import Polars."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec, module_from_spec
from itertools import islice
from types import ModuleType

from hedgerow.core.errors import InputError
from hedgerow.core.messages import Argument
from hedgerow.io.source import Source, normalize_newlines
from hedgerow.io.tabular.column_names import count_known_names, is_known_name, normalize_column_name
from hedgerow.io.tabular.header_detection import SAMPLE_ROWS, detect_header_row
from hedgerow.io.tabular.row_repair import split_leniently

SINGLE_COLUMN = "\0"
"""A delimiter that occurs in no text."""

_SEP_DIRECTIVE = re.compile(rb'"?sep=(.)"?\n')
"""The first line by which a file tells Excel its delimiter."""

_SAMPLE_BYTES = 2**16


@dataclass(frozen=True)
class DelimitedText:
    """UTF-8 text with LF line ends, and the delimiter of its cells."""

    data: bytes
    sep: str

    def read_sample(self, row_count: int) -> list[list[str]]:
        """Return the first non-empty rows, whatever is wrong with their quotes."""
        return _read_sample(self.data, self.sep, row_count)


def get_forced_delimiter(source: Source, format: str) -> str | None:
    """Return a tab for an explicit ``"tsv"``. The suffix alone leaves the delimiter to detection."""
    return "\t" if format == "tsv" and source.suffix != ".tsv" else None


def detect_dialect(source: Source, sep: str | None, expected_names: Collection[str]) -> DelimitedText:
    """Return the text of `source` with the delimiter `sep`, or with the one that it declares or is likeliest."""
    data = normalize_newlines(source.utf8)
    if directive := _SEP_DIRECTIVE.match(data):
        sep = sep or directive[1].decode("latin-1")
        data = data[directive.end() - 1 :]
    if sep is not None and (len(sep) != 1 or sep in '"\n\r' or not sep.isascii()):
        raise InputError(t"{Argument('sep')} takes one character, such as ';' or 'tab', not {sep!r}.")
    default = "\t" if source.suffix in (".tsv", ".tab") else ","
    return DelimitedText(data, sep or _detect_delimiter(data, default, expected_names))


def _read_sample(data: bytes, sep: str, row_count: int) -> list[list[str]]:
    return [row for _, row in islice(iter_records(data, sep, strict=False), row_count)]


def _detect_delimiter(data: bytes, default: str, expected_names: Collection[str]) -> str:
    """Return the delimiter under which the header has known names and most rows are as wide as it."""
    sample = data[: data.find(b"\n", _SAMPLE_BYTES) + 1 or None]
    scores = {}
    for sep in dict.fromkeys([default, "\t", ";", ",", "|"]):
        if sep.encode() not in sample or not (rows := _read_sample(sample, sep, SAMPLE_ROWS)):
            continue
        rows = rows[detect_header_row(rows, expected_names) :]
        if len(rows[0]) > 1:
            known_count = count_known_names(rows[0]) + sum(cell in expected_names for cell in rows[0])
            scores[sep] = known_count > 1, sum(len(row) == len(rows[0]) for row in rows)
    has_known_header = any(is_known for is_known, _ in scores.values())
    first_line = sample.lstrip().partition(b"\n")[0].decode().strip('" ')
    is_expected = normalize_column_name(first_line) in map(normalize_column_name, expected_names)
    if (
        (is_expected or is_known_name(first_line))
        and not re.search(r"[,;|\t]", first_line)
        and not has_known_header
    ):
        return SINGLE_COLUMN
    if default == "\t" and scores.get(default, (False, 0)) >= (has_known_header, 1):
        return default
    if scores:
        return max(scores, key=scores.__getitem__)
    word_counts = {
        len(line.split()) for line in sample.split(b"\n") if line.strip() and line[:1] not in b"#%"
    }
    is_space_delimited = (len(word_counts) == 1 and word_counts != {1}) or word_counts == {2, 3}
    return " " if is_space_delimited else SINGLE_COLUMN


@cache
def _load_csv_parser() -> ModuleType:
    """Return a private instance of the C parser behind `csv`, so that raising its field limit affects no other code."""
    spec = find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    parser = module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(2**31 - 1)
    return parser


def iter_records(
    data: bytes,
    sep: str,
    *,
    has_quoting: bool = True,
    strict: bool = True,
    keep_empty: bool = False,
    stray_quotes: dict[int, int] | None = None,
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the cells of each non-empty record. A blank line is never a record.

    With `stray_quotes`, a line with such a quote is split leniently, and its number is stored under the cell's index.
    """
    parser = _load_csv_parser()
    stream = io.BytesIO(data)
    quoting = csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE
    reader = parser.reader(
        map(bytes.decode, stream), delimiter=sep, quoting=quoting, skipinitialspace=True, strict=strict
    )
    min_width = 1 if sep == SINGLE_COLUMN else 2
    line = 1
    offset = 0
    reread_count = 0
    while True:
        try:
            row = next(reader, None)
        except parser.Error:
            if stray_quotes is None:
                message = (
                    "A quoted cell is not closed at its end. Close it, and write a quote inside it twice."
                )
                raise InputError(message, line=line) from None
            stream.seek(offset)
            row, stray_indices = split_leniently(stream.readline().decode().removesuffix("\n"), sep)
            for index in stray_indices:
                stray_quotes.setdefault(index, line)
            reread_count = reader.line_num - line
        if row is None:
            return
        if any(map(str.strip, row)) or (keep_empty and len(row) >= min_width):
            yield line, row
        line = reader.line_num + 1 - reread_count
        offset = stream.tell()
