"""``hedgerow convert``."""

from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.options import make_choice_option
from hedgerow.cli.output import Json, print_json, validate_output_paths
from hedgerow.cli.reading import InputOptions, SingleData
from hedgerow.cli.terminal import end_progress
from hedgerow.core.errors import counted
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.io.detection import resolve_output_format
from hedgerow.io.registry import WRITABLE_FORMATS
from hedgerow.io.tabular.options import TABLE_SHAPES


def run_convert(
    data: SingleData,
    out: Annotated[str, typer.Argument(metavar="OUT", help="The file to write, or - for standard output.")],
    reading: InputOptions,
    to: Annotated[
        str | None, make_choice_option("The format to write, if OUT's name does not say", WRITABLE_FORMATS)
    ] = None,
    shape: Annotated[
        str | None, make_choice_option("In a table, a row for each of the", TABLE_SHAPES)
    ] = None,
    json: Json = False,
) -> None:
    """Write the data in another format, and say what that format cannot hold."""
    if out == "-" and json:
        raise hr.InputError("The data and --json cannot both go to standard output. Name a file as OUT.")
    validate_output_paths([None if out == "-" else Path(out)], [data, reading.aliases])
    resolve_output_format(out, to)
    H = reading.read_hypergraph(data)
    if out == "-":
        end_progress()
    with track_stage("Writing"):
        dropped_fields = hr.write(H, out, format=to, shape=shape)
    if json:
        print_json(
            {
                "nodes": H.n_nodes,
                "hyperedges": H.n_edges,
                "incidences": H.n_incidences,
                "lost": dropped_fields,
            }
        )
    if out != "-":
        logger.info("Wrote %s: %s, %s.", out, counted(H.n_nodes, "node"), counted(H.n_edges, "group"))
