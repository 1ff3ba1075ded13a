"""Hypergraph reconstruction: inference of the groups behind a network of pairs."""

lazy from hedgerow.reconstruction.api import reconstruct
lazy from hedgerow.reconstruction.inputs import as_pairs, read_pairs
lazy from hedgerow.reconstruction.methods import METHODS
lazy from hedgerow.reconstruction.metrics import jaccard
lazy from hedgerow.reconstruction.model import description_length
lazy from hedgerow.reconstruction.pairs import Pairs
lazy from hedgerow.reconstruction.result import Reconstruction, Uncertainty
lazy from hedgerow.reconstruction.result import build_edge_table as build_edge_table

__all__ = [
    "METHODS",
    "Pairs",
    "Reconstruction",
    "Uncertainty",
    "as_pairs",
    "description_length",
    "jaccard",
    "read_pairs",
    "reconstruct",
]
