"""The clustering methods by name. Each is used as ``Method(random_state=0).fit(H).labels_``."""

from hedgerow.core.registry import MethodRegistry

METHODS = MethodRegistry(
    "hedgerow.communities", {"blockmodel": "blockmodel:BlockModel", "spectral": "spectral:Spectral"}
)

OPERATORS = ("zhou", "walk")
"""What ``Spectral(operator=...)`` accepts."""

AFFINITY_NAMES = (
    "auto",
    "all-or-nothing",
    "group-number",
    "two-groups",
    "diversity",
    "majority",
    "relative-plurality",
    "pairwise",
    "inverse-squares",
    "symmetric",
    "projection",
    "linear-modularity",
    "majority-modularity",
    "strict-modularity",
)
"""What ``BlockModel(affinity=...)`` accepts. The first is the default."""
