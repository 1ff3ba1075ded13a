"""Janus, which makes its own nodes, and JanusNC, which keeps the data's."""

import os
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hedgerow import io
from hedgerow.core.array_types import IntArray, RandomStateLike
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.transforms import joined
from hedgerow.generators.janus import assembly
from hedgerow.generators.janus.model import LatentDiffusion
from hedgerow.generators.janus.presets import PRESETS
from hedgerow.generators.janus.training import Features
from hedgerow.generators.janus.windows import Windows
from hedgerow.neural import average_segments, sum_segments

_CONTEXT_NODES = 64
"""In the fast preset the edges of JanusNC attend to this many nodes, those of highest degree."""
_ROWS_PER_NODE = 60
"""In the fast preset k-means sees about this many rows for each node."""
_MERGE_COSINE = 0.9
"""In the fast preset two centres with a higher cosine are one node."""


@dataclass(kw_only=True, eq=False)
class JanusNC(LatentDiffusion):
    """Latent diffusion that draws new edges on the data's own nodes (Di Pasquale et al., 2026).

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.
    preset : {"fast", "s", "m"}, default="fast"
        ``"fast"`` trains in minutes on a CPU. ``"s"`` and ``"m"`` are the paper's, and need a GPU and hours.
    cross_attention : bool, default=True
        False is the paper's ablation, in which the views are denoised independently.
    keep_copies : bool, default=False
        The model memorizes the real edges. By default a drawn edge of size 3 or more that is a real one is
        replaced by another draw; True keeps it, as published.
    max_iter : int, optional
        Maximum number of steps of each training stage. Default: the preset's.
    minutes : float, optional
        Time budget of all stages together.
    checkpoint : str or os.PathLike, optional
        A directory in which training is saved periodically. The same call resumes from it.
    device : str, default="auto"
        Where to train and sample; ``"auto"`` is a GPU if there is one.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b", "c"], ["b", "d"], ["c", "d"]])
    >>> model = JanusNC(max_iter=2, keep_copies=True, random_state=0).fit(H)
    >>> set(model.reconstruct().node_ids) == set(H.node_ids)
    True
    """

    def _encode_nodes(self, windows: Windows, features: Features) -> Tensor:
        latents: Tensor = self.network_.vae.fixed_nodes(features[0])
        return latents

    def _get_context(self) -> Tensor:
        if not PRESETS[self.preset].fast:
            return self.network_.nodes
        return self.network_.nodes[np.argsort(-self.shares_, kind="stable")[:_CONTEXT_NODES]]

    def _merge_windows(
        self, decoded: list[tuple[Hypergraph, Any]], rng: np.random.Generator
    ) -> tuple[Hypergraph, IntArray]:
        nodes = np.arange(len(self.node_ids_))
        chunks = [Hypergraph.from_positions(H.indptr, H.members % len(nodes), nodes) for H, _ in decoded]
        return joined(chunks), nodes

    def _compute_node_latents(self, x: Any, y: Tensor, rng: np.random.Generator) -> tuple[Tensor, IntArray]:
        return self.network_.nodes, np.arange(len(self.node_ids_))


