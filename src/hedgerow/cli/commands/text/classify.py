"""``hedgerow text classify``."""

from dataclasses import dataclass
from typing import Annotated

import typer
lazy import polars as pl

import hedgerow as hr
from hedgerow.cli.commands.text.options import (
    CorpusArgument,
    CorpusOptions,
    Encoder,
    add_corpus_columns,
    hide_encoder_progress_bars,
)
from hedgerow.cli.options import Load, Save, Seed, TrainingOptions, make_choice_option
from hedgerow.cli.output import OutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.score_tables import log_scores, print_scores
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.core.errors import InputError, check_applies, counted
from hedgerow.core.runtime.formatting import truncate_label
from hedgerow.core.runtime.progress import logger
from hedgerow.text import METHODS

_MAX_DISPLAYED_ROWS = 20


@dataclass
class ClassifierOptions(TrainingOptions):
    """The options that only some methods have."""

    encoder: Encoder = None
    class_mass: Annotated[
        bool | None,
        typer.Option(help="For zhou and random-walk: give each class the same total score. Default: on."),
    ] = None
    lda: Annotated[bool, typer.Option("--lda", help="For hypergat: add a hyperedge for each LDA topic.")] = (
        False
    )


def run_classify(
    source: CorpusArgument,
    reading: CorpusOptions,
    out: OutputOptions,
    settings: ClassifierOptions,
    label: Annotated[
        str | None, typer.Option(metavar="COL", help="The column of labels. An empty one is to be predicted.")
    ] = None,
    method: Annotated[str | None, make_choice_option("Method (the first is the default)", METHODS)] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add a column with the words behind each prediction.")
    ] = False,
    save: Save = None,
    load: Load = None,
    seed: Seed = 0,
) -> None:
    """Given labels for some documents, label the rest, and say how far to trust the result."""
    validate_output_paths([out.output, save], [source, load])
    validate_table_path(out.output, "text cluster")
    if load is None:
        classifier_class = METHODS[method or METHODS.default]
        model = classifier_class(
            **settings.build_method_kwargs(f"--method {classifier_class.method}", classifier_class)[0]
        )
    else:
        given_options = list(settings.get_non_default_options())
        if method is not None:
            given_options.append("method")
        check_applies(given_options, ["device"], "a saved model")
        model = hr.text.Classifier.load(load)
        model.set_params(**settings.build_method_kwargs("a saved model", type(model))[0])
    if explain and not hasattr(model, "explain"):
        raise InputError("--explain is for the default method and for hypergat. Leave it out.")
    hide_encoder_progress_bars()
    corpus = reading.read_corpus(source, [out.output, save], label=label, find_labels=True)
    if corpus.labels is None and load is None:
        raise InputError(
            "There are no labels. Name their column with --label, or put the files in a subfolder for each."
        )
    result = hr.text.classify(corpus.texts, corpus.labels, classifier=model, random_state=seed)
    model = result.model
    table = result.to_frame()
    if corpus.files is not None:
        table = table.with_columns(pl.Series("file", corpus.files))
    if explain:
        table = table.with_columns(result.explain(corpus.texts))
    table = add_corpus_columns(table, corpus)
    if save is not None:
        model.save(save)
        logger.info("Saved the model to %s", save)
    summary = result.to_dict()
    heading = "Cross-validated accuracy" if len(getattr(model, "folds_", ())) > 1 else "Held-out accuracy"
    if out.is_piped and result.scores:
        log_scores(heading, result.scores, result.caveat)

    def print_summary() -> None:
        origin = "with the saved model" if load else f"from {counted(summary['labelled'], 'given label')}"
        print_text(f"Labelled {counted(table.height - summary['labelled'], 'document')} {origin}.\n")
        if result.scores:
            print_scores(heading, result.scores, result.caveat)
            print_text("")
        if "keywords" in summary:
            rows = [(truncate_label(key), ", ".join(words[:7])) for key, words in summary["keywords"].items()]
            print_table(["label", "words behind it"], rows[:_MAX_DISPLAYED_ROWS])
        if out.output is None:
            print_text("\nWrite the labels with -o labelled.csv.")

    out.write_result(table, summary, print_summary)
