"""``hedgerow text build``."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

import hedgerow as hr
from hedgerow.cli.commands.text.options import (
    CorpusArgument,
    CorpusOptions,
    Encoder,
    Vectors,
    hide_encoder_progress_bars,
)
from hedgerow.cli.options import Device, MethodOptions, Seed, make_choice_option
from hedgerow.cli.output import OutputOptions, validate_output_paths
from hedgerow.cli.terminal import end_progress, print_text
from hedgerow.core.errors import check_applies, counted
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.io.detection import resolve_output_format
from hedgerow.text import CONSTRUCTIONS, TOKENISERS


@dataclass
class FilterOptions(MethodOptions):
    """The fields of `hedgerow.text.Filters`."""

    stop_words: Annotated[
        str | None, typer.Option(metavar="LIST", help="Leave out: english, or a file of words.")
    ] = None
    min_chars: Annotated[int | None, typer.Option(min=1, help="The shortest word to keep.")] = None
    min_count: Annotated[int | None, typer.Option(min=1, help="The fewest uses of a word.")] = None
    max_words: Annotated[int | None, typer.Option(min=1, help="Keep this many of the commonest words.")] = (
        None
    )
    coverage: Annotated[
        float | None, typer.Option(min=0, max=1, help="Keep the commonest words, up to this share of uses.")
    ] = None

    def build_filters(self, encoding: str | None) -> Any:
        """Return the filters, reading the stop words if they are a file."""
        options = self.get_non_default_options()
        if self.stop_words not in (None, "english"):
            stop_list = hr.text.read_corpus(options["stop_words"], format="lines", encoding=encoding)
            options["stop_words"] = " ".join(stop_list.texts).split()
        return hr.text.Filters(**options)


@dataclass
class ConstructionOptions(MethodOptions):
    """The options that only some constructions have."""

    nodes: Annotated[str | None, make_choice_option("For bag, the nodes", ("documents", "words"))] = None
    weights: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For bag: count, tfidf or binary. For knn: cosine or binary."),
    ] = None
    size: Annotated[int | None, typer.Option(min=1, help="For window: its length in words. Default: 3.")] = (
        None
    )
    tumbling: Annotated[bool, typer.Option("--tumbling", help="For window: no overlap.")] = False
    k: Annotated[int | None, typer.Option(min=1, help="For knn: the neighbours. Default: 10.")] = None
    encoder: Encoder = None
    vectors: Vectors = None
    tokeniser: Annotated[str | None, make_choice_option("How text is split", TOKENISERS)] = None
    device: Device = "auto"


def run_build(
    source: CorpusArgument,
    reading: CorpusOptions,
    out: OutputOptions,
    filter_options: FilterOptions,
    settings: ConstructionOptions,
    construction: Annotated[
        str, make_choice_option("What makes a group", CONSTRUCTIONS)
    ] = CONSTRUCTIONS.default,
    seed: Seed = 0,
) -> None:
    """Turn a corpus into a hypergraph, for 'hedgerow report' and the other commands. -o corpus.hif.json keeps all."""
    validate_output_paths([out.output], [source, settings.vectors, filter_options.stop_words])
    if out.output is not None:
        resolve_output_format(out.output)
    build_hypergraph = CONSTRUCTIONS[construction]
    description = f"--construction {construction}"
    [options] = settings.build_method_kwargs(description, build_hypergraph)
    hide_encoder_progress_bars()
    corpus = reading.read_corpus(source, [out.output])
    if construction == "knn":
        check_applies(filter_options.get_non_default_options(), (), description)
        options |= {"vectors": reading.read_vectors(settings.vectors, corpus), "random_state": seed}
    else:
        options["filters"] = filter_options.build_filters(reading.encoding)
    with track_stage("Building the hypergraph"):
        H = build_hypergraph(corpus.texts, **options)
    has_document_nodes = H.node_ids.tolist() == list(range(len(corpus.texts)))
    if not has_document_nodes:
        check_applies(["keep"] if reading.keep else [], (), "a hypergraph whose nodes are words")
    elif corpus.columns is not None:
        H = H.replace(node_attrs={**H.node_attrs, **corpus.columns.to_dict(as_series=False)})
    for note in H.notes:
        logger.info(note)
    if out.output is not None:
        with track_stage("Writing"):
            hr.write(H, out.output)
    elif out.is_piped:
        end_progress()
        hr.write(H, "-", format="hif")

    def print_summary() -> None:
        edge_count = counted(H.n_edges, "group")
        node_count = counted(H.n_nodes, "node")
        print_text(f"From {counted(len(corpus.texts), 'document')}: {edge_count} of {node_count}.")
        if out.output is None:
            print_text("Write them with -o corpus.hif.json.")

    out.finish(
        {
            "documents": len(corpus.texts),
            "nodes": H.n_nodes,
            "hyperedges": H.n_edges,
            "incidences": H.n_incidences,
        },
        print_summary,
    )
