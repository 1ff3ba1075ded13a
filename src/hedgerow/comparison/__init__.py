"""How close one hypergraph is to another, and how much of it is a copy."""

lazy from hedgerow.comparison.alignment import align, can_align
lazy from hedgerow.comparison.alignment import to_common_nodes as to_common_nodes
lazy from hedgerow.comparison.api import compare, compare_all
lazy from hedgerow.comparison.distances import hpd, signature_distance, wasserstein
lazy from hedgerow.comparison.memorization import Copying, copy_share, copying
lazy from hedgerow.comparison.memorization import hash_distinct_edges as hash_distinct_edges
lazy from hedgerow.comparison.metrics import DESCRIPTIONS as DESCRIPTIONS
lazy from hedgerow.comparison.metrics import FAMILIES
lazy from hedgerow.comparison.metrics import HIGHER_IS_CLOSER as HIGHER_IS_CLOSER
lazy from hedgerow.comparison.metrics import TITLES as TITLES
lazy from hedgerow.comparison.metrics import resolve_metric_names as resolve_metric_names
lazy from hedgerow.comparison.ranks import average_ranks, to_dict, to_frame
lazy from hedgerow.comparison.result import Scores
lazy from hedgerow.comparison.verdicts import Assessment, assess_scores

__all__ = [
    "FAMILIES",
    "Assessment",
    "Copying",
    "Scores",
    "align",
    "assess_scores",
    "average_ranks",
    "can_align",
    "compare",
    "compare_all",
    "copy_share",
    "copying",
    "hpd",
    "signature_distance",
    "to_dict",
    "to_frame",
    "wasserstein",
]
