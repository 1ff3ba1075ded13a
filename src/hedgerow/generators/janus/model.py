"""What Janus and JanusNC share: training, sampling and saving."""

import os
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from hedgerow import io
from hedgerow.core.algorithms.edge_hashing import hash_edges, make_node_codes
from hedgerow.core.array_types import Array, BoolArray, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_choice, check_range, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import to_id_array
from hedgerow.core.limits import check_limit
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.runtime.progress import logger, track_items
from hedgerow.core.transforms import bare, clean, drop_repeats, filter_edges, filter_nodes, joined
from hedgerow.generators.base import Generator
from hedgerow.generators.janus import assembly
from hedgerow.generators.janus.diffusion import Diffusion
from hedgerow.generators.janus.features import (
    FEATURE_WIDTH,
    compute_diffused_features,
    compute_node2vec_features,
)
from hedgerow.generators.janus.presets import PRESETS, Preset
from hedgerow.generators.janus.training import Features, train_autoencoder, train_diffusion
from hedgerow.generators.janus.vae import Autoencoder
from hedgerow.generators.janus.windows import Windows
from hedgerow.neural import choose_device, seed_torch

MAX_DECODED_CELLS = 10**10
"""Maximum of nodes times edges: every drawn edge is scored against every node."""
MAX_ROWS = 5000
"""Maximum number of k-means clusters, and of rows in a window of the published presets."""
_MAX_REDRAWS = 8
_SAVED_ATTRIBUTES = ("quotas_", "shares_", "real_hashes_")


class _Network(nn.Module):
    """All that is learned. ``nodes`` holds each real node's latent and, with own nodes, then its identity."""

    nodes: Tensor

    def __init__(self, preset: Preset, n_nodes: int, *, own_nodes: bool, cross_attention: bool) -> None:
        super().__init__()
        self.vae = Autoencoder(preset, own_nodes=own_nodes)
        self.diffusion = Diffusion(preset, 1 + own_nodes, cross_attention=cross_attention)
        self.register_buffer("nodes", torch.zeros(n_nodes, preset.latent + FEATURE_WIDTH * own_nodes))


