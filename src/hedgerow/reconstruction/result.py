"""The results of a reconstruction."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr
lazy import polars as pl

from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.errors import counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.reconstruction.model import compute_density_bits
from hedgerow.reconstruction.pairs import Pairs

EVIDENCE_BITS = 10
"""The saving, beyond that of density alone, that counts as evidence: odds of a thousand to one."""

UNCERTAINTY_THRESHOLD = 0.05
"""An edge is uncertain if its probability is at least this far from both 0 and 1."""

MAX_CHAIN_DISAGREEMENT = 0.15
"""Chains agree if no edge's probability differs by more than this between any two of them."""


def build_edge_table(H: Hypergraph) -> pl.DataFrame:
    """Return a row for each edge: its members joined by ``;``, its size and its attributes."""
    return H.edge_frame(members=H.member_lists(), size=H.sizes, **H.edge_attrs).drop("edge")


def find_edge_indices(H: Hypergraph, subset: Hypergraph) -> IntArray:
    """Return the index in `H` of each edge of `subset`, which has the same nodes."""
    hashes = hash_edges(H)
    order = np.argsort(hashes)
    return order[np.searchsorted(hashes[order], hash_edges(subset))]


@dataclass(frozen=True, eq=False)
class Uncertainty(HTMLReprMixin):
    """The posterior probability of each edge, in descending order.

    Parameters
    ----------
    groups : Hypergraph
        The edges of the best cover, and every other with a probability of 1% or more in some chain.
    probability : ndarray of float
        The fraction of the samples that contain each edge.
    spread : ndarray of float
        For each edge, the largest difference in that fraction between two chains.
    n_chains, n_samples : int
        The number of chains, and of samples kept from each.
    hypergraphs : tuple of Hypergraph
        Twenty of the samples, evenly spaced along the chains, or the only cover of a graph without triangles. Each
        projects to the graph. A pair is an edge of one only if none of its larger edges contains the pair.
    """

    groups: Hypergraph
    probability: FloatArray
    spread: FloatArray
    n_chains: int
    n_samples: int
    hypergraphs: tuple[Hypergraph, ...] = ()

    @property
    def entropy(self) -> FloatArray:
        """For each edge, −p log₂ p − (1 − p) log₂ (1 − p)."""
        return np.asarray((entr(self.probability) + entr(1 - self.probability)) / math.log(2))

    @property
    def is_uncertain(self) -> BoolArray:
        """Which edges have a probability from 0.05 to 0.95."""
        return (self.probability >= UNCERTAINTY_THRESHOLD) & (self.probability <= 1 - UNCERTAINTY_THRESHOLD)

    @property
    def disagreement(self) -> float:
        """The largest `spread`. Near 1, the probabilities reflect the initial states and not the posterior."""
        return float(self.spread.max(initial=0))

    @property
    def chains_agree(self) -> bool:
        """Whether `disagreement` is at most 0.15."""
        return self.disagreement <= MAX_CHAIN_DISAGREEMENT

    def annotate(self, H: Hypergraph) -> Hypergraph:
        """Attach the posterior to a hypergraph.

        Parameters
        ----------
        H : Hypergraph
            A subset of the edges of `groups`, on the same nodes.

        Returns
        -------
        Hypergraph
            `H` with the edge attributes ``probability``, ``entropy`` and ``spread``.
        """
        indices = find_edge_indices(self.groups, H)
        columns = {"probability": self.probability, "entropy": self.entropy, "spread": self.spread}
        return H.replace(edge_attrs={name: values[indices] for name, values in columns.items()})

    def to_frame(self) -> pl.DataFrame:
        """Tabulate the edges.

        Returns
        -------
        polars.DataFrame
            The columns ``members``, ``size``, ``probability``, ``entropy`` and ``spread``.
        """
        return build_edge_table(self.annotate(self.groups))

    def to_dict(self) -> dict[str, Any]:
        """Summarize the sampling.

        Returns
        -------
        dict
            The keys ``chains``, ``samples``, ``uncertain_groups``, ``disagreement`` and ``chains_agree``.
        """
        return {
            "chains": self.n_chains,
            "samples": self.n_samples,
            "uncertain_groups": int(self.is_uncertain.sum()),
            "disagreement": self.disagreement,
            "chains_agree": self.chains_agree,
        }


