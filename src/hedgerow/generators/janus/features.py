"""The features of the nodes and edges that the autoencoder reads."""

from typing import Any

import numpy as np

from hedgerow.core.array_types import FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.linalg import normalize_rows
from hedgerow.core.operators import walk
from hedgerow.core.transforms import dual
from hedgerow.embedding import train_node2vec

FEATURE_WIDTH = 128


def compute_diffused_features(H: Hypergraph, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
    """Return (nodes, edges): random vectors mixed with their neighbours', and the sums of an edge's members.

    Every node has a distinct vector, and nodes that co-occur have similar ones. Needs no training.
    """
    random_vectors = normalize_rows(rng.standard_normal((H.n_nodes, FEATURE_WIDTH)))
    transitions = walk(H)
    nodes = normalize_rows(random_vectors + normalize_rows(transitions @ (transitions @ random_vectors)))
    return nodes.astype(np.float32), (H.incidence.T @ nodes).astype(np.float32)


def compute_node2vec_features(
    H: Hypergraph, rng: np.random.Generator, **options: Any
) -> tuple[FloatArray, FloatArray]:
    """Return (nodes, edges), by node2vec on the clique projection and on the line graph, as published."""
    nodes, edges = (
        train_node2vec(side, FEATURE_WIDTH, rng, epochs=500, p=2, q=0.5, **options) for side in (dual(H), H)
    )
    return nodes, edges
