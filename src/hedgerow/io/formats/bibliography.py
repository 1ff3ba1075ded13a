"""Bibliographies in BibTeX, RIS, MEDLINE and the plain text of Web of Science, as a table with one row per work."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument
from hedgerow.io.source import Source
from hedgerow.io.tabular.frames import convert_table
from hedgerow.io.tabular.options import ReadOptions
from hedgerow.io.tabular.table import Table
lazy from hedgerow.io.formats import bibtex

type _Record = dict[str, list[str]]
"""The values of each field or tag of one work."""

_FIELDS_BY_COLUMN = frozendict(
    authors=("author", "FAU", "AU", "A1"),
    keywords=("keywords", "keyword", "author_keywords", "KW", "OT", "WOS:DE"),
    author_keywords=("author_keywords",),
    key=("key", "PMID", "ID", "WOS:UT"),
    title=("title", "TI", "T1"),
    year=("year", "date", "PY", "Y1", "DP", "WOS:EA", "DA"),
    journal=("journal", "journaltitle", "booktitle", "JT", "JF", "JO", "T2", "WOS:SO"),
    doi=("doi", "DO", "WOS:DI", "MEDLINE:DOI"),
    citations=("times-cited", "WOS:TC"),
)
_LIST_COLUMNS = ("authors", "keywords", "author_keywords")
_TAGGED_LINE = re.compile(r"([A-Z][A-Z0-9 ]{3})-(?: (.*))?")
_WEB_OF_SCIENCE_LINE = re.compile(r"([A-Z][A-Z0-9])(?: (.*))?")
_WEB_OF_SCIENCE_START = re.compile(r"(?m)^PT [A-Z] *$")
_BIBTEX_ENTRY = re.compile(r"(?m)^[ \t]*@\w+\s*[{(]")


def read_hypergraph(source: Source, options: ReadOptions) -> Hypergraph:
    """Read each work as an edge, whose members are its ``"authors"`` or its ``"keywords"``."""
    text = "\n".join(source.read_lines())
    is_bibtex = False
    if re.search(r"(?m)^(?:TY  |PMID)- ", text) or source.suffix == ".ris":
        records = list(_parse_tagged_records(text))
    elif _WEB_OF_SCIENCE_START.search(text):
        records = list(_parse_web_of_science_records(text))
    elif is_bibtex := bool(_BIBTEX_ENTRY.search(text)):
        records = list(bibtex.parse_entries(text))
    else:
        records = list(_parse_tagged_records(text))
    if not records:
        raise InputError(
            "Expected BibTeX, RIS, MEDLINE or Web of Science records. Export them again.", line=1
        )

    def get_values(record: _Record, fields: tuple[str, ...]) -> list[str]:
        field = next((field for field in fields if field in record), None)
        values = (
            []
            if field is None
            else bibtex.split_value(field, record[field][0])
            if is_bibtex
            else record[field]
        )
        return list(filter(None, values))

    columns = []
    for name, fields in _FIELDS_BY_COLUMN.items():
        cells = [get_values(record, fields) for record in records]
        if name not in _LIST_COLUMNS:
            columns.append(pl.Series(name, [values[0] if values else None for values in cells], pl.String))
        elif name != "author_keywords" or any(cells):
            columns.append(pl.Series(name, cells, pl.List(pl.String)))
    members = options.members or "authors"
    frame = pl.DataFrame(columns).with_columns(
        pl.col("year").str.extract(r"([0-9]{4})").cast(pl.Int64),
        pl.col("citations").cast(pl.Int64, strict=False),
    )
    frame = frame[[column.name for column in frame if column.count()]]
    table = Table(frame, record_unit="record", get_record_number=lambda index: index + 1)
    H = convert_table(table, replace(options, members=members))
    if not H.n_incidences:
        raise InputError(
            t"No work lists any {members}. Export them too, or choose others with {Argument('members')}."
        )
    return H


def _parse_tagged_records(text: str) -> Iterator[_Record]:
    """Parse RIS or MEDLINE. A line without a tag continues the previous value."""
    record: _Record = {}
    values: list[str] = []
    for line in text.split("\n"):
        if match := _TAGGED_LINE.fullmatch(line):
            tag = match[1].strip()
            if record and (tag == "TY" or (tag == "PMID" and "TY" not in record)):
                yield record
                record = {}
            value = (match[2] or "").strip()
            if tag in ("LID", "AID") and value.endswith(" [doi]"):
                tag, value = "MEDLINE:DOI", value.removesuffix(" [doi]")
            # In MEDLINE, CN is a collective author. In RIS, it is a call number.
            if tag == "CN" and "PMID" in record:
                tag = "FAU" if "FAU" in record or "AU" not in record else "AU"
            values = record.setdefault(tag, [])
            values.append(value)
        elif values and line.strip():
            values[-1] = f"{values[-1]} {line.strip()}"
    if record:
        yield record


def _parse_web_of_science_records(text: str) -> Iterator[_Record]:
    """Parse the records from ``PT`` to ``ER``. An indented line is another author, or continues any other value."""
    starts = [match.start() for match in _WEB_OF_SCIENCE_START.finditer(text)]
    for start, stop in zip(starts, [*starts[1:], None], strict=True):
        lines_by_tag: _Record = {}
        values: list[str] = []
        for line in text[start:stop].split("\n"):
            if match := _WEB_OF_SCIENCE_LINE.fullmatch(line):
                values = lines_by_tag.setdefault(match[1], [])
            values.append((match[2] or "" if match else line).strip())
        record = {
            tag if tag in ("TI", "PY") else f"WOS:{tag}": [" ".join(lines).strip()]
            for tag, lines in lines_by_tag.items()
        }
        record["AU"] = [name for name in lines_by_tag.get("AU", []) if name != "[Anonymous]"]
        record["WOS:DE"] = [keyword.strip() for keyword in record.get("WOS:DE", [""])[0].split(";")]
        yield record
