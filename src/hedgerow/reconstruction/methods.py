"""The reconstruction methods by name. Each takes `Pairs` and a random generator, and returns a clique cover."""

from hedgerow.core.registry import MethodRegistry

METHODS = MethodRegistry(
    "hedgerow.reconstruction",
    {
        "shortest": "annealing:minimize_description_length",
        "weights": "peeling:reconstruct_from_counts",
        "examples": "supervised:reconstruct_from_examples",
        "cliques": "baselines:cover_by_maximal_cliques",
        "pairs": "baselines:cover_by_pairs",
    },
)
