"""Association rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.algorithms.edge_hashing import hash_edges, make_node_codes
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.transforms import bare, take_edges
from hedgerow.patterns.itemsets import MAX_ITEMSETS, mine_itemsets
from hedgerow.patterns.tables import SUMMARY_ROWS, format_members


@dataclass(frozen=True, eq=False)
class Rules(HTMLReprMixin):
    """The result of `mine_rules`, by decreasing lift.

    Parameters
    ----------
    given : Hypergraph
        One edge for each rule's antecedent, on the data's nodes.
    nodes : ndarray of int
        The index of each rule's consequent.
    counts : ndarray of int
        The number of edges that hold both.
    support, confidence, lift : ndarray of float
        That count over the number of edges; over the antecedent's count; and the confidence over the consequent's
        support.
    min_count : int
        The lowest count of a rule.
    """

    given: Hypergraph
    nodes: IntArray
    counts: IntArray
    support: FloatArray
    confidence: FloatArray
    lift: FloatArray
    min_count: int

    def __len__(self) -> int:
        return len(self.counts)

    def to_frame(self, *, max_rows: int | None = None) -> pl.DataFrame:
        """Return a row for each rule.

        Parameters
        ----------
        max_rows : int, optional
            The most rows. Default: all.

        Returns
        -------
        polars.DataFrame
            The columns ``given`` (joined by ``;``), ``node``, ``count``, ``support``, ``confidence`` and ``lift``.
        """
        rows = np.arange(len(self))[:max_rows]
        return pl.DataFrame(
            {
                "given": format_members("given", take_edges(self.given, rows)),
                "node": self.given.node_frame()["node"].gather(self.nodes[rows]),
                "count": self.counts[rows],
                "support": self.support[rows],
                "confidence": self.confidence[rows],
                "lift": self.lift[rows],
            }
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow patterns --rules`` prints as JSON.

        Returns
        -------
        dict
            The number of rules, `min_count` and the first 20 rows.
        """
        best = self.to_frame(max_rows=SUMMARY_ROWS).to_dicts()
        return {"rules": len(self), "min_count": self.min_count, "best": best}


@declare_used_fields()
def mine_rules(
    H: Hypergraph,
    min_count: int | None = None,
    *,
    max_length: int | None = None,
    min_confidence: float = 0.0,
    max_itemsets: int = MAX_ITEMSETS,
) -> Rules:
    """Find the rules "given these nodes, that node" of every frequent itemset.

    The lift is the textbook's, which compares with independent nodes. Large edges inflate it even in shuffled
    data; `find_patterns` tells which associations are real.

    Parameters
    ----------
    H : Hypergraph
        The data. Duplicate edges count; weights do not.
    min_count : int, optional
        The fewest edges that must hold both sides. Default: 0.1% of the edges, and at least 2.
    max_length : int, optional
        The most members of both sides together. Default: no limit.
    min_confidence : float, default=0
        The lowest confidence of a rule.
    max_itemsets : int, default=10000000
        The limit on the number of itemsets, and on that of the rules before `min_confidence` applies.

    Returns
    -------
    Rules

    Raises
    ------
    InputError
        If a parameter is out of range.
    LimitError
        If there are more than `max_itemsets` itemsets or rules.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b"], ["a", "b"], ["a"], ["c"]])
    >>> mine_rules(H, min_confidence=0.9).to_frame().select("given", "node", "count", "confidence").rows()
    [('b', 'a', 2, 1.0)]
    """
    check_range("min_confidence", min_confidence, 0, 1)
    itemsets = mine_itemsets(H, min_count, max_length=max_length, max_itemsets=max_itemsets)
    hint = t"Raise {Argument('min_count')}, or set {Argument('max_length')}."
    check_limit("rules", int(itemsets.sizes[itemsets.sizes > 1].sum()), max_itemsets, hint)
    sets = itemsets.sets
    entries = np.flatnonzero(sets.sizes[sets.owners] > 1)
    unions, nodes = sets.owners[entries], sets.members[entries]
    # Every subset of a frequent itemset is frequent, so each antecedent is found.
    hashes = hash_edges(sets)
    hash_order = np.argsort(hashes)
    antecedents = hash_order[
        np.searchsorted(hashes[hash_order], hashes[unions] - make_node_codes(H.n_nodes)[nodes])
    ]
    counts = itemsets.counts[unions]
    confidence = counts / itemsets.counts[antecedents]
    lift = confidence * H.n_edges / H.degrees[nodes]
    rows = np.flatnonzero(confidence >= min_confidence)
    rows = rows[np.lexsort((-counts[rows], -lift[rows]))]
    return Rules(
        given=bare(take_edges(sets, antecedents[rows])),
        nodes=nodes[rows],
        counts=counts[rows],
        support=counts[rows] / H.n_edges,
        confidence=confidence[rows],
        lift=lift[rows],
        min_count=itemsets.min_count,
    )
