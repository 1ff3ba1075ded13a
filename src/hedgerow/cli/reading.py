"""The DATA argument, the options that say how to read it, and the files of labels and features."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import typer

import hedgerow as hr
from hedgerow.cli.cleaning import CleaningOptions
from hedgerow.cli.option_spelling import spell_options
from hedgerow.cli.options import make_choice_option
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.io.registry import FORMATS
lazy from hedgerow.core.array_types import Array
lazy from hedgerow.core.hypergraph import Hypergraph

_DATA = typer.Argument(metavar="DATA", help="One or more files of groups, or - for standard input.")
Data = Annotated[list[str], _DATA]
OptionalData = Annotated[list[str] | None, _DATA]
SingleData = Annotated[
    str, typer.Argument(metavar="DATA", help="A file of groups, a quoted glob, or - for standard input.")
]
"""DATA for a command that has a second argument."""

Features = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Node features: a table whose first column is the node, or a .npy, .npz or .mtx matrix.",
    ),
]
LABELS = typer.Option(metavar="FILE", help="A table node,label for some of the nodes.")


def _make_text_option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def _make_column_option(help: str) -> Any:
    return _make_text_option("COL", help)


def spell_notes(notes: Iterable[str]) -> tuple[str, ...]:
    """Return a reader's notes with each parameter spelled as its option, for JSON and pages."""
    return tuple(map(spell_options, notes))


@dataclass
class ParsingOptions:
    """The keywords of `hedgerow.read`."""

    format: Annotated[
        str | None, make_choice_option("The format, if the file's name does not say", FORMATS)
    ] = None
    group: Annotated[
        str | None, _make_column_option("The group's id, in a table with a row per membership.")
    ] = None
    member: Annotated[
        str | None, _make_column_option("The member, in a table with a row per membership.")
    ] = None
    members: Annotated[
        str | None,
        _make_column_option("The members, in a table with a row per group: COL, A,B,C or FIRST..LAST."),
    ] = None
    time: Annotated[str | None, _make_column_option("When each group formed; or none.")] = None
    weight: Annotated[str | None, _make_column_option("The weight of each row; or none.")] = None
    sep: Annotated[str | None, _make_text_option("CHAR", "What separates the cells, such as ';' or tab.")] = (
        None
    )
    member_sep: Annotated[
        str | None, _make_text_option("TEXT", "What separates the members in one cell; or none.")
    ] = None
    encoding: Annotated[
        str | None, _make_text_option("NAME", "The encoding of all inputs, such as cp1252.")
    ] = None
    sheet: Annotated[str | None, _make_text_option("NAME", "The sheet of a workbook.")] = None
    date_format: Annotated[
        str | None,
        _make_text_option("FORMAT", "How times are written: %d/%m/%Y or the like, serial, or number."),
    ] = None
    decimal: Annotated[str | None, _make_text_option("CHAR", "The decimal mark: . or ,")] = None
    na_values: Annotated[
        str | None, _make_text_option("TEXT", "What marks a missing value, such as NA,NULL; or none.")
    ] = None
    drop_missing: Annotated[bool, typer.Option("--drop-missing", help="Skip rows that lack an id.")] = False
    no_header: Annotated[bool, typer.Option("--no-header", help="Columns have no names: use 1, 2...")] = False
    transpose: Annotated[bool, typer.Option("--transpose", help="Exchange nodes and groups.")] = False


@dataclass
class InputOptions(CleaningOptions, ParsingOptions):
    """How a command reads and cleans its data."""

    def read_hypergraph(self, data: str | list[str]) -> Hypergraph:
        """Read and clean a hypergraph, and log its notes."""
        keywords = {field.name: getattr(self, field.name) for field in fields(ParsingOptions)}
        with track_stage("Reading"):
            H = self.clean_hypergraph(hr.read(data, **keywords), self.encoding)
        if (notes := spell_notes(H.notes)) != H.notes:
            H = H.replace(notes=notes)
        for note in notes:
            logger.info(note)
        return H

    def read_labels(self, path: Path, H: Hypergraph) -> Array:
        """Read a table of labels, with the same encoding and missing values."""
        return hr.io.read_labels(path, H, encoding=self.encoding, na_values=self.na_values)

    def read_features(self, path: Path, H: Hypergraph) -> Any:
        """Read node features, in the same encoding and with the same decimal mark."""
        return hr.io.read_features(path, H, encoding=self.encoding, decimal=self.decimal)
