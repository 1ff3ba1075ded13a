"""Synthetic hypergraphs: null models, published generators, and the twin."""

lazy from hedgerow.generators.base import Generator, anonymous
lazy from hedgerow.generators.blockmodel import BlockSampler, planted
lazy from hedgerow.generators.configuration import Shuffle, shuffle
lazy from hedgerow.generators.copying import CopyModel
lazy from hedgerow.generators.directed import shuffle_directed
lazy from hedgerow.generators.growth import HyperPA, NaivePA, SubsetSampling
lazy from hedgerow.generators.hyperdk import HyperDK
lazy from hedgerow.generators.hyperlap import ChungLu, HyperLap, HyperLapPlus
lazy from hedgerow.generators.hyperplr import HyperPLR
lazy from hedgerow.generators.janus.variants import Janus, JanusNC, load
lazy from hedgerow.generators.methods import METHODS
lazy from hedgerow.generators.parametric import (
    build_ring_lattice,
    sample_bipartite_blockmodel,
    sample_chung_lu,
    sample_configuration_model,
    sample_erdos_renyi,
)
lazy from hedgerow.generators.result import SampleSummary
lazy from hedgerow.generators.thera import THera
lazy from hedgerow.generators.twin import Twin

__all__ = [
    "METHODS",
    "BlockSampler",
    "ChungLu",
    "CopyModel",
    "Generator",
    "HyperDK",
    "HyperLap",
    "HyperLapPlus",
    "HyperPA",
    "HyperPLR",
    "Janus",
    "JanusNC",
    "NaivePA",
    "SampleSummary",
    "Shuffle",
    "SubsetSampling",
    "THera",
    "Twin",
    "anonymous",
    "build_ring_lattice",
    "load",
    "planted",
    "sample_bipartite_blockmodel",
    "sample_chung_lu",
    "sample_configuration_model",
    "sample_erdos_renyi",
    "shuffle",
    "shuffle_directed",
]
