"""``hedgerow match``."""

from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.output import KeyedOutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import Data, InputOptions
from hedgerow.cli.result_head import print_head
from hedgerow.cli.terminal import print_text
from hedgerow.core.errors import counted
lazy from hedgerow.io.source import Source


def run_match(
    data: Data,
    reading: InputOptions,
    out: KeyedOutputOptions,
    query: Annotated[Path, typer.Option(metavar="FILE", help="Your list, one name a line.")],
    background: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The names that your list could have held. Default: the data's."),
    ] = None,
) -> None:
    """Find the groups that your list overlaps more than chance explains (enrichment analysis)."""
    validate_output_paths([out.output], [data, query, background, reading.aliases])
    validate_table_path(out.output)
    query_names = _read_names(query, reading.encoding)
    background_names = None if background is None else _read_names(background, reading.encoding)
    H = reading.read_hypergraph(data)
    matches = hr.patterns.match_edges(H, query_names, background=background_names)
    summary = matches.to_dict()

    def print_summary() -> None:
        print_text(
            f"Your {counted(matches.query_size, 'name')}, of {matches.background_size:,} in the background, match "
            f"{summary['significant']:,} of {counted(H.n_edges, 'group')} at a q-value of 0.05 or less."
        )
        print_head([row for row in summary["best"] if row["overlap"]], H.n_edges, out)

    out.write_result(out.add_input_columns(matches.to_frame(), H), summary, print_summary)


def _read_names(path: Path, encoding: str | None) -> list[str]:
    """Return the non-empty lines of a file, without surrounding whitespace."""
    source = Source(path, encoding)
    with source.attach_path_to_errors():
        return list(filter(None, map(str.strip, source.read_lines())))
