"""``hedgerow reconstruct``."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.options import Seed, make_choice_option
from hedgerow.cli.output import OutputOptions, make_page_title, validate_output_paths, validate_table_path
from hedgerow.cli.reading import spell_notes
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.io.detection import resolve_output_format
from hedgerow.io.registry import GRAPH_FORMATS
from hedgerow.io.tabular.detection import TABLE_FORMATS
from hedgerow.reconstruction import METHODS

_MAX_DISPLAYED_ROWS = 8


@dataclass
class GraphInputOptions:
    """The keywords of `hedgerow.reconstruction.read_pairs`."""

    source: Annotated[str | None, typer.Option(metavar="COL", help="One end, by name or number.")] = None
    target: Annotated[str | None, typer.Option(metavar="COL", help="The other end.")] = None
    weight: Annotated[str | None, typer.Option(metavar="COL", help="How many groups hold the pair.")] = None
    count_repeats: Annotated[bool, typer.Option("--count-repeats", help="Each row is one co-occurrence.")] = (
        False
    )
    header: Annotated[bool | None, typer.Option(help="Whether the first row names the columns.")] = None
    format: Annotated[
        str | None,
        make_choice_option("The format, if the file's name does not say", (*TABLE_FORMATS, *GRAPH_FORMATS)),
    ] = None
    sep: Annotated[str | None, typer.Option(metavar="CHAR", help="What separates the cells.")] = None
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The encoding of all inputs.")] = None
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None
    decimal: Annotated[str | None, typer.Option(metavar="CHAR", help="The decimal mark: . or ,")] = None


def run_reconstruct(
    graph: Annotated[
        str,
        typer.Argument(
            metavar="GRAPH", help="A list of pairs, GraphML, GML or Matrix Market; - for standard input."
        ),
    ],
    reading: GraphInputOptions,
    out: OutputOptions,
    method: Annotated[str, make_choice_option("Method", ["auto", *METHODS])] = "auto",
    examples: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Learn from these known groups of a similar source.")
    ] = None,
    uncertainty: Annotated[
        bool, typer.Option("--uncertainty", help="Give each group's probability.")
    ] = False,
    probabilities: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write a table of all likely groups, chosen or not. Implies --uncertainty."
        ),
    ] = None,
    effort: Annotated[float, typer.Option(help="Multiplies the work of the search and the sampler.")] = 1.0,
    seed: Seed = 0,
) -> None:
    """Find the groups behind a network of pairs. -o takes any format of groups, or .html for a picture."""
    validate_output_paths([out.output, probabilities], [graph, examples])
    validate_table_path(probabilities)
    if out.file:
        resolve_output_format(out.file)
    with track_stage("Reading"):
        pairs = hr.reconstruction.read_pairs(graph, **asdict(reading))
        pairs = replace(pairs, notes=spell_notes(pairs.notes))
        example_edges = None if examples is None else hr.read(examples, encoding=reading.encoding)
    for note in spell_notes(() if example_edges is None else example_edges.notes):
        logger.info("%s: %s", examples, note)
    result = hr.reconstruction.reconstruct(
        pairs,
        method=method,
        examples=example_edges,
        uncertainty=uncertainty or probabilities is not None,
        effort=effort,
        random_state=seed,
    )
    if out.page:
        hr.report.write_reconstruction(
            result, out.page, title=make_page_title(graph, "Your graph"), random_state=seed
        )
    elif out.output is not None or out.is_piped:
        hr.write(result.hypergraph, out.output or "-")
    if probabilities is not None and result.uncertainty is not None:
        hr.io.write_table(result.uncertainty.to_frame(), probabilities)
    if out.is_piped:
        logger.info("\n".join(result.findings()))

    def print_summary() -> None:
        print_text("\n".join(result.findings()))
        if out.output is None and result.hypergraph.n_edges:
            table = result.to_frame().head(_MAX_DISPLAYED_ROWS)
            print_table(table.columns, table.rows())
            print_text("Write them all with -o groups.txt, or draw them with -o groups.html.")

    out.finish(result.to_dict(), print_summary)