@dataclass(kw_only=True, eq=False)
class LatentDiffusion(Generator):
    """Base class of `Janus` and `JanusNC`: an autoencoder of windows of the data, and a diffusion of its latents.

    Duplicate edges, weights and isolated nodes are ignored. A sample has as many distinct edges as the data, unless
    the model draws too few, which is logged.
    """

    preset: str = "fast"
    cross_attention: bool = True
    keep_copies: bool = False
    max_iter: int | None = None
    minutes: float | None = None
    checkpoint: str | os.PathLike[str] | None = None
    device: str = "auto"

    # A saved model must give the samples of the fitted one, and its draws index nothing in the data.
    _has_keyed_streams: ClassVar[bool] = False

    # ---- Training

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        check_choice("preset", self.preset, PRESETS)
        check_range("max_iter", 1 if self.max_iter is None else self.max_iter, 1)
        self._alignment_source = bare(H) if self.renames_nodes else None
        H = bare(clean(bare(H), min_size=1, repeats="drop"))
        preset = PRESETS[self.preset]
        check_limit("nodes times groups", H.n_nodes * H.n_edges, MAX_DECODED_CELLS, "Use the twin model.")
        if self.renames_nodes or not preset.fast:
            check_limit("nodes", H.n_nodes, MAX_ROWS, "Use janus-nc with the fast preset, or the twin model.")
        self.node_ids_ = H.node_ids
        self.quotas_ = np.bincount(H.sizes)
        self.real_hashes_ = np.sort(hash_edges(H)[H.sizes > 2])
        self.network_ = network = self._build_network(rng)
        if preset.fast:
            nodes, edges = compute_diffused_features(H, rng)
        else:
            nodes, edges = compute_node2vec_features(
                H, rng, device=self.device, **self._get_stage_options(0.05)
            )
        device = network.nodes.device
        visits = H.sizes.astype(float) if preset.fast else None
        features = self._features = torch.tensor(nodes, device=device), torch.tensor(edges, device=device)
        windows = self._windows = Windows(H, preset.length, preset.rows, rng, visits)
        self.shares_ = H.incidence @ np.bincount(windows.edges.ravel()) / windows.edges.size

        steps = preset.get_step_counts(H)
        identity = [preset, nodes, edges, windows.edges]
        options = self._get_stage_options(0.3, steps[0]) | {"identity": identity, "random_state": rng}
        first = train_autoencoder(network.vae, windows, features, **options)
        with torch.no_grad():
            network.nodes.copy_(self._encode_nodes(windows, features))
        options |= self._get_stage_options(0.7 if preset.fast else 0.6, steps[1]) | {
            "identity": [*identity, network.nodes]
        }
        second = train_diffusion(
            network.diffusion, network.vae, windows, features, self._get_context(), **options
        )
        self.histories_ = first, second

    def _get_stage_options(self, time_fraction: float, steps: int | None = None) -> dict[str, Any]:
        """Return the options of `train_model` for a stage that has this fraction of the time budget."""
        minutes = None if self.minutes is None else time_fraction * self.minutes
        return {"max_iter": self.max_iter or steps, "minutes": minutes, "checkpoint": self.checkpoint}

    def _build_network(self, rng: RandomStateLike) -> _Network:
        with seed_torch(rng):
            options = {"own_nodes": self.renames_nodes, "cross_attention": self.cross_attention}
            network = _Network(PRESETS[self.preset], len(self.node_ids_), **options)
        return network.to(choose_device(self.device))

    @abstractmethod
    def _encode_nodes(self, windows: Windows, features: Features) -> Tensor:
        """Return the rows of `_Network.nodes`."""

    def _get_context(self) -> Tensor | None:
        """Return the clean node latents that the edges attend to, if the nodes are not drawn too."""
        return None

    # ---- Sampling

    @torch.no_grad()
    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        preset = PRESETS[self.preset]
        target_count = int(self.quotas_.sum())
        sample = (
            self._sample_most_frequent(preset, rng)
            if preset.fast
            else self._sample_first_distinct(preset, rng)
        )
        if sample.n_edges < target_count:
            logger.warning(
                "The sample has %s, not %s: the model drew no more that were distinct%s.",
                counted(sample.n_edges, "group"), f"{target_count:,}", "" if self.keep_copies else " and not copies",
            )  # fmt: skip
        return bare(filter_nodes(self._assign_node_ids(sample), min_degree=1))

    def _draw_windows(self, n_windows: int, rng: np.random.Generator) -> list[Tensor]:
        """Return the latents of new windows: of the edges and, with own nodes, of the nodes."""
        preset = PRESETS[self.preset]
        n_nodes = len(self.node_ids_)
        heights = [preset.length, min(preset.rows or n_nodes, n_nodes)][: 1 + self.renames_nodes]
        step = min(n_windows, (4096 if self.network_.nodes.is_cuda else 128) if preset.fast else preset.batch)
        blocks = [
            self.network_.diffusion.draw_latents(
                [(step, height) for height in heights], self._get_context(), rng
            )
            for _ in track_items(range(-(-n_windows // step)), "Denoising")
        ]
        return [torch.cat(view) for view in zip(*blocks, strict=True)]

    def _mask_allowed_edges(self, draws: Hypergraph, real_nodes: IntArray) -> BoolArray:
        codes = make_node_codes(len(self.node_ids_))
        return self.keep_copies | ~assembly.find_identity_copies(draws, real_nodes, self.real_hashes_, codes)

    def _select_edges(
        self, draws: Hypergraph, allowed: BoolArray, select: Callable[[BoolArray], Hypergraph]
    ) -> Hypergraph:
        """Return ``select(allowed)``, without the copies that an alignment with the data would find."""
        if self.keep_copies or self._alignment_source is None:
            return select(allowed)
        return assembly.select_without_copies(self._alignment_source, draws, allowed, select, _MAX_REDRAWS)

    def _sample_first_distinct(self, preset: Preset, rng: np.random.Generator) -> Hypergraph:
        """As published: sample the cells of more and more windows, until there are enough distinct edges."""
        target_count = int(self.quotas_.sum())
        decoded = []
        for _ in range(_MAX_REDRAWS * -(-target_count // (preset.batch * preset.length))):
            y, *x = self._draw_windows(preset.batch, rng)
            decoded.append(
                self._decode_windows(x[0] if x else self.network_.nodes.expand(len(y), -1, -1), y, rng)
            )
            draws, real_nodes = self._merge_windows(decoded, rng)
            allowed = self._mask_allowed_edges(draws, real_nodes)
            if assembly.select_first_distinct(draws, allowed, target_count).n_edges == target_count:
                break
        return self._select_edges(
            draws, allowed, partial(assembly.select_first_distinct, draws, edge_count=target_count)
        )

    def _decode_windows(
        self, x: Tensor, y: Tensor, rng: np.random.Generator
    ) -> tuple[Hypergraph, Tensor | None]:
        """Sample the cells of some windows. Returns them with a node for each row, and the rows' identities."""
        vae = self.network_.vae
        rows, columns = assembly.sample_cells(vae.decoder, x, y, rng)
        indptr = build_indptr(np.bincount(columns.numpy(force=True), minlength=y.shape[0] * y.shape[1]))
        cells = Hypergraph.from_positions(indptr, rows.numpy(force=True), np.arange(x.shape[0] * x.shape[1]))
        return cells, vae.embed_identities(x, rows, columns) if self.renames_nodes else None

    @abstractmethod
    def _merge_windows(
        self, decoded: list[tuple[Hypergraph, Any]], rng: np.random.Generator
    ) -> tuple[Hypergraph, IntArray]:
        """Put decoded windows on one set of nodes. Also returns the real node that each stands for."""

    def _sample_most_frequent(self, preset: Preset, rng: np.random.Generator) -> Hypergraph:
        """Decode many edges against all nodes, and keep the most frequent within the real count of each size."""
        target_count = int(self.quotas_.sum())
        decoder = self.network_.vae.decoder
        max_size = len(self.quotas_) - 1
        n_draws = int(target_count * np.clip(72_000 / target_count, 6, 24) / (1 + self.renames_nodes))
        y, *x = self._draw_windows(-(-n_draws // preset.length), rng)
        nodes, real_nodes = self._compute_node_latents(x[0] if x else None, y, rng)
        y = y.flatten(0, 1)
        # The latent of a memorised edge is sharp. Any other is blurred, so that all its log odds are too low.
        threshold = (
            0.0 if self.keep_copies else assembly.find_size_threshold(decoder, nodes, y, self.shares_.sum())
        )
        chunks = [assembly.decode_likeliest_edges(decoder, nodes, y, max_size, threshold)]
        for attempt in range(1, _MAX_REDRAWS + 1):
            draws = joined(chunks)
            allowed = self._mask_allowed_edges(draws, real_nodes)
            sample = assembly.select_most_frequent(draws, allowed, self.quotas_)
            missing = self.quotas_ - np.bincount(sample.sizes, minlength=max_size + 1)
            if not missing.any():
                break
            rows, sizes = assembly.select_nearest_in_size(chunks[0].sizes, missing * 2**attempt, rng)
            chunks.append(
                assembly.decode_likeliest_edges(decoder, nodes, y[rows], max_size, threshold, sizes)
            )
        return self._select_edges(
            draws, allowed, partial(assembly.select_most_frequent, draws, quotas=self.quotas_)
        )

    @abstractmethod
    def _compute_node_latents(self, x: Any, y: Tensor, rng: np.random.Generator) -> tuple[Tensor, IntArray]:
        """Return a latent for each node of the sample, and the real node that each stands for."""

    def _assign_node_ids(self, sample: Hypergraph) -> Hypergraph:
        return sample if self.renames_nodes else sample.replace(node_ids=self.node_ids_)

    @torch.no_grad()
    def reconstruct(self) -> Hypergraph:
        """Pass the training windows through the autoencoder alone. This bounds what the diffusion can reach.

        Returns
        -------
        Hypergraph
            The distinct decoded edges, on the data's nodes.

        Raises
        ------
        InputError
            If the model was not fitted in this process.
        """
        self._check_fitted()
        if not hasattr(self, "_windows"):
            raise InputError(
                "Only a model that was just fitted has the data to reconstruct. Call fit(H) first."
            )
        preset = PRESETS[self.preset]
        windows = self._windows
        vae = self.network_.vae
        chunks = []
        rng = np.random.default_rng(0)
        device = self.network_.nodes.device
        with seed_torch(rng, device):
            for window_indices in windows.split_indices(preset.batch):
                batch = windows.build_batch(window_indices, device)
                x, y, _ = vae.sample_latents(batch, self._features)
                if preset.fast:  # A window's rows may lack some members, so decode against all nodes.
                    nodes = self.network_.nodes[:, : preset.latent]
                    chunks.append(
                        assembly.decode_likeliest_edges(vae.decoder, nodes, y[:, 0], len(self.quotas_) - 1)
                    )
                else:
                    cells, _ = self._decode_windows(x, y, rng)
                    chunks.append(
                        Hypergraph.from_positions(
                            cells.indptr, cells.members % x.shape[1], windows.H.node_ids
                        )
                    )
                chunks = [drop_repeats(joined(chunks))] if len(chunks) > 32 else chunks
        return bare(drop_repeats(filter_edges(joined(chunks), min_size=1))).replace(node_ids=self.node_ids_)

    # ---- Saving

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the fitted model. The file contains the real edges, so protect it as you do the data.

        Parameters
        ----------
        path : str or os.PathLike
            The safetensors file to write.

        Raises
        ------
        NotFittedError
            Before `fit`.
        """
        arrays = {name: value.numpy(force=True) for name, value in self.network_.state_dict().items()}
        arrays |= {name: getattr(self, name) for name in _SAVED_ATTRIBUTES}
        if (source := self._alignment_source) is not None:
            arrays["source_indptr"] = source.indptr
            arrays["source_members"] = source.members
            arrays["source_nodes"] = np.arange(source.n_nodes)
        ids = range(len(self.node_ids_)) if self.renames_nodes else self.node_ids_.tolist()
        settings = {"preset": self.preset, "cross_attention": self.cross_attention}
        io.save_model(
            path, "janus", arrays, {"own_nodes": self.renames_nodes, "node_ids": list(ids)} | settings
        )

    def _restore_state(self, arrays: dict[str, Array], node_ids: list[Any]) -> None:
        """Restore the learned attributes that `save` wrote."""
        self.node_ids_ = to_id_array(node_ids)
        for name in _SAVED_ATTRIBUTES:
            setattr(self, name, arrays.pop(name))
        self._alignment_source = None
        if "source_nodes" in arrays:
            source_arrays = (arrays.pop(f"source_{name}") for name in ("indptr", "members", "nodes"))
            self._alignment_source = Hypergraph.from_positions(*source_arrays)
        network_rng, self._streams = self._spawn_streams()
        self.network_ = self._build_network(network_rng).eval()
        self.network_.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