@dataclass(frozen=True, eq=False)
class Reconstruction(HTMLReprMixin):
    """A clique cover of a graph, with its description length and those of the baselines.

    Parameters
    ----------
    hypergraph : Hypergraph
        Distinct cliques, largest first, that together contain every pair. It has all nodes of the graph.
    method : str
        The key of `METHODS` that produced it.
    bits : float
        Its description length.
    bits_pairs : float
        The description length of the cover by pairs.
    bits_cliques : float or None
        That of the maximal cliques, or None if they are too many to count.
    bits_shortest : float
        The shortest length found. Beside any method other than ``"shortest"``, a brief search supplies it.
    pairs : Pairs
        The simplified input graph, with ``notes`` on what was merged or dropped.
    uncertainty : Uncertainty, optional
        The posterior, if it was sampled.
    """

    hypergraph: Hypergraph
    method: str
    bits: float
    bits_pairs: float
    bits_cliques: float | None
    bits_shortest: float
    pairs: Pairs
    uncertainty: Uncertainty | None = None

    @property
    def has_evidence(self) -> bool:
        """Whether the shortest description is at least 10 bits below that of a random graph of equal density."""
        return self.bits_pairs - self.bits_shortest - compute_density_bits(self.pairs) >= EVIDENCE_BITS

    def to_frame(self) -> pl.DataFrame:
        """Tabulate the edges.

        Returns
        -------
        polars.DataFrame
            The columns ``members``, ``size`` and, if sampled, ``probability``, ``entropy`` and ``spread``.
        """
        return build_edge_table(self.hypergraph)

    def facts(self) -> dict[str, Any]:
        """Summarize the result.

        Returns
        -------
        dict
            The same as `to_dict`.
        """
        return self.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """Summarize the result, as the command does in JSON.

        Returns
        -------
        dict
            The method, the counts, the description lengths, the clique number, the notes and any ``uncertainty``.
        """
        H = self.hypergraph
        summary = {
            "method": self.method,
            "nodes": H.n_nodes,
            "pairs": self.pairs.n_pairs,
            "hyperedges": H.n_edges,
            "sizes": {str(size): int(count) for size, count in enumerate(np.bincount(H.sizes)) if count},
            "bits": self.bits,
            "bits_pairs": self.bits_pairs,
            "bits_cliques": self.bits_cliques,
            "bits_shortest": self.bits_shortest,
            "saved_against_pairs": self.bits_pairs - self.bits,
            "saved_against_cliques": None if self.bits_cliques is None else self.bits_cliques - self.bits,
            "evidence": self.has_evidence,
            "clique_number": self.pairs.census.get_max_size(H),
            "clique_number_proven": self.pairs.census.is_proven,
            "notes": list(map(str, self.pairs.notes)),
        }
        if self.uncertainty is not None:
            summary["uncertainty"] = self.uncertainty.to_dict()
        return summary

    def findings(self) -> list[str]:
        """Describe the result in plain words.

        Returns
        -------
        list of str
            The values of `format_findings`.
        """
        return list(self.format_findings().values())

    def format_findings(self) -> dict[str, str]:
        """Describe the result in plain words, by topic.

        Returns
        -------
        dict of str to str
            A sentence for each of ``groups``, ``length``, ``evidence`` and, if sampled, ``uncertainty``.
        """
        H = self.hypergraph

        def format_difference(baseline_bits: float, name: str) -> str:
            direction = "fewer" if baseline_bits >= self.bits else "more"
            return f"{abs(baseline_bits - self.bits):,.0f} {direction} than {name}"

        if self.bits_cliques is None:
            clique_clause = "; the maximal cliques are too many to count"
        else:
            clique_clause = f" and {format_difference(self.bits_cliques, 'the maximal cliques')}"
        if self.has_evidence:
            saving = 1 - self.bits_shortest / self.bits_pairs
            evidence = (
                f"There is evidence of groups: the shortest description is {saving:.0%} below all pairs."
            )
        else:
            evidence = "The pairs alone give no evidence of groups: a random graph would be about as short to describe."
        findings = {
            "groups": f"The method '{self.method}' finds {counted(H.n_edges, 'group')} behind "
            f"{counted(self.pairs.n_pairs, 'pair')}, {np.count_nonzero(H.sizes > 2):,} of them of three or more.",
            "length": f"They take {self.bits:,.0f} bits: "
            f"{format_difference(self.bits_pairs, 'all pairs')}{clique_clause}.",
            "evidence": evidence,
        }
        if (posterior := self.uncertainty) is not None:
            verdict = (
                "agree"
                if posterior.chains_agree
                else "do not agree, so the probabilities are rough and need more effort"
            )
            findings["uncertainty"] = (
                f"Uncertain groups: {posterior.is_uncertain.sum():,}. The chains {verdict}: they differ by up to "
                f"{posterior.disagreement:.2f} on a group."
            )
        return findings
