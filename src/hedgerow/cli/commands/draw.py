"""``hedgerow draw``."""

from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.options import Seed, make_choice_option
from hedgerow.cli.output import Json, print_json, validate_output_paths
from hedgerow.cli.reading import Data, InputOptions
from hedgerow.cli.terminal import print_text
from hedgerow.core.errors import InputError
from hedgerow.core.runtime.progress import logger


def run_draw(
    data: Data,
    reading: InputOptions,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The picture: .svg, .html, .pdf or .png.")
    ] = Path("drawing.svg"),
    node: Annotated[str | None, typer.Option(metavar="ID", help="Draw only this node's groups.")] = None,
    style: Annotated[
        str, make_choice_option("The kind of picture", ("auto", "outlines", "bipartite", "upset"))
    ] = "auto",
    color_by: Annotated[
        str | None, typer.Option(metavar="COL", help="Color by this column of the nodes or the groups.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Color the nodes by a table node,label.")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Draw a small hypergraph, or the groups around one node."""
    validate_output_paths([output], [data, labels, reading.aliases])
    if color_by is not None and labels is not None:
        raise InputError("Give either --color-by or --labels, not both.")
    H = reading.read_hypergraph(data)
    colors = color_by if labels is None else reading.read_labels(labels, H)
    drawing = hr.report.draw(H, node=node, style=style, color_by=colors, random_state=seed)
    drawing.save(output)
    if json:
        print_json({"output": str(output), **drawing.to_dict()})
    else:
        print_text(drawing.caption)
    logger.info("Wrote %s", output)
