"""``hedgerow classify``."""

from pathlib import Path
from typing import Annotated

import hedgerow as hr
from hedgerow.classification import METHODS
from hedgerow.cli.options import Seed, TrainingOptions, make_choice_option
from hedgerow.cli.output import KeyedOutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import LABELS, Data, Features, InputOptions
from hedgerow.cli.score_tables import log_scores, print_scores
from hedgerow.cli.terminal import print_text
from hedgerow.core.errors import counted
from hedgerow.embedding import METHODS as EMBEDDINGS
lazy from hedgerow.classification import Classification

_HEADING = "Cross-validated accuracy"


def run_classify(
    data: Data,
    reading: InputOptions,
    out: KeyedOutputOptions,
    training: TrainingOptions,
    labels: Annotated[Path, LABELS],
    features: Features = None,
    method: Annotated[str, make_choice_option("Method", METHODS)] = METHODS.default,
    embedding: Annotated[str | None, make_choice_option("Learn from this embedding", EMBEDDINGS)] = None,
    seed: Seed = 0,
) -> None:
    """Given labels for some nodes, label the rest, and say how far to trust the result."""
    validate_output_paths([out.output], [data, labels, features, reading.aliases])
    validate_table_path(out.output, "report --labels")
    classes = [METHODS[method]] if embedding is None else [METHODS[method], EMBEDDINGS[embedding]]
    kwargs = training.build_method_kwargs(f"--method {method}", *classes)
    classifier = classes[0](random_state=seed, **kwargs[0])
    embedder = None if embedding is None else classes[1](random_state=seed, **kwargs[1])
    H = reading.read_hypergraph(data)
    given_labels = reading.read_labels(labels, H)
    X = None if features is None else reading.read_features(features, H)
    result = hr.classification.classify(
        H, given_labels, X, classifier=classifier, embedding=embedder, random_state=seed
    )
    summary = {"method": method, "embedding": embedding} | result.to_dict()
    if out.is_piped:
        log_scores(_HEADING, result.scores, result.caveat)
    table = out.add_input_columns(result.to_frame(), H)
    out.write_result(table, summary, lambda: _print_summary(result, out))


def _print_summary(result: Classification, out: KeyedOutputOptions) -> None:
    given_count = int(result.is_given.sum())
    predicted_count = len(result.labels) - given_count
    print_text(f"Labelled {counted(predicted_count, 'node')} from {counted(given_count, 'given label')}.\n")
    print_scores(_HEADING, result.scores, result.caveat)
    if out.output is None:
        print_text("\nWrite the labels with -o labelled.csv.")
