"""A verdict on each score, against the real data's sampling noise and against a shuffle."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit
lazy import polars as pl

from hedgerow.comparison.api import compute_gap, measure_hypergraphs, prepare_hypergraph
from hedgerow.comparison.metrics import HIGHER_IS_CLOSER, TITLES
from hedgerow.comparison.result import Scores
from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.errors import InputError, check_range, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.formatting import format_list
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.seeds import draw_seed
from hedgerow.core.transforms import take_edges

_SPLIT_BUDGET_INCIDENCES = 40_000
_MIN_SPLITS = 3
_MAX_SPLITS = 8
_CONFIDENCE = 0.95
_MIN_GAIN_OVER_SHUFFLE = 0.2
"""The gap of one shuffle varies too, and by more than the noise of data that has structure."""
_ROUNDING_TOLERANCE = 1e-12
_EXTENSIVE_METRICS = frozenset(
    {
        "closed_triangles", "open_triangles", "clique_edges", "line_edges", "nodes", "hyperedges", "lcc_nodes",
        "lcc_hyperedges", "components", "overlapness_global", "overlapness_egonet", "degree_w1",
    }
)  # fmt: skip
"""The metrics that grow with the number of edges, whose noise is therefore measured relative to their value."""
_MAX_LISTED_METRICS = 3


@dataclass(frozen=True, eq=False)
class Assessment(HTMLReprMixin):
    """The verdicts on one candidate: an element of the result of `assess_scores`.

    Parameters
    ----------
    table : polars.DataFrame
        A row for each score: ``metric``, ``title``; the values ``real`` and ``candidate`` (means for degrees and
        sizes, null for other distributions); their ``gap``; the ``noise`` up to which a gap is close; the
        ``shuffle_gap``; and the ``verdict``. That is ``"close"``; ``"nearer"``, if the gap is larger but below the
        shuffle's by more than the noise and by a fifth; or ``"off"``.
    """

    table: pl.DataFrame

    def get_metrics(self, verdict: str) -> list[str]:
        """List the metrics that have a verdict.

        Parameters
        ----------
        verdict : {"close", "nearer", "off"}
            The verdict.

        Returns
        -------
        list of str
            The metrics, by decreasing ratio of gap to noise.
        """
        rows = self.table.filter(pl.col("verdict") == verdict)
        ratio = pl.col("gap") / pl.col("noise").clip(_ROUNDING_TOLERANCE)
        return rows.sort(ratio, descending=True, maintain_order=True)["metric"].to_list()

    @property
    def text(self) -> str:
        """The verdict, as the predicate of a sentence about the candidate."""
        if self.table.is_empty():
            return "has no score that can be judged"
        close, nearer, off = map(self.get_metrics, ("close", "nearer", "off"))
        n_shuffle_close = self.table.filter(
            pl.col("shuffle_gap") <= pl.col("noise") + _ROUNDING_TOLERANCE
        ).height
        clauses = [
            f"is close on {len(close)} of {counted(self.table.height, 'score')} (a shuffle on {n_shuffle_close})"
        ]
        if nearer:
            clauses.append(f"off but nearer than a shuffle on {len(nearer)}")
        if off:
            listed = format_list(
                (TITLES[name][0].lower() + TITLES[name][1:] for name in off), _MAX_LISTED_METRICS
            )
            clauses.append(f"off and no nearer than a shuffle on {len(off)}: {listed}")
        return "; ".join(clauses)

    def to_frame(self) -> pl.DataFrame:
        """Return ``table``."""
        return self.table

    def to_dict(self) -> dict[str, Any]:
        """Return ``text``, the metrics that are ``close``, ``nearer`` and ``off``, and the rows as ``scores``."""
        metrics = {verdict: self.get_metrics(verdict) for verdict in ("close", "nearer", "off")}
        return {"text": self.text, **metrics, "scores": self.table.to_dicts()}


def assess_scores(
    real: Hypergraph,
    candidates: Sequence[Scores],
    *,
    n_splits: int | None = None,
    random_state: RandomStateLike = 0,
    n_jobs: int | None = None,
) -> list[Assessment]:
    """Judge each score against the sampling noise of the real data, and against a degree-preserving shuffle.

    The noise is Student's 95% bound on the gap between two random halves of the real edges, rescaled to the size
    of the whole. ``nmi``, ``intersection`` and ``jaccard`` measure copying, and get no verdict.

    Parameters
    ----------
    real : Hypergraph
        The real data.
    candidates : sequence of Scores
        The result of `compare_all` on it.
    n_splits : int, optional
        The number of splits into halves, each of which costs about as much as a candidate. Default: 3 to 8, by size.
    random_state : int or numpy.random.Generator, default=0
        Seed of the splits and of the shuffle.
    n_jobs : int, optional
        Number of threads. Default: the value set by `hedgerow.workers`.

    Returns
    -------
    list of Assessment
        One for each candidate.

    Raises
    ------
    InputError
        If `real` has fewer than two non-empty edges, or `n_splits` is less than 1.

    Examples
    --------
    >>> from hedgerow.comparison import compare_all
    >>> real = Hypergraph.from_edges([[1, 2, 3], [3, 4], [4, 5], [1, 5]])
    >>> assess_scores(real, compare_all(real, [real], metrics="degree_w1"))[0].text
    'is close on 1 of 1 score (a shuffle on 1)'
    """
    real = prepare_hypergraph(real)
    if real.n_edges < 2:
        raise InputError(
            f"Measuring sampling noise needs at least 2 groups, and the data has {real.n_edges}."
        )
    if n_splits is None:
        n_splits = int(np.clip(_SPLIT_BUDGET_INCIDENCES // real.n_incidences, _MIN_SPLITS, _MAX_SPLITS))
    check_range("n_splits", n_splits, 1)
    names = list(
        dict.fromkeys(name for scores in candidates for name in scores if name not in HIGHER_IS_CLOSER)
    )
    # A child stream, so that a candidate that was shuffled with this seed is not its own baseline.
    [rng] = np.random.default_rng(random_state).spawn(1)
    samples = [shuffle(real, random_state=rng)]
    for _ in range(n_splits):
        # A binomial size, unlike an exact half, gives the number of edges its own noise.
        size = int(np.clip(rng.binomial(real.n_edges, 0.5), 1, real.n_edges - 1))
        is_first = rng.permutation(real.n_edges) < size
        samples += [prepare_hypergraph(take_edges(real, mask)) for mask in (is_first, ~is_first)]
    shuffled, *halves = measure_hypergraphs(samples, names, draw_seed(rng), n_jobs)
    return [_assess_candidate(scores, names, shuffled, halves) for scores in candidates]


def _assess_candidate(
    scores: Scores, names: list[str], shuffled: dict[str, Any], halves: list[dict[str, Any]]
) -> Assessment:
    rows = []
    for name in filter(scores.__contains__, names):
        gap = float(scores[name])
        noise = _estimate_noise(name, scores.real[name], [values[name] for values in halves])
        shuffle_gap = float(compute_gap(name, scores.real[name], shuffled[name]))
        verdict = "nearer" if gap + max(noise, _MIN_GAIN_OVER_SHUFFLE * shuffle_gap) < shuffle_gap else "off"
        if gap <= noise + _ROUNDING_TOLERANCE:
            verdict = "close"
        rows.append((name, TITLES[name], *scores.get_values(name), gap, noise, shuffle_gap, verdict))
    numbers = dict.fromkeys(("real", "candidate", "gap", "noise", "shuffle_gap"), pl.Float64)
    schema = {"metric": pl.String, "title": pl.String, **numbers, "verdict": pl.String}
    return Assessment(pl.DataFrame(rows, schema, orient="row"))


def _estimate_noise(name: str, real_value: Any, half_values: list[Any]) -> float:
    gaps = [compute_gap(name, *pair) for pair in zip(half_values[::2], half_values[1::2], strict=True)]
    # Two samples of the full size differ by 1/√2 of what two halves do.
    noise = float(stdtrit(len(gaps), (1 + _CONFIDENCE) / 2) * np.sqrt(np.mean(np.square(gaps)) / 2))
    if name in _EXTENSIVE_METRICS and (half_mean := np.mean([np.mean(value) for value in half_values])):
        noise *= float(np.mean(real_value) / half_mean)
    return noise
