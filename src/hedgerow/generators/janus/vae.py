"""The dual-view β-VAE: a latent for each node and each edge of a window, and the cells back from them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from hedgerow.generators.janus.features import FEATURE_WIDTH
from hedgerow.generators.janus.presets import Preset
from hedgerow.generators.janus.windows import Batch, Windows
from hedgerow.neural import SegmentAttention, average_segments, sum_segments


class _Layer(nn.Module):
    """Attention from the rows to their columns, and back."""

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        width = preset.vae_width
        self.gather, self.scatter = (SegmentAttention(width, preset.vae_heads) for _ in range(2))
        self.bias = nn.Parameter(torch.zeros(width))
        self.norm = nn.LayerNorm(width)
        self.skip = nn.Linear(width, width)
        nn.init.normal_(self.gather.output.weight, std=0.02)
        nn.init.zeros_(self.scatter.output.weight)
        if preset.fast:
            # A latent that depends on its window only where that helps is far quicker to diffuse.
            nn.init.zeros_(self.norm.weight)
            nn.init.normal_(self.scatter.output.weight, std=0.02)

    def forward(self, X: Tensor, rows: Tensor, columns: Tensor, n_columns: int) -> Tensor:
        Y = self.gather(average_segments(X.index_select(0, rows), columns, n_columns), X, columns, rows)
        return functional.leaky_relu(self.norm(self.bias + self.scatter(X, Y, rows, columns)) + self.skip(X))


class Encoder(nn.Module):
    """Maps the rows of a sparse 0/1 matrix, with a vector for each, to new vectors."""

    def __init__(self, n_inputs: int, n_outputs: int, preset: Preset) -> None:
        super().__init__()
        width = preset.vae_width
        self.first = nn.Sequential(nn.LayerNorm(n_inputs), nn.Linear(n_inputs, width))
        self.layers = nn.ModuleList(_Layer(preset) for _ in range(preset.vae_layers))
        self.last = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, n_outputs))

    def forward(self, X: Tensor, rows: Tensor, columns: Tensor, n_columns: int) -> Tensor:
        """Encode ``X``, whose leading axes are windows and their rows."""
        hidden = self.first(X.flatten(0, 1))
        for layer in self.layers:
            hidden = layer(hidden, rows, columns, n_columns)
        encoded: Tensor = self.last(hidden).unflatten(0, X.shape[:2])
        return encoded.float()


class Gaussian(NamedTuple):
    """Independent normal latents."""

    mean: Tensor
    log_variance: Tensor

    def draw_latents(self) -> Tensor:
        """Sample them."""
        return self.mean + (self.log_variance / 2).exp() * torch.randn_like(self.mean)

    def compute_divergence(self) -> Tensor:
        """Return the Kullback-Leibler divergence from N(0, I), summed."""
        return (self.mean.square() + self.log_variance.exp() - self.log_variance - 1).sum() / 2


class _View(nn.Module):
    """The means and log variances of one side: from two encoders as published, or from one."""

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        widths = [2 * preset.latent] if preset.fast else [preset.latent] * 2
        self.encoders = nn.ModuleList(Encoder(FEATURE_WIDTH, width, preset) for width in widths)
        self.shift = -4.0 * preset.fast

    def forward(self, *window: Tensor | int) -> Gaussian:
        mean, log_variance = torch.cat([encoder(*window) for encoder in self.encoders], dim=-1).chunk(
            2, dim=-1
        )
        return Gaussian(mean, (log_variance + self.shift).clamp(-30, 20))


class Decoder(nn.Module):
    """The log odds of a cell: the difference of the two class logits Linear(LayerNorm(x ⊙ y)).

    The mean, variance and weighted sum of x ⊙ y are each a matrix product, so no vector is held for a cell.
    """

    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.classes = nn.Linear(preset.latent, 2)
        self.gain = 8.0 if preset.fast else 1.0

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        """Return the log odds for edges ``y`` (…, columns, latent) and nodes ``x``, as (…, columns, rows)."""
        with torch.autocast(x.device.type, enabled=False):
            weight, bias = (
                self.gain * (both[1] - both[0]) for both in (self.classes.weight, self.classes.bias)
            )
            mean = y @ (x.mT / x.shape[-1])
            variance = torch.addcmul(y.square() @ (x.square().mT / x.shape[-1]), mean, mean, value=-1)
            return torch.addcmul(bias, (y * (weight - weight.mean())) @ x.mT, (variance + 1e-5).rsqrt())


class Autoencoder(nn.Module):
    """Both views and the decoder. With ``own_nodes`` the nodes have random latents, and an identity embedding."""

    def __init__(self, preset: Preset, *, own_nodes: bool) -> None:
        super().__init__()
        self.preset = preset
        self.own_nodes = own_nodes
        self.edge_view = _View(preset)
        self.decoder = Decoder(preset)
        if own_nodes:
            self.node_view = _View(preset)
            self.identity = Encoder(preset.latent, FEATURE_WIDTH, preset)
        else:
            self.fixed_nodes = nn.Sequential(
                nn.LayerNorm(FEATURE_WIDTH), nn.Linear(FEATURE_WIDTH, preset.latent)
            )

    def encode(self, batch: Batch, features: tuple[Tensor, Tensor]) -> list[Gaussian]:
        """Return the latents of the edges and, with ``own_nodes``, then those of the nodes."""
        views = [self.edge_view(features[1][batch.edges], batch.columns, batch.rows, batch.nodes.numel())]
        if self.own_nodes:
            views.append(
                self.node_view(features[0][batch.nodes], batch.rows, batch.columns, batch.edges.numel())
            )
        return views

    def embed_identities(self, x: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        """Return a unit vector for each row of some windows, similar for the same node in different windows."""
        return functional.normalize(
            self.identity(x, rows, columns, len(x) * self.preset.length).flatten(0, 1)
        )

    def sample_latents(self, batch: Batch, features: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """Draw the latents x of the nodes and y of the edges, and return them with their total divergence."""
        views = self.encode(batch, features)
        x = views[1].draw_latents() if self.own_nodes else self.fixed_nodes(features[0][batch.nodes]).float()
        return x, views[0].draw_latents(), torch.stack([view.compute_divergence() for view in views]).sum()

    def compute_loss(
        self, batch: Batch, features: tuple[Tensor, Tensor], windows: Windows, step: int
    ) -> Tensor:
        """Return the loss for each window. As published, identity and reconstruction take turns."""
        x, y, divergence = self.sample_latents(batch, features)
        loss = self.preset.beta * divergence / len(x)
        fast = self.preset.fast
        if self.own_nodes and (fast or step % 2 == 0):
            # Rows in no column count in the fast preset, where they are most of what is seen of a rare node.
            touched = torch.arange(batch.nodes.numel(), device=x.device) if fast else batch.rows.unique()
            identities = self.embed_identities(x, batch.rows, batch.columns).index_select(0, touched)
            loss = loss + compute_contrastive_loss(
                identities, batch.nodes.flatten()[touched], self.preset.temperature
            )
            if not fast:
                return loss
        if fast:
            logits, cells = self._score_against_batch(x, y, batch, windows)
        else:
            logits = self.decoder(x, y).flatten(0, 1)
            cells = (batch.columns, batch.rows % x.shape[1])
        on = logits.flatten().index_select(0, cells[0] * logits.shape[1] + cells[1])
        return loss + (functional.softplus(logits).sum() - on.sum()) / len(x)

    def _score_against_batch(
        self, x: Tensor, y: Tensor, batch: Batch, windows: Windows
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """Score every column against one row for each node in the batch. Returns the logits and the cells on."""
        pool, rows = np.unique(batch.nodes.numpy(force=True), return_index=True)
        members, columns = windows.gather_incidences(batch.edges.numpy(force=True))
        is_pooled = np.isin(members, pool)
        indices = rows, columns[is_pooled], np.searchsorted(pool, members[is_pooled])
        selected, *cells = (torch.tensor(array, device=x.device) for array in indices)
        return self.decoder(x.flatten(0, 1).index_select(0, selected), y.flatten(0, 1)), tuple(cells)


def compute_contrastive_loss(identities: Tensor, nodes: Tensor, temperature: float) -> Tensor:
    """Return the mean of −log p(a row of the same node), among all other rows, over the rows that have one."""
    _, classes, counts = nodes.unique(return_inverse=True, return_counts=True)
    anchors = torch.nonzero(counts[classes] > 1).flatten()
    if not len(anchors):
        return 0 * identities.sum()
    anchor_identities = identities.index_select(0, anchors)
    positive_sums = (
        sum_segments(identities, classes, len(counts)).index_select(0, classes[anchors]) - anchor_identities
    )
    attraction = (
        (anchor_identities * positive_sums).sum(dim=1) / (counts[classes[anchors]] - 1)
    ).sum() / temperature

    def compute_repulsion(block: Tensor) -> Tensor:
        scores = identities.index_select(0, block) / temperature @ identities.T
        return scores.scatter(1, block[:, None], -torch.inf).logsumexp(dim=1).sum()

    blocks = anchors.split(2048)
    # With several blocks, each one's scores are worked out again for the gradient, so that only one is held.
    chunks = [
        compute_repulsion(b) if len(blocks) == 1 else checkpoint(compute_repulsion, b, use_reentrant=False)
        for b in blocks
    ]
    loss: Tensor = (torch.stack(chunks).sum() - attraction) / len(anchors)
    return loss
