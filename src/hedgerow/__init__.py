"""Data science on group data: describe, cluster, rank, embed, classify, predict and synthesise."""

lazy from hedgerow import (
    classification,
    communities,
    comparison,
    dynamics,
    embedding,
    exploration,
    generators,
    io,
    measures,
    patterns,
    plotting,
    prediction,
    ranking,
    reconstruction,
    report,
    text,
)
lazy from hedgerow import core as core
lazy from hedgerow.core import operators, transforms
lazy from hedgerow.core.builder import HypergraphBuilder
lazy from hedgerow.core.errors import HedgerowError, InputError, LimitError, MissingExtraError, NotFittedError
lazy from hedgerow.core.hypergraph import Hypergraph
lazy from hedgerow.core.runtime.parallel import workers
lazy from hedgerow.io import example, read, write

__all__ = [
    "HedgerowError",
    "Hypergraph",
    "HypergraphBuilder",
    "InputError",
    "LimitError",
    "MissingExtraError",
    "NotFittedError",
    "classification",
    "communities",
    "comparison",
    "dynamics",
    "embedding",
    "example",
    "exploration",
    "generators",
    "io",
    "measures",
    "operators",
    "patterns",
    "plotting",
    "prediction",
    "ranking",
    "read",
    "reconstruction",
    "report",
    "text",
    "transforms",
    "workers",
    "write",
]
