"""The settings of Janus: the paper's two, and ours."""

from dataclasses import dataclass, replace

from hedgerow.core.hypergraph import Hypergraph


@dataclass(frozen=True, kw_only=True)
class Preset:
    """Every setting of one model. The defaults are the paper's small model.

    The ``repr`` of a preset is part of the name of its checkpoints, so renaming a field would orphan them.

    Attributes
    ----------
    fast
        Depart from the paper: windows that visit each edge in proportion to its size, since large edges are the
        hardest to learn; diffused random features in place of node2vec; each column scored against the nodes of
        the whole batch; whitened latents; plain feed-forward layers; Muon with a decaying rate; the likely
        members in place of sampled cells; and the edges drawn most often, within the real count of each size.
    length, rows
        A window's edges, and its nodes: all of them if None, else those touched and a few others.
    warp
        Times are drawn, and stepped through, as this power of an even spread: above 1, more have little noise.
    spare
        How many learned keys and values each cross-attention has beside the other view's.
    """

    fast: bool = False
    length: int = 256
    rows: int | None = None
    latent: int = 128
    vae_layers: int = 1
    vae_heads: int = 2
    vae_width: int = 128
    beta: float = 1e-6
    temperature: float = 1.0
    blocks: int = 2
    heads: int = 4
    width: int = 256
    expansion: int = 4
    batch: int = 32
    sampling_steps: int = 1000
    warp: float = 1.0
    spare: int = 1

    def get_step_counts(self, H: Hypergraph) -> tuple[int, int]:
        """Return the maximum number of training steps for the autoencoder, and for the diffusion."""
        if self.fast:
            scale = min(max(H.n_incidences / 4500, 0.1) ** 0.35, 1.3)
            return round(1000 * scale), round(2000 * scale)
        return 10_000 * -(-H.n_edges // self.batch), 200_000


PRESETS = {
    "fast": Preset(
        fast=True,
        length=8,
        rows=16,
        latent=32,
        beta=0.02,
        temperature=0.1,
        width=128,
        batch=96,
        sampling_steps=16,
        warp=2.0,
        spare=512,
    ),
    "s": Preset(),
    "m": replace(Preset(), vae_layers=2, vae_heads=4, vae_width=256, blocks=4, heads=8, width=512),
}
