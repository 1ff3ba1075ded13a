"""``hedgerow embed``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.options import Seed, TrainingOptions, make_choice_option
from hedgerow.cli.output import (
    KeyedOutputOptions,
    make_page_title,
    validate_output_paths,
    validate_table_path,
)
from hedgerow.cli.reading import Data, Features, InputOptions
from hedgerow.cli.terminal import print_text
from hedgerow.core.errors import InputError, check_choice, counted
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.embedding import METHODS

_STAGES = ("spectral", "summaries", "utilities", "encoder")


@dataclass
class EmbeddingOptions(TrainingOptions):
    """The options of the embedding methods."""

    n_components: Annotated[
        int | None,
        typer.Option(
            "--dimensions", min=1, help="The length of each vector. Default: the method's, mostly 128."
        ),
    ] = None


def run_embed(
    data: Data,
    reading: InputOptions,
    out: KeyedOutputOptions,
    settings: EmbeddingOptions,
    features: Features = None,
    method: Annotated[str, make_choice_option("Method", METHODS)] = METHODS.default,
    without: Annotated[
        list[str] | None, make_choice_option("A stage of hyperfuse to leave out", _STAGES)
    ] = None,
    edges: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write each group's vector and, with hyperfuse, its utility."),
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table node,label by which to colour the map.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Give each node a vector, so that similar nodes lie close. With -o map.html, draw them."""
    validate_output_paths([out.output, edges], [data, features, labels, reading.aliases])
    validate_table_path(out.file)
    validate_table_path(edges)
    if labels is not None and not out.page:
        raise InputError("--labels only colours a map. Add -o map.html, or see 'hedgerow classify'.")
    [options] = settings.build_method_kwargs(f"--method {method}", METHODS[method])
    for name in without or ():
        check_choice("stage", name, _STAGES)
        if not hasattr(METHODS[method], name):
            raise InputError(f"--without does not apply to --method {method}. Leave it out.")
        options[name] = False
    model = METHODS[method](random_state=seed, **options)
    H = reading.read_hypergraph(data)
    X = None if features is None else reading.read_features(features, H)
    node_labels = None if labels is None else reading.read_labels(labels, H)
    with track_stage("Embedding"):
        vectors = model.fit_transform(H, X)
    summary = {"method": method} | model.to_dict()
    if edges is not None:
        hr.io.write_table(hr.io.add_input_columns(model.to_edge_frame(H), H), edges)
        logger.info("Wrote %s", edges)

    def print_summary() -> None:
        source = "their groups and features" if summary["features"] else "their groups"
        length = counted(vectors.shape[1], "dimension")
        print_text(f"Embedded {counted(H.n_nodes, 'node')} in {length}, from {source}.")
        if out.output is None:
            print_text("Write the vectors with -o vectors.csv, or draw them with -o map.html.")

    if out.page:
        title = make_page_title(data, "Your groups")
        hr.report.write_map(H, vectors, out.page, labels=node_labels, title=title, random_state=seed)
    out.write_result(out.add_input_columns(model.to_frame(H), H), summary, print_summary)
