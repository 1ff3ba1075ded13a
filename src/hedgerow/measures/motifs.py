"""Higher-order motifs: the connected sub-hypergraphs on three or four nodes."""

from dataclasses import dataclass
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np
from scipy import sparse
lazy import polars as pl

from hedgerow.core.algorithms.edge_hashing import hash_edges, make_node_codes
from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.jit.hash_table import add_counts, create_hash_table
from hedgerow.core.limits import check_limit
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.transforms import bare, clique_projection, drop_repeats, filter_edges
from hedgerow.measures.kernels.motifs import IN_QUADRUPLE, IN_TRIPLE, IS_PAIR, SUBSETS, count_patterns

MAX_NODE_SETS = 2 * 10**10
"""Maximum estimated number of connected node sets, shuffles included: a few minutes."""

_TASK_COUNT = 16
_LINK_FLAGS = frozendict({2: IS_PAIR, 3: IN_TRIPLE, 4: IN_QUADRUPLE})

type _Motif = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, eq=False)
class Motifs(HTMLReprMixin):
    """The result of `count_motifs`.

    Parameters
    ----------
    classes : tuple
        For each isomorphism class, the edges of a representative on the nodes 0, 1, 2 (and 3). There are 6 classes
        of three nodes and 171 of four, in the same order for all data.
    counts : ndarray of shape (n_classes,)
        The number of node sets that induce each class.
    shuffled_counts : ndarray of shape (n_shuffles, n_classes)
        The same for each shuffle.
    """

    classes: tuple[_Motif, ...]
    counts: IntArray
    shuffled_counts: IntArray

    @property
    def z_scores(self) -> FloatArray | None:
        """The standardized excess of each count over the shuffles', or None without shuffles.

        The variance is at least 1, so that a class that no shuffle contains has a finite score.
        """
        if not len(self.shuffled_counts):
            return None
        deviations = np.maximum(self.shuffled_counts.std(axis=0, ddof=1), 1)
        z_scores: FloatArray = (self.counts - self.shuffled_counts.mean(axis=0)) / deviations
        return z_scores

    def to_dict(self) -> dict[str, Any]:
        """Return the columns ``motif`` and ``count`` and, with shuffles, ``expected`` and ``z_score``."""
        names = [" ".join("".join("abcd"[node] for node in edge) for edge in motif) for motif in self.classes]
        columns = {"motif": names, "count": self.counts.tolist()}
        if (z_scores := self.z_scores) is not None:
            columns |= {"expected": self.shuffled_counts.mean(axis=0).tolist(), "z_score": z_scores.tolist()}
        return columns

    def to_frame(self) -> pl.DataFrame:
        """Return `to_dict` as a frame with a row for each class."""
        return pl.DataFrame(self.to_dict())


@declare_used_fields()
def count_motifs(
    H: Hypergraph, *, size: int = 3, n_shuffles: int = 0, random_state: RandomStateLike = None
) -> Motifs:
    """Count the connected sub-hypergraphs that sets of three or four nodes induce, by isomorphism class.

    A set induces the distinct edges of two or more members that lie wholly inside it. The cost is proportional to
    the number of connected sets.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights and directions are ignored.
    size : {3, 4}, default=3
        The number of nodes.
    n_shuffles : int, default=0
        The number of null-model samples for z-scores: 0, or at least 2. A shuffle keeps each node's degree within
        each edge size.
    random_state : int or numpy.random.Generator, optional
        Seed of the shuffles.

    Returns
    -------
    Motifs

    Raises
    ------
    InputError
        If `size` or `n_shuffles` is invalid.
    LimitError
        If there may be more than 10¹¹ connected sets, shuffles included.

    References
    ----------
    Lotito, Musciotto, Montresor and Battiston (2022), *Higher-order motif analysis in hypergraphs*.

    Examples
    --------
    >>> count_motifs(Hypergraph.from_edges([[1, 2], [2, 3], [1, 2, 3], [3, 4]])).to_frame().rows()[:5]
    [('ab ac', 1), ('ab ac bc', 0), ('abc', 0), ('ab abc', 0), ('ab ac abc', 1)]
    """
    check_range("size", size, 3, 4)
    if n_shuffles:
        check_range("n_shuffles", n_shuffles, 2)
    H = drop_repeats(filter_edges(bare(H), min_size=2, max_size=size))
    counts = _count_classes(H, size, 1 + n_shuffles)
    shuffled_counts = parallel_map(
        _count_shuffled_classes, np.random.default_rng(random_state).spawn(n_shuffles), H, size
    )
    return Motifs(
        _list_classes(size)[0],
        counts,
        np.reshape(shuffled_counts, (n_shuffles, len(counts))).astype(np.int64),
    )


def _count_shuffled_classes(rng: np.random.Generator, H: Hypergraph, size: int) -> IntArray:
    return _count_classes(drop_repeats(shuffle(H, detailed=True, random_state=rng)), size, 1)


def _count_classes(H: Hypergraph, size: int, run_count: int) -> IntArray:
    links = sparse.csr_array((H.n_nodes, H.n_nodes))
    for edge_size, flag in _LINK_FLAGS.items():
        links += flag * clique_projection(
            filter_edges(H, min_size=edge_size, max_size=edge_size), weighting="binary"
        )
    degrees = np.diff(links.indptr).astype(float)
    # Every connected set has a spanning star or path.
    set_count = (
        (degrees**2).sum() / 2
        if size == 3
        else (degrees**3).sum() / 6 + degrees @ ((links > 0) @ degrees) / 2
    )
    check_limit(
        "connected node sets", run_count * set_count, MAX_NODE_SETS, "Leave out the nodes of highest degree."
    )
    edge_table = create_hash_table(H.n_edges)
    add_counts(edge_table, hash_edges(H).view(np.int64), 1)
    graph = links.indptr.astype(np.int64), links.indices.astype(np.int32), links.data.astype(np.uint16)
    tasks = [np.arange(start, H.n_nodes, _TASK_COUNT) for start in range(_TASK_COUNT)]
    codes = make_node_codes(H.n_nodes).view(np.int64)
    pattern_counts = sum(
        parallel_map(count_patterns, tasks, size, *graph, codes, edge_table), start=np.zeros(1, np.int64)
    )
    classes, class_of_pattern = _list_classes(size)
    counts = np.zeros(len(classes) + 1, np.int64)
    np.add.at(counts, class_of_pattern, pattern_counts[: len(class_of_pattern)])
    return counts[:-1]


@cache
def _list_classes(size: int) -> tuple[tuple[_Motif, ...], IntArray]:
    """Return the connected isomorphism classes, and the class of each pattern; -1 if it is disconnected."""
    subsets: list[tuple[int, ...]] = [subset for subset in SUBSETS if max(subset) < size]
    bits = np.arange(1 << len(subsets))[:, None] >> np.arange(len(subsets)) & 1
    images = [
        [1 << subsets.index(tuple(sorted(permutation[node] for node in subset))) for subset in subsets]
        for permutation in permutations(range(size))
    ]
    canonical_patterns = (bits @ np.transpose(images)).min(axis=1)
    classes: list[_Motif] = []
    class_of_pattern = np.full(len(bits), -1)
    for pattern in np.unique(canonical_patterns):
        motif = tuple(subset for subset, bit in zip(subsets, bits[pattern], strict=True) if bit)
        component = {0}
        for _ in range(size):
            component.update(*[edge for edge in motif if component.intersection(edge)])
        if len(component) == size:
            class_of_pattern[canonical_patterns == pattern] = len(classes)
            classes.append(tuple(sorted(motif, key=len)))
    return tuple(classes), class_of_pattern
