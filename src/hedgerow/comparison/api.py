"""Scoring hypergraphs against a real one."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from hedgerow.comparison import distances, statistics
from hedgerow.comparison.alignment import align, can_align, match_nodes_by_id, to_common_nodes
from hedgerow.comparison.memorization import copying, hash_distinct_edges
from hedgerow.comparison.metrics import resolve_metric_names
from hedgerow.comparison.result import Scores
from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.seeds import draw_seed
from hedgerow.core.transforms import bare, clean
from hedgerow.measures import propagate_estimate

_DISTANCES: dict[str, Callable[[Any, Any], float]] = {
    "degree_w1": distances.wasserstein,
    "size_w1": distances.wasserstein,
    "hns": distances.signature_distance,
    "hns45": distances.signature_distance,
    "hpd": distances.hpd,
    "hpd_drop_singletons": distances.hpd,
}


def compare(
    real: Hypergraph,
    other: Hypergraph,
    *,
    metrics: str | Iterable[str] = "default",
    aligned: bool | None = None,
    random_state: RandomStateLike = 0,
    n_jobs: int | None = None,
) -> Scores:
    """Score one hypergraph against the real one.

    Parameters
    ----------
    real, other : Hypergraph
        The real data and the candidate.
    metrics, aligned, random_state, n_jobs
        As for `compare_all`.

    Returns
    -------
    Scores

    Raises
    ------
    InputError
        If a hypergraph has no edges, or a metric is unknown.

    Examples
    --------
    >>> real = Hypergraph.from_edges([[1, 2, 3], [3, 4]])
    >>> scores = compare(real, Hypergraph.from_edges([[1, 2, 3], [2, 3, 4]]), metrics="micro")
    >>> scores["size_w1"], scores.copying.copy_share
    (0.5, 0.5)
    """
    return compare_all(
        real, [other], metrics=metrics, aligned=aligned, random_state=random_state, n_jobs=n_jobs
    )[0]


def compare_all(
    real: Hypergraph,
    others: Sequence[Hypergraph],
    *,
    metrics: str | Iterable[str] = "default",
    aligned: bool | None = None,
    random_state: RandomStateLike = 0,
    n_jobs: int | None = None,
) -> list[Scores]:
    """Score several hypergraphs against the real one, which is measured once.

    A statistic x scores |x(real) − x(other)|. Duplicate and single-member edges count; weights, directions, empty
    edges and isolated nodes do not.

    Parameters
    ----------
    real : Hypergraph
        The real data.
    others : sequence of Hypergraph
        The candidates.
    metrics : str or iterable of str, default="default"
        Metrics, families of them (`FAMILIES`), ``"default"`` or ``"all"``. The default omits the costly
        ``hypertrans`` and ``levels``.
    aligned : bool, optional
        Whether to match nodes by structure (`align`) instead of by id, for the copy share, ``nmi``,
        ``intersection`` and ``jaccard``. Default: if most ids are unknown to the real data and the size allows.
    random_state : int or numpy.random.Generator, default=0
        Seed of the partitions and of the shuffle.
    n_jobs : int, optional
        Number of threads. Default: the value set by `hedgerow.workers`.

    Returns
    -------
    list of Scores

    Raises
    ------
    InputError
        If a hypergraph has no edges, or a metric is unknown.

    References
    ----------
    Di Pasquale, Antelmi, Polato and Spagnuolo (2026), *Hypergraph generation with latent diffusion*.
    """
    names = resolve_metric_names(metrics)
    for H in (real, *others):
        H.require_edges("A comparison")
    with warn_ignored_fields(real, "The comparison"):
        hypergraphs = [prepare_hypergraph(H) for H in (real, *others)]
    seed = draw_seed(random_state)
    values = measure_hypergraphs(hypergraphs, names, seed, n_jobs)
    candidates = list(zip(hypergraphs[1:], values[1:], strict=True))
    return parallel_map(
        _score_candidate, candidates, hypergraphs[0], values[0], names, aligned, seed, n_jobs=n_jobs
    )


def prepare_hypergraph(H: Hypergraph) -> Hypergraph:
    """Return the part of `H` that is compared: without weights, directions, empty edges and isolated nodes."""
    return clean(bare(H).replace(times=H.times), min_size=1, repeats="keep")


def measure_hypergraphs(
    hypergraphs: list[Hypergraph], names: list[str], seed: int, n_jobs: int | None
) -> list[dict[str, Any]]:
    """Return for each hypergraph the statistics that the metrics `names` compare."""
    tasks = [
        (batch, index)
        for batch in statistics.BATCHES
        if set(batch) & set(names)
        for index in range(len(hypergraphs))
    ]
    values: list[dict[str, Any]] = [{} for _ in hypergraphs]
    measured = parallel_map(
        statistics.measure_batch, tasks, hypergraphs, seed, n_jobs=n_jobs, description="Measuring"
    )
    for (_, index), batch in zip(tasks, measured, strict=True):
        values[index] |= batch
    return values


def compute_gap(name: str, real_value: Any, other_value: Any) -> float:
    """Return the distance between two values of the statistic of the metric `name`."""
    return _DISTANCES.get(name, _compute_absolute_difference)(real_value, other_value)


def _score_candidate(
    candidate: tuple[Hypergraph, dict[str, Any]],
    real: Hypergraph,
    real_values: dict[str, Any],
    names: list[str],
    aligned: bool | None,
    seed: int,
) -> Scores:
    other, values = candidate
    matches = match_nodes_by_id(real, other)
    if aligned is None:
        aligned = bool(np.mean(matches < 0) > 0.5) and can_align(real, other)
    if aligned:
        matches = align(real, other)
    hashes = [hash_distinct_edges(H, 1) for H in to_common_nodes(real, other, matches)]
    common_count = len(np.intersect1d(hashes[0], hashes[1], assume_unique=True))
    scores: dict[str, float] = {}
    for name in names:
        real_value = real_values.get(name)
        other_value = values.get(name)
        if name == "intersection":
            scores[name] = common_count
        elif name == "jaccard":
            scores[name] = common_count / (len(hashes[0]) + len(hashes[1]) - common_count)
        elif name == "nmi":
            shared = np.flatnonzero(matches >= 0)
            scores[name] = distances.compute_nmi(real_value[matches[shared]], other_value[shared])  # type: ignore[index]
        else:
            scores[name] = compute_gap(name, real_value, other_value)
    memorization = copying(real, other, alignment=matches if aligned else None, random_state=seed)
    return Scores(scores, copying=memorization, real=real_values, other=values)


def _compute_absolute_difference(real_value: float, other_value: float) -> float:
    return propagate_estimate(round(abs(real_value - other_value), 14), real_value, other_value)
