"""``hedgerow cluster``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
lazy import polars as pl

import hedgerow as hr
from hedgerow.cli.options import Clusters, MethodOptions, Seed, make_choice_option
from hedgerow.cli.output import KeyedOutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import Data, Features, InputOptions
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.communities import AFFINITY_NAMES, METHODS, OPERATORS
from hedgerow.core.errors import check_applies, counted
from hedgerow.core.runtime.formatting import format_list
from hedgerow.core.runtime.progress import track_stage
lazy from hedgerow.communities import NO_STRUCTURE_MESSAGE
lazy from hedgerow.core.hypergraph import Hypergraph

_MAX_DISPLAYED_ROWS = 10


@dataclass
class ClusteringOptions(MethodOptions):
    """The options of the clustering methods."""

    affinity: Annotated[str | None, make_choice_option("How groups mix the clusters", AFFINITY_NAMES)] = None
    n_clusters: Clusters = None
    operator: Annotated[str | None, make_choice_option("For spectral", OPERATORS)] = None


def run_cluster(
    data: Data,
    reading: InputOptions,
    out: KeyedOutputOptions,
    settings: ClusteringOptions,
    method: Annotated[str, make_choice_option("Method", METHODS)] = METHODS.default,
    restarts: Annotated[
        int | None, typer.Option(min=1, help="Fit this many times more, and add each node's stability.")
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Find no clusters; say how these known classes (node,label) mix."),
    ] = None,
    features: Features = None,
    overlapping: Annotated[
        bool,
        typer.Option("--overlapping", help="Let a node belong to several communities, each to a degree."),
    ] = False,
    seed: Seed = 0,
) -> None:
    """Find communities, and how many there are."""
    validate_output_paths([out.output], [data, labels, features, reading.aliases])
    is_set = {"restarts": restarts, "method": method != METHODS.default, "overlapping": overlapping}
    is_set["features"] = features is not None
    provided = [*settings.get_non_default_options(), *(name for name, value in is_set.items() if value)]
    if labels is not None:
        validate_table_path(out.file)
        check_applies(provided, ["affinity"], "the known classes of --labels")
        _report_mixing(data, reading, labels, settings.affinity or "auto", out)
        return
    validate_table_path(out.output, "report")
    if overlapping:
        check_applies(provided, ["overlapping", "n_clusters"], "--overlapping")
        _report_memberships(reading.read_hypergraph(data), settings.n_clusters, seed, out)
        return
    if features is None:
        [options] = settings.build_method_kwargs(f"--method {method}", METHODS[method])
        H = reading.read_hypergraph(data)
        model = METHODS[method](random_state=seed, **options).fit(H)
    else:
        check_applies(provided, ["features", "n_clusters"], "--features")
        H = reading.read_hypergraph(data)
        model = hr.communities.AttributedClusterer(n_clusters=settings.n_clusters, random_state=seed)
        model.fit(H, reading.read_features(features, H))
        method = "attributed"
    columns = {"cluster": model.labels_}
    summary = model.to_dict() | {"method": method}
    if restarts:
        columns["stability"] = hr.communities.stability(H, model, n_restarts=restarts, random_state=seed)
        summary["stability"] = columns["stability"].mean()

    table = out.add_input_columns(H.node_frame(**columns), H)
    out.write_result(table, summary, lambda: _print_clusters(H, model, summary))


def _report_memberships(H: Hypergraph, n_clusters: int | None, seed: int, out: KeyedOutputOptions) -> None:
    model = hr.communities.MixedMembership(n_clusters=n_clusters, random_state=seed).fit(H)
    summary = model.to_dict()

    def print_summary() -> None:
        _print_clusters(H, model, summary)
        print_text(
            f"\n{counted(summary['overlapping_nodes'], 'node')} with a quarter or more in each of two clusters."
        )

    out.write_result(out.add_input_columns(model.to_frame(), H), summary, print_summary)


def _print_clusters(H: Hypergraph, model: Any, summary: dict[str, Any]) -> None:
    if not model.has_structure_:
        print_text(NO_STRUCTURE_MESSAGE)
    affinity_clause = f", by the {summary['affinity']} affinity" if "affinity" in summary else ""
    print_text(
        f"Found {counted(model.n_clusters_, 'cluster')} among {counted(H.n_nodes, 'node')}{affinity_clause}."
    )
    nodes_by_degree = (-H.degrees).argsort(kind="stable")
    members = [
        nodes_by_degree[model.labels_[nodes_by_degree] == label]
        for label in range(min(model.n_clusters_, _MAX_DISPLAYED_ROWS))
    ]
    rows = [(label, len(nodes), format_list(H.node_ids[nodes], 4)) for label, nodes in enumerate(members)]
    print_table(["cluster", "nodes", "busiest"], rows)
    if "verdict" in summary and model.has_structure_:
        print_text(f"\n{model.verdict_.text}")
        sizes = summary["sizes"][:_MAX_DISPLAYED_ROWS]
        cells = [
            (s["size"], s["edges"], s["beta"], s["error"], "yes" if s["signal"] else "no") for s in sizes
        ]
        print_table(["size", "groups", "beta", "error", "signal"], cells)
    if "stability" in summary:
        print_text(
            f"\nMean stability over restarts: {summary['stability']:.2f}, where 1 is always the same cluster."
        )


def _report_mixing(
    data: Data, reading: InputOptions, path: Path, affinity: str, out: KeyedOutputOptions
) -> None:
    H = reading.read_hypergraph(data)
    labels = reading.read_labels(path, H)
    with track_stage("Fitting the affinities"):
        fits = hr.communities.mixing(H, labels, affinity=affinity)
    rows = [fit.to_dict() for fit in fits]
    table = pl.DataFrame(rows)
    n_classes = len(set(labels.tolist()) - {None})
    summary = {"clusters": n_classes, **rows[0], "affinities": rows, "rates": fits[0].to_frame().to_dicts()}

    def print_summary() -> None:
        print_text(hr.report.mixing_finding(fits[0]))
        print_table(table.columns, table.rows())
        if out.output is None:
            print_text("Draw it with -o mixing.html.")

    if out.page:
        hr.report.write_mixing(H, labels, out.page, fits=fits)
    out.write_result(table, summary, print_summary)
