"""``hedgerow text cluster``."""

from typing import Annotated

import hedgerow as hr
from hedgerow.cli.commands.text.options import (
    CorpusArgument,
    CorpusOptions,
    Encoder,
    Vectors,
    add_corpus_columns,
    hide_encoder_progress_bars,
)
from hedgerow.cli.options import Clusters, Device, Seed, make_choice_option
from hedgerow.cli.output import OutputOptions, make_page_title, validate_output_paths, validate_table_path
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.core.errors import counted
from hedgerow.core.runtime.formatting import truncate_label
from hedgerow.core.runtime.progress import logger
from hedgerow.text import CLUSTERINGS
lazy from hedgerow.text import NO_TOPICS_MESSAGE

_MAX_DISPLAYED_ROWS = 20


def run_cluster(
    source: CorpusArgument,
    reading: CorpusOptions,
    out: OutputOptions,
    n_clusters: Clusters = None,
    method: Annotated[
        str | None, make_choice_option("Method (default: balanced, or centroid on vectors)", CLUSTERINGS)
    ] = None,
    encoder: Encoder = None,
    vectors: Vectors = None,
    device: Device = "auto",
    seed: Seed = 0,
) -> None:
    """Find the topics, with keywords and typical documents. For a page, use -o topics.html."""
    validate_output_paths([out.output], [source, vectors])
    validate_table_path(out.file)
    hide_encoder_progress_bars()
    corpus = reading.read_corpus(source, [out.output])
    model = hr.text.TextClusterer(
        n_clusters=n_clusters, method=method, encoder=encoder, device=device, random_state=seed
    )
    model.fit(corpus.texts, vectors=reading.read_vectors(vectors, corpus))
    table = add_corpus_columns(model.to_frame(), corpus)
    summary = model.to_dict()
    if n_clusters is None and model.has_structure_:
        logger.info("The data suggests %s (--clusters decides).", counted(model.n_clusters_, "cluster"))

    def print_summary() -> None:

        if not model.has_structure_:
            print_text(NO_TOPICS_MESSAGE)
        print_text(
            f"Found {counted(model.n_clusters_, 'cluster')} among {counted(table.height, 'document')}.\n"
        )
        rows = [
            (
                label,
                size,
                ", ".join(words[:6]),
                truncate_label(" ".join(corpus.texts[typical[0]][:200].split())),
            )
            for label, (size, words, typical) in enumerate(
                zip(summary["sizes"], model.keywords_, model.typical_, strict=True)
            )
        ]
        print_table(["cluster", "documents", "keywords", "typical"], rows[:_MAX_DISPLAYED_ROWS])
        if model.has_structure_:
            print_text(
                f"\n{model.cohesion_:.0%} of nearest neighbours share a cluster; by chance, {model.chance_:.0%} would."
            )
        if out.output is None:
            print_text("Write the clusters with -o clusters.csv, or a page with -o topics.html.")

    if out.page:
        title = make_page_title(source, "Your documents")
        hr.report.write_topics(corpus.texts, model, out.page, title=title, random_state=seed)
    out.write_result(table, summary, print_summary)
