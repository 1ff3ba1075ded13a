"""Node embeddings, learned without labels from the edges and optional features."""

lazy from hedgerow.embedding.base import NOISE_MESSAGE as NOISE_MESSAGE
lazy from hedgerow.embedding.base import Embedding, edge_vectors
lazy from hedgerow.embedding.fast import FastEmbedding
lazy from hedgerow.embedding.hypeboy import HypeBoy
lazy from hedgerow.embedding.hyperfuse.estimator import HyperFuse
lazy from hedgerow.embedding.methods import METHODS
lazy from hedgerow.embedding.node2vec import train_node2vec as train_node2vec
lazy from hedgerow.embedding.se_hssl import SEHSSL
lazy from hedgerow.embedding.tricl import TriCL
lazy from hedgerow.embedding.umap_layout import layout
lazy from hedgerow.embedding.villain import VilLain

__all__ = [
    "METHODS",
    "SEHSSL",
    "Embedding",
    "FastEmbedding",
    "HypeBoy",
    "HyperFuse",
    "TriCL",
    "VilLain",
    "edge_vectors",
    "layout",
]
