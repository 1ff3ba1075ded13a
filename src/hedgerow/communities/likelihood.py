"""The rates, likelihood and BIC of each affinity for known labels."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln, logsumexp
lazy import polars as pl

from hedgerow.communities.affinities import AFFINITIES, ALL_OR_NOTHING, KEY_TOLERANCE
from hedgerow.communities.coarsening import CoarsenedHypergraph, build_finest_level
from hedgerow.communities.labels import compact_labels, compute_code_length
from hedgerow.communities.null_model import estimate_null_weights, iter_shuffles
from hedgerow.communities.profiles import Profile
from hedgerow.communities.rates import PSEUDOCOUNT, Rates
from hedgerow.communities.search import SAVING_DECIMALS
from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.errors import InputError, check_choice, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.labels import Labels, encode_labels
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.progress import logger
from hedgerow.core.transforms import take_nodes


@dataclass(frozen=True, eq=False)
class SizeEffects(HTMLReprMixin):
    """For each edge size, the tendency of an edge to lie within one cluster.

    Parameters
    ----------
    size : ndarray of int
        The edge size k.
    edges : ndarray of float
        m_k, the number or total weight of the edges of that size.
    whole : ndarray of float
        The part of m_k that lies within one cluster.
    beta : ndarray of float
        β_k, the log odds ratio of such an edge against independent draws by degree. Half an edge is assumed if
        there is none, or no other.
    error : ndarray of float
        The standard error of β_k.
    signal : ndarray of bool
        Whether β_k reduces the description length. The fit ignores the other sizes.
    """

    size: IntArray
    edges: FloatArray
    whole: FloatArray
    beta: FloatArray
    error: FloatArray
    signal: BoolArray

    @classmethod
    def of(cls, merged: CoarsenedHypergraph) -> SizeEffects:
        """Estimate the effects from contracted edges. `size_effects` takes a hypergraph and labels instead.

        Parameters
        ----------
        merged : CoarsenedHypergraph
            The edges, with each cluster contracted to a node.

        Returns
        -------
        SizeEffects
        """
        rates = AFFINITIES[ALL_OR_NOTHING].estimate_rates(merged)
        # Each size has two rows: the split edges, then the whole ones.
        sizes = rates.sizes[::2]
        counts = np.where(rates.observed > 0, rates.observed, PSEUDOCOUNT)
        return cls(
            size=sizes,
            edges=rates.weight_by_size[sizes],
            whole=rates.observed[1::2],
            beta=np.log(rates.smoothed_ratios[1::2] / rates.smoothed_ratios[::2]),
            error=np.sqrt(1 / counts[::2] + 1 / counts[1::2]),
            signal=rates.has_signal[::2],
        )

    @property
    def variation(self) -> float:
        """The m_k-weighted coefficient of variation of β_k/C(k, 2). Near 0, the projection loses nothing."""
        if not len(self.size):
            return 0.0
        pair_effects = self.beta / (self.size * (self.size - 1) / 2)
        mean = np.average(pair_effects, weights=self.edges)
        variance = np.average((pair_effects - mean) ** 2, weights=self.edges)
        return float(np.sqrt(variance) / abs(mean)) if mean else 0.0

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table.

        Returns
        -------
        polars.DataFrame
            One row for each size, with a column for each field.
        """
        return pl.DataFrame(asdict(self))

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns
        -------
        dict
            ``sizes``: the rows of `to_frame`.
        """
        return {"sizes": self.to_frame().to_dicts()}


@dataclass(frozen=True, eq=False)
class Mixing(HTMLReprMixin):
    """One affinity, fitted to a labeling.

    Parameters
    ----------
    affinity : str
        The name of the affinity.
    log_likelihood : float
        Q, as in Chodrow, Veldt and Benson.
    parameters : int
        r, the number of rates.
    bic : float
        −2Q + r ln N, with N = Σ n^k/k!. Lower is better.
    bits_saved : float
        The reduction in description length against the configuration model. Unlike BIC it includes the code length
        of the labels, so it can compare labelings.
    rates : Rates
        The observed and expected edges of each class, and their ratio ω. See `to_frame`.
    has_structure : bool, default=True
        Whether the labels explain the edges better than they explain a degree-preserving shuffle.
    null_weights : ndarray of float, optional
        The mean weight of each class in degree-preserving shuffles. Default: ``rates.expected``.
    """

    affinity: str
    log_likelihood: float
    parameters: int
    bic: float
    bits_saved: float
    rates: Rates
    has_structure: bool = True
    null_weights: FloatArray | None = None

    @classmethod
    def of(
        cls, merged: CoarsenedHypergraph, affinity: str, shuffles: Sequence[CoarsenedHypergraph] = ()
    ) -> Mixing:
        """Fit an affinity to contracted edges. `mixing` takes a hypergraph and labels instead.

        Parameters
        ----------
        merged : CoarsenedHypergraph
            The edges, with each cluster contracted to a node.
        affinity : str
            The name of the affinity.
        shuffles : sequence of CoarsenedHypergraph, default=()
            Degree-preserving shuffles, contracted alike. The saving of the first is subtracted as bias.

        Returns
        -------
        Mixing
        """
        rates = AFFINITIES[affinity].estimate_rates(merged)
        sizes = np.flatnonzero(merged.weight_by_size)
        size_weights = merged.weight_by_size[sizes]
        null_likelihood = size_weights @ (np.log(size_weights) - sizes * np.log(size_weights @ sizes) - 1)
        log_likelihood = float(rates.gains.sum() + null_likelihood)
        n_parameters = int(np.count_nonzero(merged.weight_by_size[rates.sizes]))
        all_sizes = np.arange(2, len(merged.weight_by_size))
        log_possible_edges = float(
            logsumexp(all_sizes * np.log(merged.node_counts.sum()) - gammaln(all_sizes + 1))
        )
        bias = AFFINITIES[affinity].estimate_rates(shuffles[0]).max_bias if shuffles else 0.0
        null_samples = [AFFINITIES[affinity].sum_class_weights(rates, shuffled) for shuffled in shuffles]
        gain = max(float(rates.savings.sum()) - bias, 0)
        return cls(
            affinity=affinity,
            log_likelihood=log_likelihood,
            parameters=n_parameters,
            bic=n_parameters * log_possible_edges - 2 * log_likelihood,
            bits_saved=float((gain - compute_code_length(merged.node_counts)) / np.log(2)),
            rates=rates,
            has_structure=gain > 0,
            null_weights=estimate_null_weights(rates.expected, null_samples, float(merged.weights.mean())),
        )

    def ratio(self, profile: Profile) -> float:
        """Look up the fitted rate of a profile.

        Parameters
        ----------
        profile : tuple of int
            The numbers of an edge's members in each cluster, in descending order, such as ``(2, 1)``.

        Returns
        -------
        float
            ω, or 1 for a size that was not modeled.
        """
        size = sum(profile)
        start, stop = np.searchsorted(self.rates.sizes, [size, size + 1])
        if start == stop:
            return 1.0
        key = AFFINITIES[self.affinity].compute_key(profile)
        return float(
            self.rates.ratios[start + np.searchsorted(self.rates.keys[start + 1 : stop], key + KEY_TOLERANCE)]
        )

    def to_frame(self, *, noun: str = "cluster") -> pl.DataFrame:
        """Tabulate the rates.

        Parameters
        ----------
        noun : str, default="cluster"
            The word for the nodes of one label, in the column ``kind``.

        Returns
        -------
        polars.DataFrame
            ``size``, ``kind``, ``observed`` and ``signal`` for each class that can occur. ``expected`` is the model's
            baseline, in which members are drawn with replacement, and ``ratio`` is ω. ``shuffled`` is the mean
            weight in degree-preserving shuffles, and ``enrichment`` is ``observed / shuffled``.
        """
        rates = self.rates
        rows = np.flatnonzero((rates.expected > 0) | (rates.observed > 0))
        null_weights = rates.expected if self.null_weights is None else self.null_weights
        class_names = [AFFINITIES[self.affinity].describe_class(rates, row, noun) for row in rows.tolist()]
        return pl.DataFrame(
            {
                "size": rates.sizes[rows],
                "kind": pl.Series(class_names, dtype=pl.String),
                "observed": rates.observed[rows],
                "expected": rates.expected[rows],
                "ratio": rates.ratios[rows],
                "signal": rates.has_signal[rows],
                "shuffled": null_weights[rows],
                "enrichment": safe_divide(rates.observed, null_weights)[rows],
            }
        )

    def to_dict(self) -> dict[str, Any]:
        """Summarize the fit.

        Returns
        -------
        dict
            ``affinity``, ``log_likelihood``, ``parameters``, ``bic`` and ``bits_saved``.
        """
        return {
            name: getattr(self, name)
            for name in ("affinity", "log_likelihood", "parameters", "bic", "bits_saved")
        }


def mixing(H: Hypergraph, labels: Labels, *, affinity: str = "auto") -> list[Mixing]:
    """Fit affinities to known classes.

    Edges that are too large for an affinity have ω = 1. Costs O(incidences + classes × profiles).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    labels : sequence or mapping
        The class of each node, in node order or by node id. Nodes without a label are removed from their edges.
    affinity : str, default="auto"
        The affinity to fit. ``"auto"`` fits all of them.

    Returns
    -------
    list of Mixing
        The fits, with the shortest description first.

    Raises
    ------
    InputError
        If `affinity` is unknown, or no edge has two labeled members.

    References
    ----------
    Chodrow, Veldt and Benson (2021), *Generative hypergraph clustering: from blockmodels to modularity*.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b"], ["c", "d"]] * 10)
    >>> mixing(H, ["x", "x", "y", "y"], affinity="all-or-nothing")[0].to_frame()["ratio"].to_list()
    [0.0, 2.0]
    """
    check_choice("affinity", affinity, ("auto", *AFFINITIES))
    with warn_ignored_fields(H, "mixing", ("edge_weights",)):
        H, codes = take_labeled_nodes(H, encode_labels(H, labels)[0])
        merged = _merge_classes(H, codes)
        shuffles = [_merge_classes(shuffled, codes) for shuffled in iter_shuffles(H)]
    fits = [Mixing.of(merged, name, shuffles) for name in AFFINITIES if affinity in ("auto", name)]
    return sorted(fits, key=lambda fit: -round(fit.bits_saved, SAVING_DECIMALS))


def size_effects(H: Hypergraph, labels: Labels) -> SizeEffects:
    """Estimate, for each edge size, the tendency of an edge to lie within one known class.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    labels : sequence or mapping
        As for `mixing`.

    Returns
    -------
    SizeEffects
        β_k and its standard error for each size k.

    Raises
    ------
    InputError
        If no edge has two labeled members.
    """
    with warn_ignored_fields(H, "size_effects", ("edge_weights",)):
        return SizeEffects.of(_merge_classes(*take_labeled_nodes(H, encode_labels(H, labels)[0])))


def take_labeled_nodes(H: Hypergraph, codes: IntArray) -> tuple[Hypergraph, IntArray]:
    """Return `H` and `codes` without the nodes whose code is -1."""
    if n_unlabeled := int(np.count_nonzero(codes < 0)):
        H = take_nodes(H, codes >= 0)
        codes = codes[codes >= 0]
        if H.sizes.max(initial=0) < 2:
            raise InputError(
                "No edge has two labelled nodes. Label more nodes, and check that the ids match."
            )
        logger.info("Left out %s without a label.", counted(n_unlabeled, "node"))
    return H, codes


def _merge_classes(H: Hypergraph, codes: IntArray) -> CoarsenedHypergraph:
    hypergraph, is_active = build_finest_level(H)
    return hypergraph.merge_clusters(compact_labels(codes[is_active]))
