"""Reconstruction by a classifier that is trained on known edges from a similar source."""

import numpy as np
from scipy.special import expit, logit

from hedgerow.core.algorithms.greedy_cover import iter_lazy_greedy
from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import check_limit
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.transforms import drop_repeats, take_edges
from hedgerow.learning.boosted_trees import BoostedTrees
from hedgerow.reconstruction.candidates import Candidates, collect_candidates
from hedgerow.reconstruction.inputs import as_pairs
from hedgerow.reconstruction.pairs import Pairs
from hedgerow.reconstruction.peeling import find_dense_pairs

MAX_SUPERVISED_PAIRS = 1_000_000
"""Maximum number of pairs of the graph, and of the projection of the examples."""

_TREE_PARAMETERS = frozendict(max_iter=200, learning_rate=0.05, max_leaf_nodes=15, l2_regularization=1.0)
_SCALING_ITERATIONS = 30
_PROBABILITY_EPSILON = 1e-6


def reconstruct_from_examples(pairs: Pairs, rng: np.random.Generator, *, examples: Hypergraph) -> Hypergraph:
    """Return the cliques that most resemble the edges of `examples` in their own projection.

    Gradient-boosted trees give each candidate clique a probability. The most probable are kept, as many as maximize
    the expected Jaccard index, and a greedy set cover adds the rest. Ids need not match those of the examples.

    After Wang and Kleinberg (2024), *From graphs to hypergraphs*, and Lee, Lee and Shin (2025), *MARIOH*.
    """
    check_limit(
        "pairs to learn from examples", pairs.n_pairs, MAX_SUPERVISED_PAIRS, "Reconstruct without examples."
    )
    examples = take_edges(examples, examples.sizes > 1).replace(edge_weights=None, directions=None)
    unique_examples = drop_repeats(examples)
    keeps_duplicates = _should_keep_duplicates(examples, unique_examples, pairs)
    examples = examples if keeps_duplicates else unique_examples
    with track_stage("Collecting candidates"):
        tasks = zip([examples, pairs], rng.spawn(2), strict=True)
        train, target = parallel_map(_collect_task_candidates, tasks, pairs.counts is not None)
    labels = train.is_edge_of(examples)
    if labels.all() or not labels.any():
        raise InputError(
            "The examples hold no clique that is not a group, so they teach nothing. Give more of them."
        )
    is_dense = _is_mostly_dense(target)
    if is_dense != _is_mostly_dense(train):
        logger.warning(
            "The graph is %s, but that of the examples is not. Examples from an unlike source can do worse than none.",
            "dense" if is_dense else "sparse",
        )
    with track_stage("Learning"):
        trees = BoostedTrees(train.compute_features(), labels, rng, **_TREE_PARAMETERS)
        probabilities = expit(trees(target.compute_features()))
    if is_dense and not keeps_duplicates and pairs.counts is not None:
        probabilities = _scale_to_counts(target, probabilities)
    return pairs.union(take_edges(target.cliques, _select_cover(target, probabilities)))


def _should_keep_duplicates(examples: Hypergraph, unique_examples: Hypergraph, pairs: Pairs) -> bool:
    """Return whether the duplicate examples at least halve the gap to the mean log count of `pairs`."""
    unique_pairs = as_pairs(unique_examples)
    check_limit(
        "pairs in the examples", unique_pairs.n_pairs, MAX_SUPERVISED_PAIRS, "Give fewer or smaller examples."
    )
    if pairs.counts is None or unique_examples.n_edges == examples.n_edges:
        return False
    target_mean = np.log(pairs.counts).mean()
    unique_gap = abs(np.log(unique_pairs.weights).mean() - target_mean)
    duplicate_gap = abs(np.log(as_pairs(examples).weights).mean() - target_mean)
    return bool(2 * duplicate_gap < unique_gap)


def _collect_task_candidates(
    task: tuple[Hypergraph | Pairs, np.random.Generator], use_counts: bool
) -> Candidates:
    graph, rng = task
    pairs = as_pairs(graph)
    return collect_candidates(pairs if use_counts else Pairs(pairs.node_ids, pairs.ends), rng)


def _is_mostly_dense(candidates: Candidates) -> bool:
    return bool(find_dense_pairs(candidates.pairs, candidates.peeled).mean() > 0.5)


def _scale_to_counts(candidates: Candidates, probabilities: FloatArray) -> FloatArray:
    """Apply iterative scaling, until the probabilities of the candidates on each pair sum to about its count."""
    incidence = candidates.pair_incidence
    logits = logit(np.clip(probabilities, _PROBABILITY_EPSILON, 1 - _PROBABILITY_EPSILON))
    for _ in range(_SCALING_ITERATIONS):
        expected_counts = expit(logits) @ incidence
        logits += incidence @ np.log(candidates.pairs.weights / expected_counts) / np.diff(incidence.indptr)
    return np.asarray(expit(logits))


def _select_cover(candidates: Candidates, probabilities: FloatArray) -> BoolArray:
    """Select the candidates that raise the expected Jaccard index, then cover the other pairs at the least loss."""
    expected_hits = np.cumsum(np.sort(probabilities)[::-1])
    expected_unions = np.arange(1, len(expected_hits) + 1) + expected_hits[-1] - expected_hits
    best_jaccard = (expected_hits / expected_unions).max()
    losses = best_jaccard / (1 + best_jaccard) - probabilities
    is_selected = losses <= 0
    incidence = candidates.pair_incidence
    is_uncovered = is_selected @ incidence == 0
    new_pair_counts = incidence @ is_uncovered
    useful = np.flatnonzero(new_pair_counts)

    def get_pairs(index: int) -> IntArray:
        return np.asarray(
            incidence.indices[incidence.indptr[useful[index]] : incidence.indptr[useful[index] + 1]]
        )

    def compute_gain(index: int) -> float:
        new_pair_count = np.count_nonzero(is_uncovered[get_pairs(index)])
        return float(-losses[useful[index]] / new_pair_count) if new_pair_count else -np.inf

    greedy_order = iter_lazy_greedy((-losses[useful] / new_pair_counts[useful]).tolist(), compute_gain)
    uncovered_count = np.count_nonzero(is_uncovered)
    while uncovered_count:
        index, _ = next(greedy_order)
        is_selected[useful[index]] = True
        uncovered_count -= np.count_nonzero(is_uncovered[get_pairs(index)])
        is_uncovered[get_pairs(index)] = False
    return np.asarray(is_selected)
