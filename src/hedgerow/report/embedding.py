"""A page that draws an embedding."""

import os

import numpy as np

from hedgerow.core.array_types import FloatArray, RandomStateLike
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.labels import Labels
from hedgerow.core.runtime.progress import track_stage
from hedgerow.report.analysis import Analysis
from hedgerow.report.blocks import Download, Section
from hedgerow.report.dataset import build_dataset
from hedgerow.report.page import write_page
from hedgerow.report.sections import SECTIONS


def write_map(
    H: Hypergraph,
    vectors: FloatArray,
    path: str | os.PathLike[str] = "map.html",
    *,
    labels: Labels | None = None,
    title: str = "Your groups",
    random_state: RandomStateLike = 0,
) -> None:
    """Write a self-contained page with a searchable map of an embedding.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    vectors : array-like of shape (n_nodes, n_components)
        The nodes' vectors.
    path : str or os.PathLike, default="map.html"
        The file to write.
    labels : mapping or array-like, optional
        The labels that colour the nodes. Default: their communities.
    title : str, default="Your groups"
        The page's title.
    random_state : int or numpy.random.Generator, default=0
        Seed of the layout and of the communities.

    Raises
    ------
    InputError
        If `vectors` does not have a row for each node.
    """
    vectors = np.asarray(vectors)
    if vectors.ndim != 2 or len(vectors) != H.n_nodes:
        raise InputError(
            f"A map needs a vector for each node ({H.n_nodes:,}), not the shape {vectors.shape}."
        )
    if labels is None and H.sizes.max(initial=0) < 2:
        labels = {}
    analysis = Analysis(H, random_state=random_state, labels=labels, vectors=vectors, summary_only=True)
    with track_stage("Drawing the map"):
        finding, blocks = SECTIONS["Map"](analysis)
        drawn_nodes, positions = analysis.map_layout
        coordinates = np.zeros((H.n_nodes, 2))
        coordinates[drawn_nodes] = positions.round(4)
        download = Download("map.csv", H.node_frame(x=coordinates[:, 0], y=coordinates[:, 1])[drawn_nodes])
        dataset = build_dataset(analysis, with_communities=labels is None)
        write_page(
            path, title, [Section("Map", finding, [*blocks, download])], kicker="Embedding", dataset=dataset
        )
