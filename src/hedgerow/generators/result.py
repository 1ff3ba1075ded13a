"""The summary of a generator's samples."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

lazy import polars as pl

from hedgerow import comparison
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.progress import track_stage


@dataclass(frozen=True)
class SampleSummary(HTMLReprMixin):
    """The result of `Generator.summarize_samples`.

    Parameters
    ----------
    model : str
        The generator's class name.
    samples : int
        Number of samples.
    nodes, hyperedges : int
        The counts of the first sample.
    copy_share : float or None
        The mean of `hedgerow.comparison.copy_share`; a sample with no edge of size 3 or more counts as 0. None
        without the real data, or if the nodes are new and too many to align.
    aligned : bool
        Whether nodes were matched by structure, which makes `copy_share` a lower bound.
    """

    model: str
    samples: int
    nodes: int
    hyperedges: int
    copy_share: float | None
    aligned: bool

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as a dict."""
        return asdict(self)

    def to_frame(self) -> pl.DataFrame:
        """Return the fields as a frame of one row."""
        return pl.DataFrame([self.to_dict()])


def compute_mean_copy_share(
    real: Hypergraph, samples: Sequence[Hypergraph], *, aligned: bool
) -> float | None:
    """Return the mean copy share of the samples, or None if they need an alignment and are too large for it."""
    if aligned and not all(comparison.can_align(real, sample) for sample in samples):
        return None
    with track_stage("Looking for copies"):
        return fmean(comparison.copy_share(real, sample, aligned=aligned) or 0.0 for sample in samples)
