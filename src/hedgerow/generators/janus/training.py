"""The two stages of training: the autoencoder, then the diffusion on its latents."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from hedgerow.core.array_types import IntArray
from hedgerow.generators.janus.diffusion import Diffusion
from hedgerow.generators.janus.muon import Muon
from hedgerow.generators.janus.presets import Preset
from hedgerow.generators.janus.vae import Autoencoder, Gaussian
from hedgerow.generators.janus.windows import Windows
from hedgerow.neural import TrainingHistory, train_model

Features = tuple[Tensor, Tensor]

_MAX_CACHED_WINDOWS = 60_000
"""Maximum number of windows whose latents the fast preset caches instead of encoding them at every step."""


def _configure_optimizers(model: nn.Module, preset: Preset, rate: float) -> dict[str, Any]:
    """Return the optimisers and their schedule, as arguments of `train_model`."""
    if not preset.fast:
        return {"optimizers": torch.optim.AdamW(model.parameters(), lr=1e-4, weight_decay=0)}
    named = dict(model.named_parameters())
    muon_names = {
        name for name, p in named.items() if p.dim() == 2 and min(p.shape) >= 64 and "modulation" not in name
    }
    optimizers: list[Optimizer] = [
        Muon([p for name, p in named.items() if name in muon_names], lr=rate),
        torch.optim.AdamW(
            [p for name, p in named.items() if name not in muon_names], lr=5e-3, weight_decay=0, fused=True
        ),
    ]
    return {
        "optimizers": optimizers,
        "schedule": lambda progress: min(0.1 + 30 * progress, 1, 1.6 * (1 - progress)),
    }


def train_autoencoder(
    vae: Autoencoder, windows: Windows, features: Features, **options: Any
) -> TrainingHistory:
    """Fit the autoencoder. As published, it stops once 100 epochs after the first 3,000 bring no lower loss."""
    preset = vae.preset
    device = features[0].device

    def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
        window_indices = rng.choice(len(windows), min(preset.batch, len(windows)), replace=False)
        return vae.compute_loss(windows.build_batch(window_indices, device), features, windows, step)

    if not preset.fast:
        epoch = 2 * -(-len(windows) // (2 * preset.batch))
        options |= {"validate_every": epoch, "min_iter": 3000 * epoch, "n_iter_no_change": 100}
        options["validate"] = lambda history: float(np.mean(history.losses[-epoch:]))
    optimization = _configure_optimizers(vae, preset, 0.01)
    return train_model(
        vae, compute_loss, clip=1.0, description="Training the autoencoder", **optimization, **options
    )


def train_diffusion(
    diffusion: Diffusion,
    vae: Autoencoder,
    windows: Windows,
    features: Features,
    fixed_nodes: Tensor | None,
    **options: Any,
) -> TrainingHistory:
    """Fit the denoisers to fresh draws from the frozen autoencoder."""
    preset = diffusion.preset

    @torch.no_grad()
    def encode_windows(window_indices: IntArray) -> list[Gaussian]:
        return vae.encode(windows.build_batch(window_indices, features[0].device), features)

    n_windows = len(windows)
    if preset.fast:
        n_windows = min(n_windows, _MAX_CACHED_WINDOWS)
        cached_indices = np.linspace(0, len(windows) - 1, n_windows).astype(np.int64)
        blocks = [
            encode_windows(window_indices)
            for window_indices in np.array_split(cached_indices, -(-n_windows // 512))
        ]
        means = [torch.cat([block[view].mean for block in blocks]) for view in range(len(blocks[0]))]
        diffusion.fit_whitening(means)

    def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
        window_indices = rng.integers(n_windows, size=preset.batch)
        latents = (
            [view[window_indices] for view in means]
            if preset.fast
            else [view.draw_latents() for view in encode_windows(window_indices)]
        )
        return diffusion.compute_loss(latents, fixed_nodes)

    options |= _configure_optimizers(diffusion.denoisers, preset, 0.02)
    return train_model(
        diffusion,
        compute_loss,
        after_step=diffusion.update_average,
        description="Training the diffusion",
        **options,
    )
