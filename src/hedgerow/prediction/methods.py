"""The methods of ``hedgerow predict``. Each is a `Predictor`."""

from hedgerow.core.registry import MethodRegistry

METHODS = MethodRegistry(
    "hedgerow.prediction",
    {
        "ranker": "ranker:Ranker",
        "copy": "copy_score:CopyScore",
        "nhp": "nhp:NHP",
        "repeats": "baselines:Repeats",
        "harmonic": "baselines:HarmonicMean",
        "geometric": "baselines:GeometricMean",
        "arithmetic": "baselines:ArithmeticMean",
        "common-neighbours": "baselines:CommonNeighbours",
        "jaccard": "baselines:Jaccard",
        "adamic-adar": "baselines:AdamicAdar",
        "preferential-attachment": "baselines:PreferentialAttachment",
        "resource-allocation": "baselines:ResourceAllocation",
        "katz": "baselines:Katz",
        "pagerank": "baselines:PageRank",
        "blockmodel": "baselines:BlockRate",
    },
)