@dataclass(kw_only=True, eq=False)
class Janus(LatentDiffusion):
    """Latent diffusion that draws nodes as well as edges (Di Pasquale et al., 2026).

    k-means decides which rows of different windows are one node. A sample has its own nodes, at most as many as
    the data. Copies are detected by the nearest real identity, and then by alignment with the data.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.
    preset : {"fast", "s", "m"}, default="fast"
        ``"fast"`` trains in minutes on a CPU. ``"s"`` and ``"m"`` are the paper's, and need a GPU and hours.
    cross_attention : bool, default=True
        False is the paper's ablation, in which the views are denoised independently.
    keep_copies : bool, default=False
        The model memorizes the real edges. By default a drawn edge of size 3 or more that is a real one is
        replaced by another draw; True keeps it, as published.
    max_iter : int, optional
        Maximum number of steps of each training stage. Default: the preset's.
    minutes : float, optional
        Time budget of all stages together.
    checkpoint : str or os.PathLike, optional
        A directory in which training is saved periodically. The same call resumes from it.
    device : str, default="auto"
        Where to train and sample; ``"auto"`` is a GPU if there is one.
    """

    renames_nodes: ClassVar[bool] = True

    def _encode_nodes(self, windows: Windows, features: Features) -> Tensor:
        preset = PRESETS[self.preset]
        vae = self.network_.vae
        totals = torch.zeros_like(self.network_.nodes)
        counts = totals.new_zeros(len(totals))
        for window_indices in windows.split_indices(preset.batch):
            batch = windows.build_batch(window_indices, totals.device)
            x = vae.encode(batch, features)[1].mean
            rows = torch.cat([x.flatten(0, 1), vae.embed_identities(x, batch.rows, batch.columns)], dim=1)
            # A row in no column says little of its node, unless there is no other.
            weights = rows.new_full((len(rows),), 1e-3).index_fill(0, batch.rows, 1)
            totals += sum_segments(rows * weights[:, None], batch.nodes.flatten(), len(totals))
            counts += sum_segments(weights, batch.nodes.flatten(), len(totals))
        return totals / counts.clamp(min=1e-3)[:, None]

    def _cluster_identities(
        self, identities: Tensor, rng: np.random.Generator, **options: float
    ) -> tuple[Tensor, IntArray]:
        """Return the node of each row, and the real node that each node is most like."""
        cluster_labels = assembly.cluster_rows(
            identities.numpy(force=True), len(self.node_ids_), rng, **options
        )
        labels = torch.tensor(cluster_labels, device=identities.device)
        real = functional.normalize(self.network_.nodes[:, PRESETS[self.preset].latent :])
        similarities = average_segments(identities, labels, int(cluster_labels.max()) + 1) @ real.T
        return labels, similarities.argmax(dim=1).numpy(force=True)

    def _merge_windows(
        self, decoded: list[tuple[Hypergraph, Any]], rng: np.random.Generator
    ) -> tuple[Hypergraph, IntArray]:
        starts = build_indptr(np.array([H.n_nodes for H, _ in decoded]))
        rows = np.concatenate([H.members + start for (H, _), start in zip(decoded, starts, strict=False)])
        indptr = build_indptr(np.concatenate([H.sizes for H, _ in decoded]))
        if not len(rows):
            return Hypergraph.from_positions(indptr, rows, rows), rows
        touched, members = np.unique(rows, return_inverse=True)
        labels, real_nodes = self._cluster_identities(
            torch.cat([identities for _, identities in decoded])[touched], rng
        )
        nodes = np.arange(len(real_nodes))
        return Hypergraph.from_positions(indptr, labels.numpy(force=True)[members], nodes), real_nodes

    def _compute_node_latents(self, x: Any, y: Tensor, rng: np.random.Generator) -> tuple[Tensor, IntArray]:
        x = x[: max(1000, _ROWS_PER_NODE * len(self.node_ids_) // x.shape[1])]
        blocks = zip(x.split(256), y.split(256), strict=False)
        decoded: list[Any] = [
            self._decode_windows(rows, edges[: len(rows)], rng)[1] for rows, edges in blocks
        ]
        identities = torch.cat(decoded)
        labels, real_nodes = self._cluster_identities(identities, rng, merge_above=_MERGE_COSINE)
        return average_segments(x.flatten(0, 1), labels, len(real_nodes)), real_nodes


def load(
    path: str | os.PathLike[str],
    *,
    keep_copies: bool = False,
    device: str = "auto",
    random_state: RandomStateLike = None,
) -> LatentDiffusion:
    """Open a saved `Janus` or `JanusNC`.

    Parameters
    ----------
    path : str or os.PathLike
        A file written by ``save``.
    keep_copies : bool, default=False
        Whether samples may contain real edges of size 3 or more.
    device : str, default="auto"
        Where to sample.
    random_state : int or numpy.random.Generator, optional
        Seed of the samples.

    Returns
    -------
    Janus or JanusNC
        A fitted model.

    Raises
    ------
    InputError
        If the file is not a saved Janus model, or is corrupt.
    """
    arrays, settings = io.load_model(path, "janus")
    variant = Janus if settings.pop("own_nodes") else JanusNC
    node_ids = settings.pop("node_ids")
    model = variant(keep_copies=keep_copies, device=device, random_state=random_state, **settings)
    model._restore_state(arrays, node_ids)
    return model
