"""The embedding methods by name. Each is called as ``METHODS[name](random_state=0).fit_transform(H, X)``."""

from hedgerow.core.registry import MethodRegistry

METHODS = MethodRegistry(
    "hedgerow.embedding",
    {
        "fast": "fast:FastEmbedding",
        "hyperfuse": "hyperfuse.estimator:HyperFuse",
        "tricl": "tricl:TriCL",
        "se-hssl": "se_hssl:SEHSSL",
        "villain": "villain:VilLain",
        "hypeboy": "hypeboy:HypeBoy",
    },
)
