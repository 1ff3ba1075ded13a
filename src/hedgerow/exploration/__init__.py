"""Look-up by name, profiles, community descriptions and change over time: what the report shows."""

lazy from hedgerow.exploration.activity import ActivityChange, compare_activity
lazy from hedgerow.exploration.agreement import NeighborAgreement, score_neighbor_agreement
lazy from hedgerow.exploration.community_summary import CommunitySummary, summarize_communities
lazy from hedgerow.exploration.cores import CoreContrast, compare_core_depths
lazy from hedgerow.exploration.formation import EdgeFormation, count_edge_formation
lazy from hedgerow.exploration.profiles import Profile, build_profile
lazy from hedgerow.exploration.search import search_names
lazy from hedgerow.exploration.terms import Terms, infer_terms
lazy from hedgerow.exploration.timeline import Timeline, build_timeline
lazy from hedgerow.exploration.traits import resolve_trait_columns as resolve_trait_columns
lazy from hedgerow.exploration.trends import Trends, find_trends

__all__ = [
    "ActivityChange",
    "CommunitySummary",
    "CoreContrast",
    "EdgeFormation",
    "NeighborAgreement",
    "Profile",
    "Terms",
    "Timeline",
    "Trends",
    "build_profile",
    "build_timeline",
    "compare_activity",
    "compare_core_depths",
    "count_edge_formation",
    "find_trends",
    "infer_terms",
    "score_neighbor_agreement",
    "search_names",
    "summarize_communities",
]
