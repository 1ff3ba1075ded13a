"""Delimited text and workbooks, which declare neither their layout nor whether they have a header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from hedgerow.core.errors import InputError, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument
from hedgerow.io.delimiters import choose_delimiter
from hedgerow.io.source import Source, normalize_newlines
from hedgerow.io.tabular import headerless
from hedgerow.io.tabular.column_names import count_known_names
from hedgerow.io.tabular.dialect import SINGLE_COLUMN, DelimitedText, detect_dialect, get_forced_delimiter
from hedgerow.io.tabular.header_detection import SAMPLE_ROWS, detect_header_row, is_header
from hedgerow.io.tabular.missing_values import MARKERS, drop_missing_ids, is_shown_missing
from hedgerow.io.tabular.options import DISABLED, ReadOptions
from hedgerow.io.tabular.readings import Basis, Tier, choose_reading
lazy from hedgerow.io.formats import gmt, incidence_table, lines
lazy from hedgerow.io.tabular import column_inference, delimited, excel, frames
lazy from hedgerow.io.tabular.layouts import is_own_layout
lazy from hedgerow.io.tabular.table import Table

_GENE_SETS = re.compile(rb"(?:[^\t\n]++\t(?:https?://[^\t\n]*+)?\t[^\t\r\n][^\n]*+(?:\n|$)){3}")
"""Three GMT lines whose description is empty or a URL. Enrichr and others save them as ``.txt``."""

_IDS_WITH_COLONS = re.compile(rb"(?:[^:#,;\t\n]++: [^:\n]*+(?:\n|$)){3}")
_TITLE_BLOCK = re.compile(rb"((?:[^\n\w]*+\w[^\n]*+\n){1,3})[,;\t|]*\n")
_TITLE_SEARCH_BYTES = 1000
_MIN_ROWS_BELOW_TITLE = 3
_TABLE_ONLY_OPTIONS = (
    "member",
    "members",
    "time",
    "weight",
    "member_sep",
    "date_format",
    "drop_missing",
    "no_header",
)


def read_hypergraph(source: Source, options: ReadOptions, format: str) -> Hypergraph:
    """Read text or a workbook in the layout that `options` gives, or else in its only sound one."""
    file = _UntypedFile(source, options, format)
    if options.format == "lines" or options.has_layout:
        return file.finish_hypergraph(file.read_layout(options), options)
    choice = choose_reading(
        file.read_layout, options, file.propose_readings(), file.suggest_readings(), file.describe
    )
    return file.finish_hypergraph(*choice)


@dataclass
class _UntypedFile:
    """A file with the `given` options. Its cells are loaded only for a reading that needs them."""

    source: Source
    given: ReadOptions
    format: str

    def __post_init__(self) -> None:
        self._tables: dict[bool, Table] = {}

    @property
    def _expected_names(self) -> list[str]:
        return [] if self.given.no_header else list(self.given.columns_by_role.values())

    @property
    def _may_be_lines(self) -> bool:
        names = [name for name in self.given.non_default_names if getattr(self.given, name) != DISABLED]
        return self.format != "excel" and {"format", "group", *_TABLE_ONLY_OPTIONS}.isdisjoint(names)

    @cached_property
    def _text(self) -> DelimitedText:
        sep = self.given.sep or get_forced_delimiter(self.source, self.format)
        return detect_dialect(self.source, sep, self._expected_names)

    @cached_property
    def _sheet(self) -> Table:
        return excel.load_table(self.source, self.given.sheet, self._expected_names)

    @cached_property
    def _all_rows(self) -> list[list[str]]:
        """The first rows, titles included."""
        if self.format == "excel":
            return [
                [cell or "" for cell in row]
                for row in self._sheet.frame.head(headerless.EVIDENCE_ROWS).rows()
            ]
        return [[cell.strip() for cell in row] for row in self._text.read_sample(headerless.EVIDENCE_ROWS)]

    @cached_property
    def _rows(self) -> list[list[str]]:
        """The first rows, from where a table would start."""
        return self._all_rows[detect_header_row(self._all_rows[:SAMPLE_ROWS], self._expected_names) :]

    def _get_table(self, no_header: bool) -> Table:
        if no_header not in self._tables:
            if self.format == "excel":
                cells = self._sheet
            else:
                cells = delimited.load_table(
                    self._text, self._expected_names, repair="widen" if no_header else "align"
                )
            numbers = [name.removeprefix("column_") for name in cells.frame.columns]
            self._tables[no_header] = cells.with_column_names(numbers) if no_header else cells.with_header()
        return self._tables[no_header]

    def read_layout(self, reading: ReadOptions) -> Hypergraph:
        """Return the hypergraph of one reading."""
        if reading.format == "gmt":
            return gmt.read_hypergraph(self.source)
        if reading.format in ("matrix", "onehot") and is_header(self._rows) is False:
            return incidence_table.read_hypergraph(self.source, reading)
        if reading.format == "lines" or (
            self.format == "lines" and reading == self.given and not reading.has_layout
        ):
            return self._read_lines(reading)
        if reading.sep != self.given.sep:
            return _UntypedFile(self.source, reading, self.format).read_layout(reading)
        table = self._get_table(reading.no_header)
        if table.frame.is_empty() and not is_own_layout(table):
            raise InputError(
                t"The table has a header but no rows. If that line is a group, use {Argument('format', 'lines')}."
            )
        return frames.read_layout(table, reading, self.given)

    def _read_lines(self, reading: ReadOptions) -> Hypergraph:
        if reading.group not in (None, "1", DISABLED):
            raise InputError(
                t"With one group a line, the id is the first cell. Use {Argument('group', '1')}."
            )
        source, title_line_count = self._untitled_source
        H = lines.read_hypergraph(source, reading.sep, has_edge_ids=reading.group == "1")
        note = f"Skipped {counted(title_line_count, 'line')} above the groups."
        return H.replace(notes=(note, *H.notes)) if title_line_count else H

    @cached_property
    def _untitled_source(self) -> tuple[Source, int]:
        """The source without a title, and that title's number of lines.

        A title ends with the only blank line of the file, and none of its cells occurs again.
        """
        text = normalize_newlines(self.source.utf8)
        if directive := re.match(rb'"?sep=.\n', text):
            return Source(self.source.path, content=text[directive.end() - 1 :]), 1
        if not (match := _TITLE_BLOCK.match(text, 0, _TITLE_SEARCH_BYTES)):
            return self.source, 0
        body = text[match.end() :].strip()
        cells = [cell.strip(b'" ') for cell in re.split(rb"[,;\t|\n]", match[1])]
        is_prose = re.search(rb"[a-z] [a-zA-Z0-9]", match[1]) and re.search(rb"[,;\t|#]", body)
        is_title = is_prose and b"\n\n" not in body and body.count(b"\n") + 1 >= _MIN_ROWS_BELOW_TITLE
        if not is_title or any(cell in body for cell in cells if len(cell) > 4) or match[1].startswith(b"#"):
            return self.source, 0
        line_count = match[1].count(b"\n")
        return Source(self.source.path, content=b"\n" * (line_count + 1) + text[match.end() :]), line_count

    def propose_readings(self) -> Iterator[Tier]:
        """Yield the candidate readings, strongest evidence first."""
        given = self.given
        is_plain_text = self.format == "lines" and self._may_be_lines
        if is_plain_text and given.sep is not None and (len(given.sep) > 1 or not given.sep.isascii()):
            yield Tier(Basis.NAMES, [given])
            return
        if (
            self._may_be_lines
            and self.format != "csv"
            and given.sep is None
            and _GENE_SETS.match(self.source.data)
        ):
            yield Tier(Basis.PRODUCER, [replace(given, format="gmt")])
        if is_plain_text and not self._all_rows:
            yield Tier(Basis.NAMES, [given])
            return
        has_header = (
            False if given.no_header else True if given.columns_by_role else self._has_header(is_plain_text)
        )
        if not has_header and not given.columns_by_role:
            yield from self._propose_headerless_readings(is_plain_text, is_data=has_header is False)
        may_have_names = not is_plain_text and (has_header is None or count_known_names(self._rows[0]) > 0)
        if has_header or given.columns_by_role or (may_have_names and not given.no_header):
            yield from column_inference.propose_column_readings(self._get_table(given.no_header).frame, given)

    def _has_header(self, is_plain_text: bool) -> bool | None:
        """Return `is_header` of the table. Plain text has a header only above rows of one width."""
        rows = self._rows
        verdict = is_header(rows)
        if not is_plain_text:
            is_single_name = count_known_names(rows[0]) == len(rows[0]) == 1 and [*rows[0]] not in rows[1:]
            return verdict or is_single_name or verdict
        known_count = count_known_names(rows[0])
        is_uniform = (
            len(rows) > 2
            and len(rows[0]) > 1
            and 10 * sum(len(row) == len(rows[0]) for row in rows) > 9 * len(rows)
        )
        if self._text.sep == " " and known_count < len(rows[0]):
            return verdict and is_uniform and len(rows) > 5
        if verdict is None and is_uniform and known_count:
            return not headerless.has_shared_vocabulary(rows)
        return verdict and (is_uniform or known_count > 1)

    def _propose_headerless_readings(self, is_plain_text: bool, *, is_data: bool) -> Iterator[Tier]:
        given = self.given
        if self._may_be_lines and given.sep is None and _IDS_WITH_COLONS.match(self._text.data):
            yield Tier(Basis.VALUES, [replace(given, sep=":", no_header=True, group="1", members="2")])
        if self.format == "excel" or self._text.sep != " ":
            for reading in headerless.propose_record_readings(self._rows, given):
                if not (is_plain_text and re.fullmatch(r"[\d ]+", "".join(self._rows[0]))):
                    yield Tier(Basis.VALUES, [reading])
        if self.format == "excel" or self._text.sep == "\t":
            yield Tier(Basis.VALUES, headerless.propose_list_column(self._rows, given))
        if not is_plain_text and all(len(row) == 1 for row in self._all_rows) and self._has_quoted_lists:
            yield Tier(Basis.VALUES, [replace(given, no_header=True, members="1")])
        if self._has_timestamp_column:
            return
        rows = self._basket_rows
        has_ids = given.group is None and headerless.has_id_column(rows)
        items = [row[1:] for row in rows] if has_ids else rows
        is_ragged = headerless.is_ragged(items)
        is_first_row_data = (
            is_data
            or has_ids
            or (is_ragged and len(rows[0]) < max(map(len, rows)))
            or self._does_first_row_recur()
        )
        if not is_plain_text and not (
            is_first_row_data and (is_ragged or headerless.has_shared_vocabulary(items))
        ):
            return
        if self._may_be_lines:
            if has_ids:
                yield Tier(Basis.VALUES, [replace(given, format="lines", group="1")])
            if is_plain_text:
                yield Tier(Basis.NAMES, [given])
                yield Tier(Basis.VALUES, self._list_delimiter_readings())
            else:
                yield Tier(Basis.VALUES, [replace(given, format="lines")])
        elif given.format is None or self.format == "excel":
            first, *others = self._get_table(True).frame.columns
            members = f"{others[0] if has_ids else first}..{[first, *others][-1]}"
            yield Tier(
                Basis.VALUES,
                [replace(given, no_header=True, group=first if has_ids else given.group, members=members)],
            )

    @cached_property
    def _has_timestamp_column(self) -> bool:
        return self.given.format is None and headerless.has_timestamp_column(self._rows)

    @property
    def _has_quoted_lists(self) -> bool:
        """Whether each row is one cell, and the first is a list."""
        is_quoted = self.format == "excel" or self._text.data.lstrip().startswith(b'"')
        return is_quoted and re.search(r"\S\s*[,;|]\s*\S", self._all_rows[0][0]) is not None

    def _list_delimiter_readings(self) -> list[ReadOptions]:
        """Return the readings of lines with each delimiter that is on most of them, other than a space."""
        rows = self._text.data.split(b"\n", headerless.EVIDENCE_ROWS)[:-1]
        frequent = [sep for sep in "\t;,|" if 2 * sum(sep.encode() in row for row in rows) > len(rows)]
        return [replace(self.given, sep=sep) for sep in frequent[1:] if self.given.sep is None]

    @cached_property
    def _basket_rows(self) -> list[list[str]]:
        """The first rows without comments and without a title, whose detection does not assume equal widths."""
        title_line_count = 0 if self.format == "excel" else self._untitled_source[1]
        rows = [
            row for row in self._all_rows[title_line_count:] if not row[0].startswith("# ")
        ] or self._all_rows
        if self.format != "excel" and self._text.sep == SINGLE_COLUMN:
            # The rows of a table are equally wide, so its detector overlooks baskets of mostly one item.
            sep = choose_delimiter("\n".join(row[0] for row in rows).encode(), "\t;,|")
            if sep is not None or self.format == "lines":
                return [[cell.strip() for cell in row[0].split(sep)] or [""] for row in rows]
        return rows

    def _does_first_row_recur(self) -> bool:
        """Return whether most cells of the first row occur again anywhere in the file, as no header's do."""
        cells = list(filter(None, self._basket_rows[0]))[:5]
        if self.format == "excel" or self.format == "lines":
            values = {cell for row in self._basket_rows[1:] for cell in row}
            return 2 * sum(cell in values for cell in cells) >= len(cells)
        data = self._text.data
        patterns = [
            re.compile(rb"%s(?<!\w%s)(?!\w)" % (name, name))
            for name in (re.escape(cell.encode()) for cell in cells)
        ]
        return 2 * sum(
            bool((first := each.search(data)) and each.search(data, first.end())) for each in patterns
        ) >= len(cells)

    def suggest_readings(self) -> Iterator[ReadOptions]:
        """Yield the readings to try, and to show, if no candidate wins."""
        given = self.given
        has_header = not given.no_header and (
            bool(given.columns_by_role)
            or (is_header(self._rows) is not False and not self._has_timestamp_column)
        )
        if (
            self.format == "lines"
            and self._may_be_lines
            and not (self._has_header(True) or self._has_timestamp_column)
        ):
            return
        may_be_lines = self._may_be_lines and not self._has_timestamp_column
        as_lines = [replace(given, format="lines")] if may_be_lines else []
        if not has_header or headerless.has_shared_vocabulary(self._rows):
            yield from as_lines
        if {cell for row in self._rows for cell in row} <= {"0", "1"}:
            yield from (replace(given, format=name) for name in ("matrix", "onehot"))
            return
        options = replace(given, no_header=not has_header)
        yield from column_inference.suggest_column_readings(self._get_table(not has_header).frame, options)
        if not self._has_header(False):
            yield from as_lines

    def describe(self) -> str:
        """Return the sentence that shows the file in an error."""
        if self._tables and not self.given.no_header and is_header(self._rows) is not False:
            return frames.describe_columns(self._get_table(False))
        return f"It starts with {', '.join(self._all_rows[0])[:80]!r}."

    def finish_hypergraph(self, H: Hypergraph, reading: ReadOptions) -> Hypergraph:
        """Remove the ids that denote missing values from the hypergraph of the chosen reading."""
        if reading.format in ("gmt", "matrix", "onehot"):
            return H
        if reading.has_layout and reading.sep == self.given.sep:
            return frames.finish_hypergraph(H, self._get_table(reading.no_header), reading)
        # The writer of lines quotes a name that could be taken for a marker.
        is_quoted = b'"' in self.source.utf8 and any(
            f'"{marker}"'.encode() in self.source.utf8 for marker in MARKERS
        )
        return (
            H
            if is_quoted
            else drop_missing_ids(H, self.given.na_values, partial(is_shown_missing, self.source.utf8))
        )
