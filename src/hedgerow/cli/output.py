"""The destination of a command's result: a file, JSON, a summary on a terminal, or the table on a pipe."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
lazy import json

import typer
lazy import msgspec
lazy import polars as pl

import hedgerow as hr
from hedgerow.cli.terminal import end_progress
from hedgerow.core.errors import InputError, counted
from hedgerow.core.runtime.progress import logger
from hedgerow.io.source import expand_globs
from hedgerow.io.tabular.detection import resolve_table_output_format
lazy from hedgerow.core.hypergraph import Hypergraph
lazy from hedgerow.io.input_columns import add_input_columns

Json = Annotated[bool, typer.Option("--json", help="Print the main figures as JSON.")]


def print_json(summary: Mapping[str, Any]) -> None:
    """Print strict JSON, in ASCII, on standard output. NumPy values become plain ones, and NaN null."""

    builtins = msgspec.json.decode(msgspec.json.encode(summary, enc_hook=lambda value: value.tolist()))
    end_progress()
    print(json.dumps(builtins, indent=2))


def validate_output_paths(
    outputs: Iterable[Path | None], inputs: Iterable[str | Path | list[str] | None] = ()
) -> None:
    """Raise `InputError` if an output is an input or another output, or if its directory does not exist."""
    sources = [Path(path) for source in inputs if source is not None for path in expand_globs(source)]
    resolved_outputs = set[Path]()
    for output in filter(None, outputs):
        if not output.parent.is_dir():
            raise InputError(
                f"Cannot write {output}: there is no directory {output.parent}. Create it first."
            )
        if output.exists() and any(source.exists() and output.samefile(source) for source in sources):
            raise InputError(f"{output} is an input, and is never overwritten. Choose another name.")
        if output.exists() and any(
            source.resolve() in output.resolve().parents and output.suffix == ".parquet" for source in sources
        ):
            raise InputError(
                f"{output} is a part of an input, and is never overwritten. Choose another name."
            )
        if output.resolve() in resolved_outputs:
            raise InputError(f"Two results would go to {output}. Give each a file of its own.")
        resolved_outputs.add(output.resolve())


def is_page(path: Path | None) -> bool:
    """Return whether a name asks for an HTML page."""
    return path is not None and path.suffix.lower() in (".html", ".htm")


def validate_table_path(path: Path | None, page: str | None = None) -> None:
    """Raise `InputError` unless the suffix is a table format's. `page` names the command that would write a page."""
    if page and is_page(path):
        raise InputError(f"The result is a table, such as result.csv. For a page, use 'hedgerow {page}'.")
    if path is not None:
        resolve_table_output_format(path)


def make_page_title(data: str | list[str], default: str) -> str:
    """Return what a page calls its inputs."""
    first, *others = expand_globs(data)
    name = default if first == "-" else Path(os.path.abspath(first)).name  # noqa: PTH100
    return f"{name} and {counted(len(others), 'other file')}" if others else name


@dataclass
class OutputOptions:
    """The options of a command whose result is a table."""

    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the result here.")
    ] = None
    json: Json = False

    @property
    def page(self) -> Path | None:
        """The output, if its name asks for an HTML page."""
        return self.output if is_page(self.output) else None

    @property
    def file(self) -> Path | None:
        """The output, unless it is a page."""
        return None if self.page else self.output

    def write_result(
        self, table: pl.DataFrame, summary: Mapping[str, Any], print_summary: Callable[[], None]
    ) -> None:
        """Write the table to ``-o``, unless that is a page, or to a pipe; then call `finish`."""
        if self.file or self.is_piped:
            hr.io.write_table(table, self.file or "-")
        self.finish(summary, print_summary)

    @property
    def is_piped(self) -> bool:
        """Whether the result itself belongs on standard output."""
        return self.output is None and not self.json and not sys.stdout.isatty()

    def finish(self, summary: Mapping[str, Any], print_summary: Callable[[], None]) -> None:
        """Print `summary` as JSON for ``--json``, or else call `print_summary` unless the output is piped."""
        if self.json:
            print_json(summary)
        elif not self.is_piped:
            print_summary()
        if self.output is not None:
            logger.info("Wrote %s", self.output)


@dataclass
class KeyedOutputOptions(OutputOptions):
    """The options of a command whose result has a row for each node, edge or document."""

    keep: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Add this column of the input to the result.")
    ] = None

    def add_input_columns(self, table: pl.DataFrame, H: Hypergraph) -> pl.DataFrame:
        """Append the id and name columns of the input, and those of ``--keep``, by the column edge or node."""
        return add_input_columns(table, H, keep=self.keep or ())
