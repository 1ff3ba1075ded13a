"""The thresholds of the blockmodel's search."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """The thresholds by which `BlockModel` initializes, stops and selects its fits.

    The *cost* of a fit is the code length of its labels. Its *saving* is the reduction in description length, net
    of that cost. The defaults were chosen by hand on the benchmark data; the performance page shows the effect of
    removing each rule.

    Parameters
    ----------
    small_input_incidences : int, default=100_000
        Smaller inputs get four assortative initializations instead of two, and two of the other affinities
        instead of one.
    medium_input_incidences : int, default=200_000
        Smaller inputs get four spectral embeddings for each end of the spectrum instead of two.
    large_input_incidences : int, default=4_000_000
        Larger inputs get no restart, and stop at `large_input_tol`.
    min_fine_resolution : float, default=4
        Lower bound on the modularity resolution of the fine initialization.
    warm_up_iterations : int, default=2
        Iterations before initializations are compared.
    max_iterations : int, default=8
        Iterations of any other fit.
    final_iterations : int, default=16
        Iterations of the best assortative initializations.
    tol : float, default=0.002
        Iteration stops once a step saves less than this fraction of the larger of cost and saving.
    large_input_tol : float, default=0.01
        Replaces `tol` on large inputs.
    min_lookahead_iterations : float, default=4
        A fit is abandoned if its saving, extrapolated over this many iterations (or half of those allowed, if
        that is more), is negative.
    expected_cost_reduction : float, default=0.25
        The fraction of its cost that a fine initialization is expected to save as its clusters merge.
    decisive_saving_ratio : float, default=1
        A fit is *decisive* if its saving exceeds this multiple of its cost.
    sufficient_saving_ratio : float, default=0.25
        A saving above this multiple of the cost skips the spectral initializations if the fit has more than
        `max_spectral_clusters` clusters, and replaces the stability test on large inputs.
    max_spectral_clusters : int, default=8
        The most clusters that spectral initialization infers.
    max_fixed_spectral_clusters : int, default=32
        Spectral initialization is skipped if ``n_clusters`` is larger.
    min_small_edge_fraction : float, default=0.5
        Spectral initialization is skipped if edges of up to 12 members hold a smaller fraction of the incidences.
    min_weak_signal_degree : float, default=12
        The mean degree, in edges of 3 to 12 members, from which weak eigengaps are also followed.
    min_eigengap : float, default=0.04
        The relative eigengap that suggests a number of clusters.
    min_weak_eigengap : float, default=0.003
        Replaces `min_eigengap` in the search for weak signals.
    max_eigenvector_kurtosis : float, default=30
        An eigenvector with a higher kurtosis is localized on a few nodes, and is discarded.
    kmeans_restarts : int, default=8
        The k-means runs on each embedding of two or more dimensions.
    burn_in_sweeps : int, default=12
        Gibbs sweeps with fixed rates that amplify a weak signal.
    max_sampling_iterations : int, default=30
        Iterations of stochastic EM after a spectral initialization.
    sampling_tol : float, default=0.005
        Stochastic EM stops once a step saves less than this fraction of the cost.
    coarser_cost_ratio : float, default=0.95
        A fit is *coarser* than the projection's if its cost is at most this multiple of the projection's.
    stability_margin : float, default=0.08
        The blockmodel must be more stable than the projection, where stability is the adjusted Rand index of two
        runs. This is the required difference.
    decisive_stability_margin : float, default=-0.08
        The margin for a decisive fit that is not coarser.
    coarser_stability_margin : float, default=0.35
        The margin for a coarser fit, if the projection's is decisive.
    min_effective_fraction : float, default=0.5
        Duplicate counts are replaced by their square roots if the effective number of edges is a smaller
        fraction of the distinct edges.
    """

    small_input_incidences: int = 100_000
    medium_input_incidences: int = 200_000
    large_input_incidences: int = 4_000_000

    min_fine_resolution: float = 4
    warm_up_iterations: int = 2
    max_iterations: int = 8
    final_iterations: int = 16
    tol: float = 0.002
    large_input_tol: float = 0.01
    min_lookahead_iterations: float = 4
    expected_cost_reduction: float = 0.25
    decisive_saving_ratio: float = 1
    sufficient_saving_ratio: float = 0.25

    max_spectral_clusters: int = 8
    max_fixed_spectral_clusters: int = 32
    min_small_edge_fraction: float = 0.5
    min_weak_signal_degree: float = 12
    min_eigengap: float = 0.04
    min_weak_eigengap: float = 0.003
    max_eigenvector_kurtosis: float = 30
    kmeans_restarts: int = 8
    burn_in_sweeps: int = 12
    max_sampling_iterations: int = 30
    sampling_tol: float = 0.005

    coarser_cost_ratio: float = 0.95
    stability_margin: float = 0.08
    decisive_stability_margin: float = -0.08
    coarser_stability_margin: float = 0.35
    min_effective_fraction: float = 0.5


DEFAULT_SETTINGS = SearchSettings()
