"""Communities: the degree-corrected blockmodel, modularities and spectral clustering."""

lazy from hedgerow.communities.affinities import MAX_SCORED_SIZE as MAX_SCORED_SIZE
lazy from hedgerow.communities.attributed import AttributedClusterer
lazy from hedgerow.communities.blockmodel import BlockModel, Verdict
lazy from hedgerow.communities.likelihood import Mixing, SizeEffects, mixing, size_effects
lazy from hedgerow.communities.methods import AFFINITY_NAMES as AFFINITY_NAMES
lazy from hedgerow.communities.methods import METHODS
lazy from hedgerow.communities.methods import OPERATORS as OPERATORS
lazy from hedgerow.communities.modularities import maximize_modularity, modularity
lazy from hedgerow.communities.modularities import run_louvain as run_louvain
lazy from hedgerow.communities.overlapping import MixedMembership
lazy from hedgerow.communities.profiles import Profile as Profile
lazy from hedgerow.communities.profiles import get_profile_table as get_profile_table
lazy from hedgerow.communities.restarts import stability
lazy from hedgerow.communities.settings import SearchSettings
lazy from hedgerow.communities.significance import NO_STRUCTURE_MESSAGE as NO_STRUCTURE_MESSAGE
lazy from hedgerow.communities.significance import exceeds_null as exceeds_null
lazy from hedgerow.communities.significance import shuffle_members as shuffle_members
lazy from hedgerow.communities.spectral import Spectral
lazy from hedgerow.communities.spectral import compute_spectral_labels as compute_spectral_labels
lazy from hedgerow.communities.statistics import (
    ClassCooccurrence,
    compute_class_cooccurrence,
    compute_external_fractions,
    find_internal_edges,
)

__all__ = [
    "METHODS",
    "AttributedClusterer",
    "BlockModel",
    "ClassCooccurrence",
    "MixedMembership",
    "Mixing",
    "SearchSettings",
    "SizeEffects",
    "Spectral",
    "Verdict",
    "compute_class_cooccurrence",
    "compute_external_fractions",
    "find_internal_edges",
    "maximize_modularity",
    "mixing",
    "modularity",
    "size_effects",
    "stability",
]
