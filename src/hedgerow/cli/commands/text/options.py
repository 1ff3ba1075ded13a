"""The CORPUS argument, and the options that say how to read it."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
lazy import polars as pl

import hedgerow as hr
from hedgerow.cli.options import make_choice_option
from hedgerow.cli.output import validate_output_paths
from hedgerow.core.runtime.progress import track_stage
lazy from hedgerow.io.input_columns import append_columns
lazy from hedgerow.text import Corpus

CorpusArgument = Annotated[
    str,
    typer.Argument(
        metavar="CORPUS", help="A table, JSON lines, a folder of text files, or - for standard input."
    ),
]
Encoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A sentence encoder or its folder, such as sentence-transformers/all-MiniLM-L6-v2.",
    ),
]
Vectors = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="A vector a document: a .npy matrix, or a table that starts with the row."
    ),
]


@dataclass
class CorpusOptions:
    """The keywords of `hedgerow.text.read_corpus`."""

    text: Annotated[str | None, typer.Option(metavar="COL", help="The column of documents.")] = None
    format: Annotated[
        str | None,
        make_choice_option(
            "The format, if the name does not say", ("csv", "tsv", "excel", "parquet", "jsonl", "lines")
        ),
    ] = None
    sep: Annotated[
        str | None, typer.Option(metavar="CHAR", help="What separates the cells, such as ';' or tab.")
    ] = None
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoding of all inputs, such as cp1252.")
    ] = None
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Add this column of the input to the result.")
    ] = None
    na_values: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What marks a missing label, such as NA,NULL; or none.")
    ] = None

    def read_corpus(
        self, source: str, outputs: list[Path | None], *, label: str | None = None, find_labels: bool = False
    ) -> Corpus:
        """Read the corpus, and raise if one of `outputs` is a file of it."""
        with track_stage("Reading"):
            corpus = hr.text.read_corpus(source, label=label, find_labels=find_labels, **asdict(self))
        validate_output_paths(outputs, (Path(source, file) for file in corpus.files or ()))
        return corpus

    def read_vectors(self, path: Path | None, corpus: Corpus) -> Any:
        """Read a vector for each document, or return None if `path` is None."""
        return None if path is None else corpus.read_vectors(path, encoding=self.encoding)


def add_corpus_columns(table: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """Append each document's ids, names and kept columns or, if the corpus is a directory, its path."""
    if corpus.files is not None:
        return table.with_columns(pl.Series("file", corpus.files))
    return table if corpus.columns is None else append_columns(table, corpus.columns)


def hide_encoder_progress_bars() -> None:
    """Keep the bars of `transformers` from overwriting ours. It reads this variable when it is imported."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
