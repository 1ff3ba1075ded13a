"""The models of ``hedgerow generate``. Each is a `Generator`."""

from hedgerow.core.registry import MethodRegistry

METHODS = MethodRegistry(
    "hedgerow.generators",
    {
        "twin": "twin:Twin",
        "shuffle": "configuration:Shuffle",
        "chung-lu": "hyperlap:ChungLu",
        "blockmodel": "blockmodel:BlockSampler",
        "hyperdk": "hyperdk:HyperDK",
        "hyperpa": "growth:HyperPA",
        "naivepa": "growth:NaivePA",
        "subset-sampling": "growth:SubsetSampling",
        "thera": "thera:THera",
        "hyperlap": "hyperlap:HyperLap",
        "hyperlap-plus": "hyperlap:HyperLapPlus",
        "hyperplr": "hyperplr:HyperPLR",
        "copy": "copying:CopyModel",
        "janus": "janus.variants:Janus",
        "janus-nc": "janus.variants:JanusNC",
    },
)
