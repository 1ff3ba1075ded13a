"""The groups likeliest to form next, with their back-test."""

import numpy as np
import polars as pl

from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.formatting import format_number, format_percent
from hedgerow.core.temporal import has_timeline, sort_by_time
from hedgerow.core.transforms import take_edges
from hedgerow.exploration import Terms
from hedgerow.prediction import Backtest, Prediction, Ranker, evaluate
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Bar, Block, Download, Table, Text, Tiles, Titled
from hedgerow.report.links import format_linked

_MAX_DISPLAYED_ROWS = 10
_MAX_DOWNLOAD_ROWS = 100
_POOL_SIZE = 3_000
_MAX_PAIRS = 600_000
"""The work budget of this section, in indexed pairs."""
_MIN_EDGES = 20
_MIN_USEFUL_PRECISION = 0.05


def build_section(analysis: Analysis) -> Content:
    if analysis.summary_only:
        return None  # The guesses are small edits of single edges, and their reasons describe those edges.
    terms = analysis.terms
    analysis.H.require_edges("Predicting groups", min_size=2)
    H = sort_by_time(analysis.H, 2)
    if H.n_edges < _MIN_EDGES:
        return f"With {terms.count_edges(H.n_edges)} there is too little to predict from.", []
    sample = _subsample_edges(H, analysis.seed)
    prediction, backtest = _predict_edges(H, sample, analysis.seed)
    if not len(prediction.scores):
        return f"The data suggests no {terms.edge} that has not formed already.", []
    members = [prediction.groups.members_of(row) for row in range(len(prediction.scores))]
    reasons = prediction.head(_MAX_DISPLAYED_ROWS).reasons(analysis.format_nodes)
    format_score = format_percent if prediction.is_probability else format_number
    max_score = max(prediction.scores[0], 1e-300)
    rows = [
        [Titled(analysis.link_nodes(nodes), reason), Bar(format_score(score), score / max_score)]
        for nodes, reason, score in zip(members, reasons, prediction.scores, strict=False)
    ]
    header = [terms.nodes.capitalize(), "Chance" if prediction.is_probability else "Score"]
    names = ["; ".join(map(str, analysis.node_names[nodes])) for nodes in members]
    download = Download(
        "next-groups.csv", pl.DataFrame(dict(zip(header, [names, prediction.scores], strict=True)))
    )
    method = _describe_method(prediction, backtest, None if sample is H else sample.n_edges, terms)
    finding, tiles = _summarize_backtest(backtest, terms)
    if _beats_simple_rule(backtest):
        new_rows = np.flatnonzero(prediction.count_supersets(H) == 0)
        if len(new_rows):
            headline = analysis.link_nodes(members[new_rows[0]])
            finding = format_linked(t"The likeliest new {terms.edge} is {headline}. {finding}")
    return finding, [*tiles, Table(header, rows), Text(method, small=True), download]


def _predict_edges(H: Hypergraph, sample: Hypergraph, seed: int) -> tuple[Prediction, Backtest]:
    """Return the likeliest edges that `H` lacks, learned from `sample`, and the back-test that calibrates them."""
    ranker = Ranker(light=True, pool_size=_POOL_SIZE, random_state=seed)
    baselines = ("harmonic", "geometric", "arithmetic")
    backtest = evaluate(sample, ranker, kinds=(), closure=False, controls=baselines, random_state=seed)
    prediction = ranker.fit(sample).top(_MAX_DOWNLOAD_ROWS if sample is H else _POOL_SIZE)
    if sample is not H:
        is_new = ~np.isin(hash_edges(prediction.groups), hash_edges(H))
        prediction = prediction.take(np.flatnonzero(is_new)[:_MAX_DOWNLOAD_ROWS])
    if (precision := backtest.figure("top", f"precision@{backtest.k}")) is not None:
        prediction = prediction.calibrate(precision.value * backtest.k, backtest.k)
    return prediction, backtest


def _beats_simple_rule(backtest: Backtest) -> bool:
    precision = backtest.figure("top", f"precision@{backtest.k}")
    return precision is not None and round(precision.value * backtest.k) > round(
        precision.classic * backtest.k
    )


def _describe_method(
    prediction: Prediction, backtest: Backtest, sample_size: int | None, terms: Terms
) -> str:
    method = (
        "A chance is that of forming, exactly, while the data grows by a quarter. Together the chances promise no more "
        "than the back-test delivered. This page uses a quick linear model"
        if prediction.is_probability
        else f"The data has too few examples to learn from, "
        f"so the score only says how closely the {terms.nodes} are tied"
    )
    if sample_size is not None:
        method += (
            f", on {'the latest' if backtest.by_time else 'a random'} {sample_size:,} of the {terms.edges}"
        )
    if prediction.is_probability and not backtest.by_time:
        method += f". Without times, chances are learned by hiding {terms.edges} at random, which can overstate them"
    return (
        f"{method}. 'hedgerow predict' learns more from all the data, and can run the full back-test. The simple rules "
        f"are three averages of how often the {terms.nodes} have met, and the best is picked with hindsight."
    )


def _subsample_edges(H: Hypergraph, seed: int) -> Hypergraph:
    """Return the edges that fit the budget: the latest or, without times, a random sample."""
    order = (
        np.arange(H.n_edges)[::-1] if has_timeline(H) else np.random.default_rng(seed).permutation(H.n_edges)
    )
    # Most of the work is on the pairs of distinct groups, so a repeat costs little.
    order = order[: _MAX_PAIRS // 2]
    costs = np.ones(len(order))
    sizes = H.sizes[order]
    first = np.unique(hash_edges(take_edges(H, order)), return_index=True)[1]
    costs[first] += sizes[first] * np.minimum(sizes[first] - 1, 128) / 2
    edge_count = max(int(np.searchsorted(np.cumsum(costs), _MAX_PAIRS)), _MIN_EDGES)
    return H if edge_count >= H.n_edges else take_edges(H, np.sort(order[:edge_count]))


def _summarize_backtest(backtest: Backtest, terms: Terms) -> tuple[str, list[Block]]:
    k = backtest.k
    precision = backtest.figure("top", f"precision@{k}")
    contained = backtest.figure("top", f"contained@{k}")
    if precision is None or contained is None:
        return "There is too little data to test such guesses.", []
    hidden = "the last fifth" if backtest.by_time else "a random fifth"
    hit_count = round(precision.value * k)
    verdict = f"With {hidden} of the data hidden, {hit_count or 'none'} of the top {k} guesses came true"
    if not _beats_simple_rule(backtest):
        verdict += ", which is no better than a simple rule."
    elif precision.value < _MIN_USEFUL_PRECISION:
        verdict += ", so take the list as a hint only."
    elif backtest.by_time:
        verdict += "."
    else:
        verdict += ". Without times, that is an easier test than the real future."
    tiles = [
        (f"{hit_count} of {k}", "guesses formed exactly, in the back-test"),
        (f"{round(precision.classic * k)} of {k}", "did by the best simple rule"),
        (f"{round(contained.value * k)} of {k}", f"met, perhaps within a larger {terms.edge}"),
        (
            format_percent(backtest.repeat_share),
            f"of the hidden {terms.edges} were repeats, which the list leaves out",
        ),
    ]
    return verdict, [Tiles(tiles)]
