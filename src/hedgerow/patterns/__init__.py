"""What goes with what: significant patterns, frequent itemsets, rules, matches and outliers."""

lazy from hedgerow.patterns.itemsets import Itemsets, mine_itemsets
lazy from hedgerow.patterns.matching import Matches, match_edges
lazy from hedgerow.patterns.outliers import Outliers, find_outliers
lazy from hedgerow.patterns.rules import Rules, mine_rules
lazy from hedgerow.patterns.significant import PatternTable, find_patterns
lazy from hedgerow.patterns.validated_edges import extract_backbone

__all__ = [
    "Itemsets",
    "Matches",
    "Outliers",
    "PatternTable",
    "Rules",
    "extract_backbone",
    "find_outliers",
    "find_patterns",
    "match_edges",
    "mine_itemsets",
    "mine_rules",
]
